"""What the marker is shown, and what goes to review, with a real kernel."""

import PIL.Image
import pytest

from autograder.course.config import Assignment
from autograder.execute import Executor
from autograder.judge.judge import Judge
from autograder.model.events import Gap
from autograder.report.notebook import figures
from tests.execute.notebooks import code, job

pytest.importorskip("plotly")

SETUP = """
import io, matplotlib.pyplot as plt, pandas as pd, PIL.Image, plotly.express as px
from IPython.display import HTML, SVG, Image, display
def plot(n=0, label="a"):
    figure, axes = plt.subplots(figsize=(2, 1))
    axes.plot([1, 2], [n, 3])
    axes.axhline(1.1)
    axes.set(xlabel=label, ylabel=label)
    return figure
def chart():
    return px.line(x=[1, 2], y=[1, 3])
svg = '<svg width="9" height="9"><circle r="4"/></svg>'
"""
# The cells of one task, the verdict on its figure, and the number of pictures.
CASES = [
    (["plot(); plt.show()"], "pass", 1),
    (["fig = plot(); fig.savefig('a.pdf'); plt.show(); fig.savefig('a.png', dpi=33)"], "pass", 1),
    (["plot().savefig('a.png'); plt.close()"], "pass", 1),
    (["fig = plot(); plt.close(fig); fig"], "pass", 1),
    (["fig = plot(); plt.close(fig)", "fig"], "pass", 1),
    (["for n in range(3): plot(n); plt.savefig(f'{n}.svg'); plt.clf(); plt.close()"], "pass", 3),
    (["%%capture\nplot(); plt.show()"], "pass", 1),
    (["%%capture kept\nfig = plot()", "kept.show()"], "pass", 1),
    (["plot(label=''); plt.savefig('b'); plt.close(); Image('b.png')"], "fail", 1),
    (["plot(label=''); plt.savefig('e.png'); plt.close(); PIL.Image.open('e.png')"], "fail", 1),
    (["px.pie(names=['a', 'b'], values=[1, 3])"], "review", 1),
    (["px.scatter_3d(x=[1, 2], y=[1, 3], z=[0, 1], color=['a', 'b'])"], "review", 1),
    (
        ["import seaborn.objects as so\nso.Plot(x=[1, 2], y=[1, 3]).add(so.Dot()).label(x='a', y='b')"],
        "pass",
        1,
    ),
    (["chart()"], "pass", 1),
    (["fig = chart(); fig.show(renderer='browser'); fig.write_html('a.html')"], "pass", 1),
    (["chart().write_image('c.png'); Image('c.png')"], "pass", 1),
    (["HTML(chart().to_html(include_plotlyjs='cdn'))"], "pass", 1),
    (["%%capture\nchart().show()"], "pass", 1),
    (["PIL.Image.new('RGB', (9, 9))"], "review", 1),
    (["PIL.Image.new('RGB', (9, 9), 'red').save('d.jpg')"], "review", 1),
    (["SVG(svg)"], "review", 1),
    (["%%capture\ndisplay(HTML(f'<div>{svg} </div>'))"], "review", 1),
    (["display({'application/vnd.vegalite.v5+json': {'mark': 'point'}}, raw=True)"], "review", 0),
    (["import pygal as charts\ncharts.XY()"], "review", 0),
    (["import pygal"], "fail", 0),
    (
        ["t = pd.DataFrame([1, 2, 3]); display(t, t.style.bar()); t.to_html('t.html')"],
        "fail",
        0,
    ),
    (["from sklearn.linear_model import Ridge\ndisplay(Ridge(), HTML('<b>Done</b>'))"], "fail", 0),
    (["Image('given.png')"], "fail", 1),
]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    given = tmp_path_factory.mktemp("files") / "given.png"
    PIL.Image.new("RGB", (5, 5)).save(given)
    numbers = range(1, len(CASES) + 1)
    lab = Assignment(
        id="lab",
        title="Lab",
        tasks=[{"id": n, "title": "Draw", "points": 1} for n in numbers],
        invariants={"figure_panels": {"panels": [{"task": n, "name": "plot"} for n in numbers]}},
    )
    cells = [code(cell, task=str(n)) for n, case in zip(numbers, CASES, strict=True) for cell in case[0]]
    with Executor(preload=["matplotlib", "pandas"]) as executor:
        evidence = executor.run(job(SETUP, *cells, assignment=lab, questions={}, files={"given.png": given}))
    assert not [event for event in evidence.log.events if isinstance(event, Gap)]
    return evidence.log.cells, Judge(lab, {})(evidence).invariants


@pytest.mark.parametrize("number", range(1, len(CASES) + 1), ids=[case[0][0][:40] for case in CASES])
def test_the_verdict_and_the_pictures(graded, number):
    cells, findings = graded
    sources, status, pictures = CASES[number - 1]
    own = [cell for cell in cells if cell.task == str(number)]
    assert not any(cell.error for cell in own if "pygal" not in cell.source)
    assert [finding.status for finding in findings if finding.task == str(number)] == [status]
    assert len(figures(own)) == pictures
    assert all(sum(output.kind in ("png", "svg") for output in cell.outputs) <= pictures for cell in own)
