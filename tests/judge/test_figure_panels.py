import matplotlib.pyplot as plt
import pytest

from autograder.course.checks import load_checks
from autograder.course.config import Assignment
from autograder.judge.judge import Judge
from autograder.model.questions import TaskQuestions
from tests.support.recording import record

SETUP = """
# Task 1
import io, numpy as np, pandas as pd, matplotlib.pyplot as plt
from sklearn.metrics import PredictionErrorDisplay
from sklearn.utils import Bunch
rng = np.random.default_rng(0)
truth = pd.Series(rng.normal(-3, 2, 40))
pred = truth.to_numpy() + rng.normal(0, 0.5, 40)
names = ["mass", "area", "rings", "bonds"]
means = np.array([1.2634, 1.1031, 0.0412, -0.0127])
importance = Bunch(means=means)
sizes = np.array([1, 10, 100])
scores = -rng.uniform(5, 9, (3, 4))
table = pd.DataFrame({"error": [0.5012, 0.2034]}, index=["constant", "line"])
def label(ax=None):
    (ax or plt.gca()).set(xlabel="a", ylabel="b")
def diagonal():
    plt.axline((0, 0), slope=1)
# Task 2
"""
PARITY = {
    "name": "parity plot",
    "kind": "points",
    "shows": [{"values": "pred", "against": "truth"}],
    "identity_line": True,
}
BARS = {"name": "bar chart", "kind": "bars", "shows": [{"values": "importance.means"}], "labels": ["value"]}
CURVES = {"name": "curves", "curves": 2, "x_scale": "log", "legend": True}
GOOD_PARITY = "plt.figure(); plt.scatter(truth, pred); diagonal(); label()"
TWO_CURVES = "plt.plot(sizes, scores[:, :2], label=['p', 'q']); label()"


@pytest.fixture(autouse=True)
def no_open_figures():
    yield
    plt.close("all")


def findings(code, *panels, edit=lambda evidence: None):
    assignment = Assignment(
        id="lab",
        title="Lab",
        tasks=[{"id": n, "title": "Work", "points": 1, "optional": n == 3} for n in (1, 2, 3)],
        invariants={"figure_panels": {"panels": [{"task": 2, **panel} for panel in panels]}},
    )
    asked = TaskQuestions(
        names=["truth", "pred", "importance", "sizes", "scores", "table", "points", "tpr", "fpr", "cm"]
    )
    evidence = record(SETUP + code, questions=dict.fromkeys("123", asked))
    edit(evidence)
    return Judge(assignment, {})(evidence).invariants


def verdict(code, *panels):
    [finding] = [finding for finding in findings(code, *panels) if finding.id == "figure_panels"]
    return finding


@pytest.mark.parametrize(
    "points",
    [
        "plt.scatter(pred, truth)",
        "plt.plot(truth, pred, '.')",
        "plt.scatter(truth.round(2), pred.round(2))",
        "plt.scatter(truth, pred.round(1))",
        "plt.scatter(truth, pred); pred = pred.round(2)",
        "plt.scatter(truth.astype('float32')[::-1], pred.astype('float32')[::-1])",
        "plt.scatter(truth[:9], pred[:9]); plt.scatter(truth[9:], pred[9:]); plt.scatter(means, means)",
        "[plt.plot(t, p, 'ko') for t, p in zip(truth, pred)]",
        "plt.errorbar(truth, pred, yerr=0.2, fmt='o')",
        "plt.colorbar(plt.hexbin(truth, pred, gridsize=5))",
        "pd.DataFrame({'t': truth, 'p': pred}).plot.scatter('t', 'p', c='p')",
    ],
)
def test_a_parity_plot_in_any_style(points):
    finding = verdict(f"{points}; diagonal(); label()", PARITY)
    assert (finding.status, finding.message, finding.cell) == ("pass", "Cell 2 drew the parity plot.", 2)


