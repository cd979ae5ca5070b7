from concurrent.futures import ThreadPoolExecutor

import pytest
from nbformat.v4 import new_code_cell, new_output

from autograder.checks import ask
from autograder.execute import Executor, Job, libraries_used
from autograder.model.errors import CourseError
from tests.execute.notebooks import (
    FIT,
    assignment,
    events,
    job,
    markdown,
    notebook,
    printed,
    snapshots,
    statuses,
)

PUBLIC = '''
from autograder.checks import public

@public(1)
def is_two(x):
    """x is two"""
    assert x == 2, "Not two."

@public(2)
def predicts(model):
    """The model predicts"""
    model.predict([[1.0]])

@public(3)
def exists(absent):
    """It exists"""
'''
DRAWS = """
import random, numpy as np
print(random.random(), np.random.rand(), np.random.default_rng().random(), np.random.RandomState().rand())
"""


def test_values_are_taken_after_each_run_of_a_task_even_one_that_raised(executor):
    cells = ["# Task 1\nx = 1", "# Task 2\nx = 2\n1 / 0", "# Task 1\nx = 3", "# Task 3\nx = 4"]
    evidence = executor.run(job(*cells, names=["x"]))
    assert snapshots(evidence) == [("1", {"x": 1}), ("2", {"x": 2}), ("1", {"x": 3}), ("3", {"x": 4})]
    error = evidence.log.cells[1].error
    assert (error.name, error.traceback.splitlines()[0]) == (
        "ZeroDivisionError",
        "  Cell 2, line 3, in <module>",
    )


@pytest.mark.parametrize(
    ("cells", "taken"),
    [
        (["# Task 1\nx = 1", "x = 2", "# Task 3\nx = 3"], [2, 2, 3]),
        (["x = 1", "# Task 2\nx = 2"], [1, 2, 2]),
        (["x = 1"], [1, 1, 1]),
    ],
)
def test_a_task_that_lost_its_labels_ends_with_the_code_that_it_fell_to(executor, cells, taken):
    evidence = executor.run(job(*cells, names=["x"]))
    assert snapshots(evidence) == [(task, {"x": x}) for task, x in zip("123", taken, strict=True)]


def test_events_carry_the_task_of_their_part_of_a_merged_cell(executor):
    evidence = executor.run(job("pass", f"# Task 2\n{FIT}\n# Task 3\nmodel.predict([[3.0]])"))
    stamps = [(event.cell, event.task) for kind in ("fit", "predict") for event in events(evidence, kind)]
    assert stamps == [(2, "2"), (2, "3")]


def test_only_code_cells_run_and_skip_tags_are_ignored(executor):
    tagged = new_code_cell("x = 1", metadata={"tags": ["skip-execution", "otter_ignore"]})
    evidence = executor.run(job(tagged, markdown("x = 2", task="3", answer=True), "x"))
    assert printed(evidence) == "1"
    assert (evidence.log.cells[1].task, evidence.log.cells[1].answer) == ("3", True)


def test_public_checks_see_live_objects_and_leave_no_events(executor):
    evidence = executor.run(job("# Task 1\nx = 1", f"# Task 2\n{FIT}", public_checks=PUBLIC))
    assert [(c.task, c.title, c.passed, c.message) for c in events(evidence, "public_check")] == [
        ("1", "x is two", False, "Not two."),
        ("2", "The model predicts", True, ""),
        ("3", "It exists", False, "`absent` has no value yet."),
    ]
    assert not events(evidence, "predict") and not events(evidence, "gap")


def test_unseeded_generators_follow_the_seed_of_the_job(executor):
    first, again, other = (printed(executor.run(job(DRAWS, seed=seed))).split() for seed in (1, 1, 2))
    assert len(first) == 4 and first == again
    assert not set(first) & set(other)


@pytest.mark.slow
@pytest.mark.parametrize("preload", [[], ["torch"]])
def test_torch_follows_the_seed_of_the_job(preload):
    pytest.importorskip("torch")
    draw = "import torch\ntorch.rand(1).item()"
    with Executor(preload=preload) as executor:
        first, again, other = (float(printed(executor.run(job(draw, seed=seed)))) for seed in (1, 1, 2))
    assert first == again != other


