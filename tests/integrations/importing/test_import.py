"""`autograder import`, from the source to a graded class."""

import nbformat
import pytest

from autograder.authoring.scaffold import create_course
from autograder.course.loader import load_course
from autograder.model.errors import AutograderError
from tests.support import nbgrader as nb
from tests.support.classroom import cli, write_files
from tests.support.command import autograder
from tests.support.otter import scores_of
from tests.support.otter_master import case, homework, master, question


def released(root, name):
    cli("release", name, "--course", root)
    files = [path for path in (root / "assignments" / name).rglob("*") if path.is_file()]
    assert not [path for path in files if b"SECRET" in path.read_bytes()]
    return nbformat.read(root / "assignments" / name / f"{name}.ipynb", 4)


def graded(root, name, notebook, *answers):
    blanks = [cell for cell in notebook.cells if "# TODO" in cell.source]
    for blank, answer in zip(blanks, answers, strict=True):
        blank.source = answer
    write_files(root, {"class/one.ipynb": nbformat.writes(notebook)})
    cli("grade", name, root / "class", "--out", root / "out", "--course", root)
    return list(scores_of(root / "out", "one").values())


@pytest.mark.slow
def test_an_nbgrader_source_verifies_and_scores_as_it_did(tmp_path):
    said = cli("import", nb.make_source(tmp_path / "old", nb.COURSE), "--course", root := tmp_path / "new")
    assert "compare in the student's process: shares." in said
    assert "ps1 is sound" in cli("verify", "--course", root)
    assert [task.points for task in load_course(root).assignment("ps1").tasks] == [3, 3, 2, 1.5, 1, 1]
    answers = [nb.SQUARES.replace("raise ValueError", "pass"), "total = 6", *nb.RIGHT_MORE.values()]
    assert graded(root, "ps1", released(root, "ps1"), *answers) == [2, 1, 0, 1.5, None, 0]


@pytest.mark.slow
def test_an_otter_master_joins_a_course(tmp_path):
    create_course(root := tmp_path / "new")
    assert "hw passes" in cli("import", homework(tmp_path / "old"), "--course", root)
    assert [assignment.id for assignment in load_course(root).config.assignments] == ["first-model", "hw"]
    answers = ["total = 7", "def square(n): return n**2", "square(4)"]
    assert graded(root, "hw", released(root, "hw"), *answers) == [1, 0, 4, None]


@pytest.mark.slow
def test_what_cannot_be_carried_over_is_listed_and_the_rest_verifies(tmp_path):
    def tests(*bodies):
        return [case(f"# HIDDEN\ndef test_{n}(half, word):\n    assert {b}") for n, b in enumerate(bodies)]

    path = master(
        tmp_path,
        question(
            "q1",
            "## Task 5\n\nMake a half.",
            "import fractions\n# ANSWER\nhalf = fractions.Fraction(1, # SOLUTION\n    2) # SOLUTION",
            tests("half == 0.5", "1 + 1 == 2", "half == 3"),
            points=3,
        ),
        question("q2", "Name an animal.", "word = 'otter'", tests("word == 'otter'", "half < 1"), points=2),
        question("q3", "Try anything.", "other = 1 # SOLUTION", tests("open('absent.txt')"), points=1),
        tests={"ok_format": False},
    )
    code, said = autograder("import", path, "--course", tmp_path / "new")
    assert code == 0, said
    for part in [
        "Task 1: 4 points, from q1 - 1, q2 - 2",
        "Task 2: 1 point, from q2 - 1",
        "q1 - 2 is no graded check, as it passes when its task is left blank",
        "q1 - 3 is no graded check, as the solution fails it",
        "A marker gives its points (1)",
        "q2 had no solution markers",
    ]:
        assert part in said


@pytest.mark.slow
def test_a_solution_that_does_not_run_is_written_and_named(tmp_path):
    cells = [nb.solution("a", "import absent_library"), nb.graded("t", 1, "assert absent_library")]
    code, said = autograder(
        "import", nb.make_source(tmp_path, {"a.ipynb": cells}), "--course", tmp_path / "new"
    )
    assert code == 1 and "does not pass" in said and "No module named 'absent_library'" in said
    assert (tmp_path / "new/solutions/ps1/solution.ipynb").exists()


def test_a_wrong_path_or_a_taken_id_writes_nothing(tmp_path):
    source = nb.make_source(tmp_path / "old", nb.COURSE)
    write_files(tmp_path, {"new/solutions/ps1/mine.txt": "", "plain.ipynb": nb.written([nb.cell("x = 1")])})
    for arguments, said in [
        ([source], "already has `ps1`"),
        ([source, "--id", "../up"], "cannot be an id"),
        ([tmp_path / "plain.ipynb"], "neither"),
        ([tmp_path / "old"], "neither"),
        ([tmp_path / "absent"], "no file or folder"),
    ]:
        with pytest.raises(AutograderError, match=said):
            cli("import", *arguments, "--course", tmp_path / "new")
    assert [path.name for path in (tmp_path / "new").rglob("*.*")] == ["mine.txt"]