@pytest.mark.parametrize(
    "code",
    [
        "PredictionErrorDisplay.from_predictions(truth, pred, kind='actual_vs_predicted')",
        "plt.scatter(truth, pred); plt.plot(truth, truth); label()",
        "plt.scatter(truth, pred); plt.plot(plt.xlim(), plt.xlim()); label()",
        "plt.scatter(truth, pred); plt.axline((0, 0), (1, 1)); label()",
        "plt.scatter(truth, pred); plt.axis([-9, 2, -9, 2]); label()\n"
        "plt.plot([0, 1], [0, 1], transform=plt.gca().transAxes)",
        f"{GOOD_PARITY}; plt.savefig(io.BytesIO(), dpi=10); plt.clf(); plt.close()",
        "plt.scatter(truth, pred)\n# %%\ndiagonal()\n# %%\nlabel()",
        f"plt.plot(means)\n{GOOD_PARITY}\nplt.figure()",
        f"pred = pred + 0\n# Task 3\n{GOOD_PARITY}",
    ],
)
def test_a_parity_plot_made_in_any_way(code):
    assert verdict(code, PARITY).status == "pass"


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("pred = pred + 0", "Task 2 drew no panel for the parity plot."),
        ("label()", "In cell 2, the panel closest to the parity plot shows no data."),
        ("plt.scatter(truth, truth); diagonal(); label()", "does not show your `pred` against `truth`."),
        ("plt.scatter(pred, pred); diagonal(); label()", "does not show"),
        ("plt.scatter(np.sort(truth), np.sort(pred)); diagonal(); label()", "does not show"),
        ("plt.scatter(truth[:20], pred[:20]); diagonal(); label()", "does not show"),
        ("plt.scatter(truth, pred - truth); diagonal(); label()", "does not show"),
        ("plt.scatter(truth, pred, alpha=0); diagonal(); label()", "does not show"),
        ("plt.plot(truth, pred); diagonal(); label()", "has no points."),
        ("plt.scatter(truth, pred); diagonal(); plt.xlabel('a')", "has no label on its y axis."),
        ("plt.scatter(truth, pred); plt.axhline(-3)", "its x or y axis and lacks the line y = x."),
        ("plt.scatter(truth, pred); plt.plot([-9, 2], [-8, 1]); label()", "lacks the line"),
        ("plt.bar(names, means); label(); plt.figure(); plt.scatter(truth, pred); label()", "plot lacks the"),
    ],
)
def test_a_faulty_parity_plot(code, complaint):
    finding = verdict(code, PARITY)
    assert (finding.status, finding.task, finding.cell, finding.cost) == ("fail", "2", 2, 0.5)
    assert complaint in finding.message


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("plt.barh(names, means, xerr=0.1); plt.xlabel('a')", "pass"),
        ("plt.bar(range(4), np.sort(means).round(2)); plt.ylabel('a')", "pass"),
        ("pd.Series(means, names).sort_values().plot.barh(xlabel='a')", "pass"),
        ("[plt.bar(name, mean) for name, mean in zip(names, means)]; plt.ylabel('a')", "pass"),
        ("plt.hlines(names, 0, means); plt.xlabel('a')", "pass"),
        ("plt.stem(means); plt.ylabel('a')", "pass"),
        ("plt.barh(names, means); plt.ylabel('a')", "fail"),
        ("plt.barh(names, means); plt.title('a')", "fail"),
        ("plt.bar(names, [1, 1, 0, 0]); label()", "fail"),
        ("plt.bar(names, means * 1.1); label()", "fail"),
    ],
)
def test_bars_need_their_values_and_a_label_along_them(code, status):
    assert verdict(code, BARS).status == status


def test_seaborn():
    pytest.importorskip("seaborn")
    code = """
import seaborn as sns
frame = pd.DataFrame({"t": truth, "p": pred, "side": truth > -3})
sns.jointplot(frame, x="t", y="p", hue="side").ax_joint.axline((0, 0), slope=1)
plt.figure(); sns.barplot(pd.DataFrame({"name": names, "rise": means}), x="rise", y="name", hue="name")
plt.figure(); sns.lineplot(x=[1, 10] * 2, y=means, hue=list("ppqq")).set(xscale="log"); label()
plt.figure(); sns.histplot(truth, bins=7, stat="density")
"""
    histogram = {"name": "histogram", "kind": "bars", "shows": [{"values": "truth"}], "labels": []}
    assert verdict(code, PARITY, BARS, CURVES, histogram).status == "pass"


@pytest.mark.parametrize(
    ("code", "shown", "status"),
    [
        ("plt.hist(pred, bins=8)", {"values": "pred"}, "pass"),
        ("plt.hist(truth, bins=8)", {"values": "pred"}, "fail"),
        ("plt.boxplot([truth, pred])", {"values": "pred"}, "pass"),
        ("plt.boxplot(truth)", {"values": "pred"}, "fail"),
        ("plt.plot(sizes, -scores.mean(axis=1))", {"values": "scores", "against": "sizes"}, "pass"),
        ("plt.plot(sizes, scores)", {"values": "scores", "against": "sizes"}, "pass"),
        ("plt.plot(sizes[::-1], scores)", {"values": "scores", "against": "sizes"}, "fail"),
        ("plt.imshow(scores)", {"values": "scores"}, "pass"),
        ("(100 * table).plot.bar()", {"values": "table.error"}, "pass"),
        ("plt.fill_between([0, 1], 0, table.error)", {"values": "table.line"}, "pass"),
        ("points = np.c_[truth, pred]; plt.scatter(*points.T)", {"values": "points"}, "pass"),
        (
            "points = rng.random((50_000, 2)); plt.plot(*points.T)",
            {"values": "points.0", "against": "points.1"},
            "pass",
        ),
        ("points = rng.random(50_000); plt.plot(points + 1)", {"values": "points"}, "fail"),
        ("points = [17.2, 10.6, 12.1]; plt.plot(np.zeros(30))", {"values": "points"}, "fail"),
    ],
)
def test_other_ways_to_show_values(code, shown, status):
    assert verdict(code, {"name": "plot", "shows": [shown], "labels": []}).status == status