def test_each_job_has_a_fresh_kernel_and_folder_with_its_files(executor, tmp_path):
    (data := tmp_path / "table.csv").write_text("original")
    look = "import os, numpy\nprint(open('data/t.csv').read(), os.listdir(), hasattr(numpy, 'mine'))"
    spoil = "numpy.mine = 1\nopen('data/t.csv', 'w').write('changed')\nopen('new', 'w')"
    with ThreadPoolExecutor(3) as threads:
        runs = list(threads.map(executor.run, [job(look, spoil, files={"data/t.csv": data})] * 6))
    assert {(printed(run, 0), *statuses(run)) for run in runs} == {("original ['data'] False", "ok", "ok")}
    assert data.read_text() == "original"


def test_a_file_cannot_be_placed_outside_the_folder(executor, tmp_path):
    with pytest.raises(CourseError, match="leads out"):
        executor.run(job("1", files={"../../x": tmp_path}))


def test_an_optional_task_runs_without_its_package_and_keeps_its_saved_output(executor):
    written = {"rubric": [{"text": "Ran it", "points": 1}], "saved_output": True}
    lab = assignment(optional=True, requires=["numpy", "not_a_package"], written=written)
    saved = [new_output("stream", text="RMSE 2.8")]
    cells = [new_code_cell(f"# Task {n}\nprint('skipped')", outputs=saved) for n in (2, 3)]
    evidence = executor.run(job(*cells, assignment=lab))
    assert evidence.log.absent_packages == ["not_a_package"]
    assert [[output.data for output in cell.saved_outputs] for cell in evidence.log.cells] == [
        [],
        ["RMSE 2.8"],
    ]
    assert printed(evidence) == "skipped"


def test_figures_are_shown_and_described_with_no_front_end(executor):
    evidence = executor.run(
        job(
            "import matplotlib.pyplot as plt\nfrom ipywidgets import Output, interact\nplt.plot([1, 2]);",
            "print('before')\n@interact(n=(2, 6))\ndef draw(n):\n    plt.plot(range(n))",
            "with Output():\n    plt.plot([3, 1])\n    plt.show()",
        )
    )
    kinds = [[output.kind for output in cell.outputs] for cell in evidence.log.cells]
    assert kinds == [["png"], ["text", "png"], ["png"]]
    assert {figure.cell for figure in events(evidence, "figure")} == {1, 2, 3}


def test_outputs_end_as_they_would_in_jupyter(executor):
    evidence = executor.run(
        job(
            "from IPython.display import *\nfor n in range(3):\n    clear_output(True)\n    print(n)",
            "display('old', display_id=True).update('new')",
            "for n in range(3):\n    print(f'\\r\\x1b[1m{n}%', end='')",
            "import pandas as pd\npd.DataFrame({'a': [1]})",
        )
    )
    assert [printed(evidence, n) for n in range(3)] == ["2", "'new'", "2%"]
    assert evidence.log.cells[3].outputs[0].kind == "html"


def test_a_notebook_runs_with_no_assignment(executor):
    evidence = executor.run(Job(notebook(FIT)))
    assert [(event.kind, event.task) for event in evidence.log.events] == [("fit", None)]


def test_only_known_libraries_are_preloaded():
    imports = "import os, numpy as np\nif True:\n    from sklearn.svm import SVR\nimport this\ntorch = 1"
    assert libraries_used([notebook(imports, markdown("import pandas"))]) == ["numpy", "sklearn"]


def test_without_a_sandbox_the_same_runner_survives_a_hang_and_a_death():
    cells = [
        "x = 1",
        "# Task 1\nimport time\ntime.sleep(600)",
        "# Task 2\nimport os\nos._exit(1)",
        "# Task 3\nx",
    ]
    with Executor("none") as executor:
        evidence = executor.run(job(*cells, asks=[ask("x + 1")], limits={"cell_seconds": 1}))
    assert statuses(evidence) == ["ok", "timeout", "died", "ok"]
    assert [list(values.values()) for _, values in snapshots(evidence)] == [[2]] * 3
    assert evidence.log.stats["restarts"] == 1
