import pytest

from autograder.gradebook.book import Gradebook, Setup
from autograder.intake.identity import Identity
from autograder.model.cells import Cell
from autograder.workflows.similarity import background, compare
from autograder.workflows.similarity.compare import ClassComparison
from tests.support.classroom import cli, hand_in, new_book
from tests.support.course import CONFIG, make_course
from tests.support.web import eventually
from tests.support.written_class import disguised, hand_in_written, honest

WORK = honest(99, looks=4)
MODULE = "\n".join(cell.source for cell in WORK if cell.kind == "code")


def with_honest_class(book):
    for number in range(8):
        hand_in_written(book, f"student_{number:02}", honest(number))
    return book


@pytest.fixture
def book(tmp_path):
    with new_book(tmp_path) as book:
        yield with_honest_class(book)


def listed(book):
    return [(pair.first.names, pair.second.names) for pair in ClassComparison(book).report().pairs]


def with_module(seed, source):
    return [*honest(seed), Cell(kind="file", path="steps.py", source=source)]


def test_a_module_matches_the_same_code_in_cells(book):
    hand_in_written(book, "a", with_module(20, MODULE))
    hand_in_written(book, "b", disguised(WORK))
    assert listed(book) == [("a", "b")]
    (rows,) = ClassComparison(book).sides()
    assert "steps.py" in [excerpt.label for row in rows for excerpt in row.first]


def test_what_a_released_module_came_with_is_left_out(tmp_path):
    course = make_course(
        tmp_path / "course", config=CONFIG.replace("    data:", "    release: [steps.py]\n    data:")
    )
    (course.root / "solutions/tiny/steps.py").write_text(f"{MODULE}\nanswer = 6 * 7  # SOLUTION\n")
    with Gradebook.create(tmp_path / "out", course.assignment("tiny"), Setup(source=course.root)) as book:
        for seed, student in enumerate("ab", 20):
            hand_in_written(with_honest_class(book), student, with_module(seed, MODULE))
        assert listed(book) == []
        (course.root / "solutions/tiny/steps.py").write_text("answer = 6 * 7  # SOLUTION\n")
        assert listed(book) == [("a", "b")]


def test_only_the_attempt_that_counts_is_compared(book):
    for student, cells in [("a", WORK), ("a", WORK), ("b", WORK), ("b", honest(20))]:
        hand_in_written(book, student, cells)
    assert listed(book) == []


def test_members_of_one_group_are_no_pair_but_each_is_one_with_an_outsider(book):
    for student, cells in [("a", WORK), ("b", disguised(WORK)), ("c", disguised(WORK, 1))]:
        hand_in_written(book, student, cells)
    for member in "ab":
        book.groups.set(member, "Team 1", who="ta")
    assert sorted(listed(book)) == [("a", "c"), ("b", "c")]


def test_a_groups_work_is_one_submission_even_after_a_member_leaves_with_a_copy(book):
    book.students.enrol([Identity(one, ids={"file": one}) for one in "ab"], on_roster=True)
    for member in "ab":
        book.groups.set(member, "Team 1", who="ta")
    hand_in_written(book, "a", WORK)
    hand_in_written(book, "c", disguised(WORK))
    assert listed(book) == [("a, b", "c")]
    book.groups.set("b", "", who="ta")
    assert listed(book) == [("a, b", "c")]


def test_the_report_says_what_it_left_out(book, monkeypatch):
    monkeypatch.setattr(compare, "MAX_PAIRS", 2)
    hand_in(book, "unreadable")
    hand_in_written(book, "long", [Cell(kind="markdown", source="a " * compare.MAX_CHARACTERS)])
    for seed, student in enumerate("abc"):
        hand_in_written(book, student, disguised(WORK, seed))
    assert ClassComparison(book).report().notes == [
        "Left out 1 submission with no graded run to read.",
        "Compared only the first 200,000 characters of: long.",
        "Left out 1 more pair, further down the ranking.",
    ]


def test_the_command_lists_pairs_and_changes_nothing(book):
    assert cli("similarity", book.folder) == "Compared 8 submissions: 0 pairs to read.\n"
    for student in ("[red]a", "b"):
        hand_in_written(book, student, WORK)
    before = book.last_change()
    assert cli("similarity", book.folder).splitlines()[2].split()[:2] == ["[red]a", "b"]
    assert book.last_change() == before


def test_a_failure_is_told_once_and_then_tried_again(book, monkeypatch):
    monkeypatch.setattr(background.sys, "executable", str(book.folder / "no-python"))
    similarity = background.Similarity()
    assert similarity.progress(book).under_way
    eventually(lambda: similarity.progress(book).failed)
    assert similarity.progress(book).under_way