@pytest.mark.parametrize(
    ("code", "ending"),
    [
        (f"{TWO_CURVES}; plt.xscale('log'); plt.legend()", "drew the curves."),
        (f"{TWO_CURVES}; plt.yscale('symlog'); plt.legend()", "needs a logarithmic x axis."),
        (f"{TWO_CURVES}; plt.xscale('log')", "has no legend."),
        (
            "plt.errorbar(sizes, sizes, 1, label='p'); plt.xscale('log'); plt.legend(); label()",
            "1 of the 2 lines asked for.",
        ),
    ],
)
def test_curves_scales_and_legends(code, ending):
    assert verdict(code, CURVES).message.endswith(ending)


@pytest.mark.parametrize(
    ("text", "status"),
    [("constant 0.50, line 0.203", "pass"), ("constant 0.50, line 0.25", "fail"), ("to do", "fail")],
)
def test_a_text_panel_states_the_numbers(text, status):
    panel = {"name": "summary", "kind": "text", "shows": [{"values": "table.error"}]}
    assert verdict(f"plt.axis('off'); plt.text(0, 0, {text!r})", panel).status == status


@pytest.mark.parametrize(
    "code",
    [
        "plt.plot(means); label(); label(plt.twinx()); plt.plot(sizes)",
        "plt.plot(means); label()\n# %%\nplt.plot(sizes)",
        "plt.plot(means); label()\n# %%\nplt.figure(); plt.plot(means); label()",
    ],
)
def test_one_panel_is_not_two(code):
    assert verdict(code, {"name": "comparison", "count": 2}).message == (
        "Task 2 drew 1 of the 2 panels for the comparison."
    )


def test_a_loose_requirement_leaves_a_strict_one_its_panel():
    assert (
        verdict(f"{GOOD_PARITY}; plt.figure(); plt.plot(means); label()", {"name": "any"}, PARITY).status
        == "pass"
    )


def test_each_task_needs_its_own_panel():
    code = "_, (a, b) = plt.subplots(2); a.plot(means); label(a)\n# Task 3\nb.plot(sizes)"
    found = findings(code, {"name": "first"}, {"name": "second", "task": 3})
    assert [(finding.task, finding.status) for finding in found] == [("2", "pass"), ("3", "fail")]


@pytest.mark.parametrize("code", ["del pred", "pred = ...", "pred = None; label()"])
def test_without_the_variables_nothing_is_judged(code):
    assert verdict(code, PARITY).status == "not_run"


def test_a_task_that_lost_its_heading_keeps_its_panel():
    def merged_upwards(evidence):
        for item in (*evidence.log.cells, *evidence.log.events):
            item.task = item.task if item.kind == "snapshot" else "1"

    assert [f.status for f in findings(GOOD_PARITY, PARITY, edit=merged_upwards)] == ["pass"]
    assert [f.status for f in findings("label()", PARITY, edit=merged_upwards)] == ["fail"]


def test_a_skipped_task_is_not_judged():
    assert verdict("pass", {"name": "extra", "task": 3}).status == "not_run"


def test_a_task_that_earned_points_is_never_left_unjudged(tmp_path):
    lab = Assignment(
        id="lab",
        title="Lab",
        tasks=[{"id": 2, "title": "Work", "points": 1}],
        invariants={"figure_panels": {"panels": [{"task": 2, **PARITY}]}},
    )
    evidence = record(
        SETUP + f"{GOOD_PARITY}; del pred", questions={"2": TaskQuestions(names=["truth", "pred"])}
    )
    checks = tmp_path / "checks.py"
    checks.write_text(
        'from autograder.checks import graded\n@graded(2)\ndef exists(truth):\n    """It exists"""'
    )
    result = Judge(lab, {}, load_checks(checks, lab))(evidence)
    assert (result.score, [finding.status for finding in result.invariants]) == (1, ["review"])
