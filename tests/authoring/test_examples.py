"""`init --example` adds to a course, and leaves all that was there as it was."""

import difflib

import pytest

from autograder.authoring import scaffold
from autograder.course.loader import load_course
from autograder.model.errors import AutograderError
from tests.support.command import autograder
from tests.support.course import CONFIG, make_course

ENTRY = "{id: own, title: Own, tasks: [{id: 1, title: A, points: 1}]}"
LAYOUTS = {
    "comments": "# Ours\ncourse: C  # name\ndata:\n  a.csv:\n    path: a.csv  # é\n\n# The labs\n"
    f"assignments:\n  # First\n  - {ENTRY}  # easy\n#  - id: later\n",
    "no-data-no-indent-no-newline": f"course: C\nassignments:\n- {ENTRY}",
    "windows": f"\ufeffcourse: C\r\ndata:\r\n    a.csv: {{path: a.csv}}\r\nassignments:\r\n    - {ENTRY}\r\n",
    "data-last": f"assignments:\n  - {ENTRY}\ndata:\n  a.csv:\n    path: a.csv\n"
    "    credit: |\n      Us\n\ncourse: C\n",
    "flow": f"course: C\ndata: {{}}  # none\nassignments: [{ENTRY},]\n",
}


@pytest.fixture(autouse=True)
def tiny_example(tmp_path_factory, monkeypatch):
    examples = tmp_path_factory.mktemp("examples")
    make_course(examples / "tiny")
    monkeypatch.setattr(scaffold, "_EXAMPLES", examples)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_example_starts_a_course(tmp_path):
    assert "autograder verify tiny" in autograder("init", tmp_path / "new", "--example", "tiny")[1]
    assert (tmp_path / "new/grading_config.yml").read_text() == CONFIG
    assert (tmp_path / "new/.gitignore").exists()


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_the_config_only_gains_text(tmp_path, text):
    (tmp_path / "grading_config.yml").write_bytes(text.encode())
    autograder("init", tmp_path, "--example", "tiny")
    course = load_course(tmp_path)
    assert [assignment.id for assignment in course.config.assignments] == ["own", "tiny"]
    assert course.checks(course.assignment("tiny")) and course.files(course.assignment("tiny"))
    after = (tmp_path / "grading_config.yml").read_bytes().decode()
    changes = difflib.SequenceMatcher(a=text, b=after, autojunk=False).get_opcodes()
    assert {change[0] for change in changes} == {"equal", "insert"}
    assert after.count("\r\n") == (after.count("\n") if "\r" in text else 0)


@pytest.mark.parametrize(
    ("obstacle", "name", "message"),
    [
        (lambda root: scaffold.add_example(root, "tiny"), "tiny", "already has the assignment `tiny`"),
        (lambda root: (root / "data/line.csv").write_text("mine"), "tiny", "these exist: .*line.csv"),
        (lambda root: (root / "grading_config.yml").write_text("course: ["), "tiny", "line 1"),
        (lambda root: None, "tinny", "Did you mean `tiny`"),
    ],
    ids=["second-run", "file-exists", "broken-config", "unknown-name"],
)
def test_a_refusal_writes_nothing(tmp_path, obstacle, name, message):
    autograder("init", tmp_path)
    obstacle(tmp_path)
    before = files(tmp_path)
    with pytest.raises(AutograderError, match=message):
        autograder("init", tmp_path, "--example", name)
    assert files(tmp_path) == before
