import io

import matplotlib.pyplot as plt
import numpy as np
import pytest

from autograder.kernel.recorder.libraries.figure_events import MOST_POINTS, MOST_SERIES
from autograder.model.events import FigureEvent, Gap
from tests.support.recording import record

SETUP = """
import io, numpy as np, matplotlib.pyplot as plt
x, y = np.array([1.0, 2, 3]), np.array([4.0, 6, 5])
grid = np.arange(12.0).reshape(3, 4)
"""


@pytest.fixture(autouse=True)
def no_open_figures():
    yield
    plt.close("all")


def drawn(*cells):
    evidence = record(SETUP, *cells)
    assert not [event for event in evidence.log.events if isinstance(event, Gap)]
    return [event for event in evidence.log.events if isinstance(event, FigureEvent)], evidence.arrays


def panels(code):
    return drawn(code)[0][-1].panels


@pytest.mark.parametrize(
    ("code", "kinds"),
    [
        ("plt.plot(x, y)", ["line"]),
        ("plt.plot(x, y, 'o')", ["points"]),
        ("plt.plot(x, y, 'o-')", ["line", "points"]),
        ("plt.step(x, y)", ["line"]),
        ("plt.scatter(x, y)", ["points"]),
        ("plt.errorbar(x, y, yerr=1, capsize=2)", ["line"]),
        ("plt.bar(x, y, yerr=1)", ["bars"]),
        ("plt.barh(x, y)", ["bars"]),
        ("plt.hexbin('a', 'b', data={'a': x, 'b': y}, gridsize=3)", ["points", "field"]),
        ("plt.hist2d(x, y)", ["points", "field"]),
    ],
)
def test_reads_the_data_of_each_style(code, kinds):
    [figure], arrays = drawn(code)
    [panel] = figure.panels
    assert [series.kind for series in panel.series] == kinds
    along = [list(arrays[key]) for key in (panel.series[0].x, panel.series[0].y)]
    assert np.allclose(along[:: -1 if "barh" in code else 1], [[1, 2, 3], [4, 6, 5]])


@pytest.mark.parametrize("style", ["contour", "contourf", "pcolormesh", "imshow", "pcolor"])
def test_a_field_with_its_colour_bar_is_one_panel(style):
    [panel] = panels(f"plt.colorbar(plt.{style}(grid))")
    assert [series.kind for series in panel.series] == ["field"]


def test_a_scatter_on_a_grid_is_also_a_field():
    [panel] = panels("plt.scatter(*np.meshgrid(range(30), range(30)))")
    assert [series.kind for series in panel.series] == ["points", "field"]


def test_reference_lines_are_in_data_coordinates():
    [figure], arrays = drawn("plt.axhline(5); plt.axline((0, 1), slope=2); plt.axis([1, 3, 0, 9])")
    level, sloped = figure.panels[0].series
    assert np.allclose([arrays[level.x], arrays[level.y]], [[1, 3], [5, 5]])
    assert np.allclose(arrays[sloped.y], 1 + 2 * arrays[sloped.x])


@pytest.mark.parametrize(
    "code",
    [
        "plt.plot([], [])",
        "plt.plot(x, y * np.nan)",
        "plt.plot(x, y, visible=False)",
        "plt.plot(x, y, linestyle='')",
        "plt.scatter(x, y, alpha=0)",
        "plt.scatter(x, y, s=0)",
        "plt.scatter(x, y, c='none')",
        "plt.plot(x, y, color='none')",
        "plt.scatter(x, y); plt.xlim(10, 20)",
        "[bar.remove() for bar in plt.bar(x, y)]",
    ],
)
def test_what_cannot_be_seen_is_not_reported(code):
    assert panels(code)[0].series == []


def test_twin_and_secondary_axes_belong_to_their_panel():
    [panel] = panels("""
        plt.plot(x, y); plt.gca().secondary_xaxis("top"); plt.xlabel("a")
        twin = plt.twinx(); twin.semilogy(x, y); twin.set_ylabel("b")
    """)
    assert (len(panel.series), panel.x_label, panel.y_label, panel.y_scale) == (2, "a", "b", "log")


