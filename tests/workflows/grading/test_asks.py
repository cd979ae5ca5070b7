"""Asks see the state in which their task ended, and nothing of them shows before grades are published."""

import json

import pytest

from autograder.checks import ask
from autograder.gradebook.book import Gradebook
from autograder.integrations.gradescope.results import results
from autograder.integrations.gradescope.visibility import Visibility
from autograder.model.notebook import read_notebook
from autograder.model.questions import TaskQuestions
from autograder.workflows.grading.course_grader import CourseGrader
from tests.execute.notebooks import events, job, printed, statuses
from tests.support.classroom import cli, submission, write_files
from tests.support.course import CHECKS, CONFIG, PUBLIC_CHECKS, SOLUTION, make_course
from tests.support.web import Person, new_site

SECRET = "918273"
FIT, TEST = "slopes = model.coef_", "error = float("
DOUBLE = "def double(x):\n    return 2 * x"
ASKING = {
    "solution": SOLUTION.replace(FIT, f"{FIT}\n{DOUBLE}"),
    "checks": CHECKS.replace("import close", "import ask, close")
    + f'\n@graded(2, twice=ask("double(x)", x={SECRET}))\ndef doubles(twice):\n    """Doubles"""\n'
    + f"    assert twice == 2 * {SECRET}\n",
    "public_checks": PUBLIC_CHECKS + '\n@public(3)\ndef calls(double):\n    """Calls"""\n    double(1)\n',
}
KEEP = """import mmap, os
from autograder.kernel.recorder import core
seen, shared = [], mmap.mmap(-1, 16)
def kept():
    return [seen, shared[:], os.path.exists('kept') and open('kept').read()]
def double(x):
    if x == 1:
        raise ValueError(kept())
    seen.append(x)
    shared[:6] = str(x).encode()
    open('kept', 'w').write(str(x))
    print(x)
    core.RECORDER.gap(str(x))
    core.RECORDER.emit('public_check', title=str(x), passed=False, message=str(x))
    return 2 * x"""
THREAD = "import threading\nthreading.Thread(target=threading.Event().wait, daemon=True).start()"


@pytest.mark.parametrize("before", ["", THREAD], ids=["in-a-checkpoint", "in-a-replay"])
def test_nothing_that_an_ask_leaves_behind_is_in_the_evidence(tmp_path, runs, before):
    course = make_course(tmp_path, **ASKING)
    grader = CourseGrader(course, course.assignment("tiny"), runs)
    edits = (DOUBLE, f"{before}\n{KEEP}"), (TEST, f"print(kept()); raise ValueError(kept())\n{TEST}")
    result, evidence = grader.grade(read_notebook(submission(course, *edits)), "student")
    assert [check.passed for check in result.tasks[1].checks] == [True, True]
    assert result.tasks[2].error.name == "ValueError"
    assert SECRET not in result.model_dump_json() + evidence.log.model_dump_json()


def test_what_an_ask_raises_waits_for_publication(tmp_path, runs):
    course, out = make_course(tmp_path / "course", **ASKING), tmp_path / "out"
    raises = submission(course, ("return 2 * x", "raise ValueError(x)"))
    cli(
        "grade",
        "tiny",
        write_files(tmp_path / "in", {"s.ipynb": raises}),
        "--out",
        out,
        "--course",
        course.root,
    )
    assert SECRET in (out / "s/feedback.html").read_text()
    student = Person.of(new_site(Gradebook.open(out)), "student", "s")
    assert "Public checks" in student.read("/me/attempts/1")
    assert not any(SECRET in student.get(page).text for page in ("/me", "/me/attempts/1", "/me/feedback"))

    grader = CourseGrader(course, course.assignment("tiny"), runs)
    result, evidence = grader.grade(read_notebook(raises), "s")
    sent = results(grader.assignment, result, evidence.log.cells, Visibility.AFTER_PUBLISHED, "")
    shown = [test for test in sent["tests"] if test["visibility"] == "visible"]
    assert SECRET in json.dumps(sent) and SECRET not in json.dumps([sent["output"], shown])


@pytest.mark.parametrize(
    ("first", "expression", "later"),
    [
        ("x = [1]", "x[0]", "x[0] = 2"),
        ("import random\nrandom.seed(2)", "int(random.getstate() == random.Random(2).getstate())", "pass"),
        ("open('f', 'w').write('1')", "int(open('f').read())", "open('f', 'w').write('2')"),
        ("x = 1", "x", "x = 2\nimport time\ntime.sleep(600)"),
        ("x = 1", "x", "import os\nos._exit(0)"),
        (
            "from concurrent import futures\npool = futures.ThreadPoolExecutor(1)\npool.submit(int)",
            "pool.submit(int, 1).result()",
            "pool.shutdown()",
        ),
        (
            "import multiprocessing\npool = multiprocessing.Pool(1)",
            "pool.apply(int, [1])",
            "pool.terminate()",
        ),
    ],
    ids=["memory", "random-state", "file", "timeout", "restart", "threads", "processes"],
)
def test_an_ask_sees_the_state_in_which_its_task_ended(warm, first, expression, later):
    asked = ask(expression)
    questions = {"1": TaskQuestions(asks={asked.key: asked})}
    cells = f"# Task 1\n{first}", f"# Task 2\n{later}"
    evidence = warm.run(job(*cells, questions=questions, limits={"cell_seconds": 2}))
    assert events(evidence, "snapshot")[0].values == {asked.key: 1}
    assert not events(evidence, "gap")


def test_memory_that_only_a_checkpoint_holds_is_not_the_students(warm):
    asked = ask("len(big) >> 20")
    cells = [f"# Task {task}\nbig = None\nbig = b'{task}' * (200 << 20)" for task in "123"]
    last = "import time\nbig = None\nbig = b'4' * (200 << 20)\ntime.sleep(0.5)\nprint('done')"
    evidence = warm.run(job(*cells, last, asks=[asked], limits={"memory_mb": 300}))
    assert (statuses(evidence), printed(evidence)) == (["ok"] * 4, "done")
    assert [snapshot.values[asked.key] for snapshot in events(evidence, "snapshot")] == [200] * 3


def test_an_ask_that_timed_out_runs_again_when_the_limit_is_raised(tmp_path, runs):
    def grade(seconds):
        config = CONFIG.replace("    tasks:", f"    limits: {{cell_seconds: {seconds}}}\n    tasks:")
        course = make_course(tmp_path / "course", config=config, **ASKING)
        slow = submission(course, ("return 2 * x", "__import__('time').sleep(3 * (x > 1)); return 2 * x"))
        if not (tmp_path / "in").exists():
            write_files(tmp_path / "in", {"s.ipynb": slow})
        cli("grade", "tiny", tmp_path / "in", "--out", tmp_path / "out", "--course", course.root)
        return json.loads((tmp_path / "out/s/result.json").read_text())["tasks"][1]["score"]

    assert (grade(1), grade(20)) == (2, 4)
