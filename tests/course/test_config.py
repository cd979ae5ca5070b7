from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.authoring.config_reference import reference
from autograder.course.loader import load_course
from autograder.course.panels import RequiredPanel
from autograder.model.errors import CourseError
from tests.support.course import CONFIG, make_course

PATH = "path: data/line.csv"
DATASET = "    dataset: {file: line.csv, target: y}\n"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("no_leakage:", "no_leakge:", "line 12: assignments[tiny].invariants.no_leakge: is not a known key"),
        ("no_leakage:", "No_Leakage:", "Did you mean `no_leakage`? Allowed: split_disjoint, no_leakage"),
        ("Fit, points: 4", "Fit, pts: 4", "line 16: assignments[tiny].tasks[2].points: is required"),
        ("Fit, points: 4", "Fit, points: many", "tasks[2].points: should be a valid number"),
        ("Fit, points: 4", "Fit, points: -1", "greater than or equal to 0. Found: -1"),
        ("Fit, points: 4", "Fit, points: 0", "must be above 0"),
        ("Fit, points: 4", "Fit, points: 4, requires: torch", "only for an `optional` task"),
        ("title: A line", "title: A line\n    title: Again", "line 7: `title` is already set on line 6"),
        ("title: A line", "title: Lab 1: a line", "line 6: this is not valid YAML"),
        ("{id: 2,", "{id: 1,", "line 16: assignments[tiny].tasks[1].id: `1` stands twice"),
        ("opens: 3", "opens: 7", "test_once.opens: there is no task `7`. Allowed: 1, 2, 3, 4."),
        ("no_leakage: {}", "no_leakage: {exempt: [2, 9]}", "exempt: there is no task `9`"),
        ("no_leakage: {}", "no_leakage:", "Write `{}` to turn it on"),
        ("{task: 1,", "{task: 4,", "cannot be before task 4"),
        ("[X_test, y_test]", "'X_test, y_test'", "is not a variable"),
        ("error, points: 1", "error, points: 3", "rubric: adds up to 4, but the task has 2 points"),
        ("data: [line.csv]", "data: [lines.csv]", "Did you mean `line.csv`?"),
        ("{file: line.csv,", "{file: other.csv,", "is not in this assignment's `data`"),
        (DATASET, "", "split_disjoint: needs the assignment's `dataset`"),
        ("    partitions:", "    # partitions:", "no_leakage: needs the assignment's `partitions`"),
        (PATH, "path: ../line.csv", "must be a relative path inside the course folder"),
        (PATH, "path: /data/line.csv", "must be a relative path"),
        (PATH, "path: 'C:\\line.csv'", "must be a relative path"),
        (PATH, "url: 'https://example.org/a.csv'", "sha256: is required with `url`"),
        (PATH + ", ", "", "needs either `path`, or `url`"),
        (DATASET, DATASET + "    release: [../other/notes.md]\n", "inside solutions/tiny"),
        (DATASET, DATASET + "    deadline: {due: 2027-03-01 23:59:00}\n", "needs a time zone offset"),
        (DATASET, DATASET + "    deadline: {due: 2027-02-30T10:00:00Z}\n", "line 9"),
        (CONFIG, "- a list", "the file: should be a mapping"),
        (CONFIG, "", "is empty"),
    ],
)
def test_an_error_names_the_key_and_what_is_allowed(tmp_path, old, new, said):
    assert old in CONFIG
    with pytest.raises(CourseError) as caught:
        make_course(tmp_path, config=CONFIG.replace(old, new))
    assert said in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_reads_the_same(tmp_path, encoding):
    clean = make_course(tmp_path)
    (tmp_path / "grading_config.yml").write_text(CONFIG, encoding=encoding, newline="\r\n")
    assert load_course(tmp_path) == clean


def test_a_panels_words_are_read_in_any_letter_case():
    shown = {"task": 1, "name": "Fit", "shows": [{"values": "Y", "axis": "X"}]}
    panel = RequiredPanel(**shown, kind="Points", labels=["X", "Value"], x_scale="LOG", y_scale="Linear")
    assert (panel.kind, panel.labels, panel.x_scale, panel.y_scale) == (
        "points",
        ["x", "value"],
        "log",
        "linear",
    )
    assert (panel.name, panel.shows[0].values, panel.shows[0].axis) == ("Fit", "Y", "x")


def test_the_course_is_found_from_a_folder_inside_it(tmp_path, monkeypatch):
    course = make_course(tmp_path)
    monkeypatch.chdir(tmp_path / "solutions" / "tiny")
    assert load_course() == course
    with pytest.raises(CourseError, match="Did you mean `tiny`"):
        course.assignment("Tiny")


def test_a_link_cannot_leave_the_course(tmp_path):
    course = make_course(tmp_path / "course")
    (course.root / "data/line.csv").rename(tmp_path / "outside.csv")
    (course.root / "data/line.csv").symlink_to(tmp_path / "outside.csv")
    with pytest.raises(CourseError, match="a link that leaves"):
        course.files(course.assignment("tiny"))


@settings(max_examples=80)
@given(st.integers(0, len(CONFIG)), st.integers(0, 30), st.text(":-[]{}&*!,'\n #1a?", max_size=6))
def test_any_slip_loads_or_names_the_file(tmp_path, start, length, typed):
    path = tmp_path / "grading_config.yml"
    path.write_text(CONFIG[:start] + typed + CONFIG[start + length :])
    try:
        assert load_course(path).config.assignments
    except CourseError as error:
        assert str(error).startswith(str(path))


def test_the_reference_is_fresh():
    page = Path(__file__).parents[2] / "docs" / "configuration.md"
    remedy = "Run: python -m autograder.authoring.config_reference > docs/configuration.md"
    assert page.read_text(encoding="utf-8") == reference(), remedy