@pytest.mark.parametrize(
    ("layout", "labelling", "labels"),
    [
        ("sharey=True", "left.set_ylabel('b')", ("", "b")),
        ("", "left.set_ylabel('b')", ("", "")),
        ("", "left.set_ylabel('b'); left.set_ylim(right.get_ylim())", ("", "b")),
        ("", "fig.supxlabel('a'); fig.supylabel('b')", ("a", "b")),
        ("", "fig.text(0.5, 0.02, 'a'); fig.text(0.02, 0.5, 'b', rotation='vertical')", ("a", "b")),
        (
            "",
            "right.set_xticks(x, ['low', 'mid', 'high']); right.set_yticks([1, 1e3], ['1', '1e3'])",
            ("low, mid, high", ""),
        ),
        ("", "right.set(xlabel='a', ylabel='b'); right.axis('off')", ("", "")),
        ("", "right.set(xlabel=' ', title='b')", ("", "")),
    ],
)
def test_a_label_may_stand_elsewhere(layout, labelling, labels):
    right = panels(f"fig, (left, right) = plt.subplots(1, 2, {layout}); right.plot(x, y); {labelling}")[1]
    assert (right.x_label, right.y_label) == labels


@pytest.mark.parametrize(
    ("code", "legend"),
    [("plt.legend()", True), ("plt.figlegend()", True), ("plt.legend([])", False), ("", False)],
)
def test_legends(code, legend):
    [panel] = panels(f"plt.plot(x, y, label='a'); {code}")
    assert (panel.legend, panel.series[0].label) == (legend, "a")


@pytest.mark.parametrize(
    "code",
    [
        "plt.text(0, 0, 'E 0.5')",
        "plt.table([['E 0.5']])",
        "plt.figtext(0.5, 0.5, 'E 0.5'); plt.suptitle('a')",
    ],
)
def test_text_panels(code):
    assert [panel.texts for panel in panels(code)] == [["E 0.5"]]


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_an_unchanged_figure_is_reported_once():
    [figure], _ = drawn("plt.plot(x, y); plt.savefig(io.BytesIO()); plt.show()", "z = 1", "plt.close()")
    assert figure.cell == 2


def test_a_panel_keeps_its_id_until_it_is_cleared():
    figures, _ = drawn("fig, ax = plt.subplots(); plt.close()", "ax.plot(x, y)", "ax.clear(); ax.bar(x, y)")
    first, built, cleared = (figure.panels[0] for figure in figures)
    assert [figure.cell for figure in figures] == [2, 3, 4]
    assert first.id == built.id != cleared.id


def test_a_figure_drawn_by_a_widget_is_reported():
    pytest.importorskip("ipywidgets")
    [panel] = panels("""
        import ipywidgets
        def show(n=2):
            plt.plot(x, n * y); plt.close()
        ipywidgets.interact(show, n=(1, 3))
    """)
    assert len(panel.series) == 1


def test_big_figures_are_capped_and_keep_the_last_curve():
    [figure], arrays = drawn("plt.plot(np.zeros((2, 250))); plt.plot(np.arange(50_000), label='mean')")
    series = figure.panels[0].series
    assert (len(series), series[-1].label) == (MOST_SERIES, "mean")
    assert MOST_POINTS / 2 <= len(arrays[series[-1].y]) <= MOST_POINTS


def test_other_projections_and_units_are_read():
    figure = panels("""
        fig = plt.figure(); left, right = fig.subfigures(1, 2)
        left.add_subplot(211, projection="3d").plot_surface(*np.meshgrid(range(4), range(3)), grid)
        left.add_subplot(212, projection="polar").plot(x, y)
        right.add_subplot(311).plot(np.arange(3).astype("datetime64[D]"), y)
        right.add_subplot(312).pie(y)
        right.add_subplot(313).quiver(x, y, x, y)
    """)
    assert [bool(panel.series) for panel in figure] == [True] * 5


def test_recording_leaves_the_picture_as_it_was():
    code = """
fig, ax = plt.subplots(figsize=(2, 2)); ax.bar(["a", "b", "c"], y); ax.axline((0, 0), slope=1)
# %%
ax.set_yscale("log"); ax.plot(x * 2, y); fig.savefig(file, format="raw")
"""
    plain, recorded = io.BytesIO(), io.BytesIO()
    exec(SETUP + code, {"file": plain})
    record(SETUP + code, namespace={"file": recorded})
    assert plain.getvalue() == recorded.getvalue()
