import pytest

from autograder.model.errors import AutograderError
from tests.support.classroom import hand_in, new_book, tiny
from tests.support.course import CONFIG

QUOTES, SAYS = "Quotes the test error", "Says why rows are held out"


@pytest.fixture
def book(tmp_path):
    with new_book(tmp_path) as book:
        book.marks.set(hand_in(book, "one"), "4", items=[1], revision=0, who="ta-1")
        yield book


def configure(book, *items):
    lines = "".join(f"            - {{text: {text}, points: {points}}}\n" for text, points in items)
    book.configure(tiny(CONFIG[: CONFIG.index("            - {text: Quotes")] + lines), book.setup, "")


@pytest.mark.parametrize(
    ("items", "held", "total", "flagged"),
    [
        ([(SAYS, 1), (QUOTES, 1)], QUOTES, 11, False),
        ([(QUOTES, 1.5), (SAYS, 0.5)], QUOTES, 11.5, False),
        (
            [("Says why some rows are held out", 1), ("Quotes a test error", 1)],
            "Quotes a test error",
            11,
            False,
        ),
        ([(SAYS, 0.5), ("Quotes a test error", 1.5)], "Quotes a test error", 11.5, True),
        ([("New", 2), (SAYS, 0)], "New", 12, True),
        ([(SAYS, 2)], QUOTES, 11, True),
        ([(QUOTES, 1), (SAYS, 0.5), ("Is brief", 0.5)], QUOTES, 11, True),
    ],
)
def test_a_mark_follows_a_change_in_the_config_or_is_flagged(book, items, held, total, flagged):
    configure(book, *items)
    grade = book.grade("one")
    assert (book.rubric.get(1).text, grade.total, grade.needs_mark("4")) == (held, total, flagged)
    assert {item.text for item in book.rubric.items()} == {held, *dict(items)}
    assert book.marks.set("one", "4", items=[1], revision=1, who="ta-2") == flagged
    assert book.grade("one").final


def test_what_people_renamed_or_removed_outlasts_other_changes_to_the_config(book):
    book.rubric.rename(1, "Gives a number", who="ta-1")
    book.rubric.remove(2, who="ta-1")
    configure(book, (QUOTES, 1.5), (SAYS, 0.5))
    assert [(item.id, item.text, item.points) for item in book.rubric.items()] == [(1, "Gives a number", 1.5)]
    assert book.grade("one").final


@pytest.mark.parametrize("points", [2.5, -3, float("nan"), float("inf")])
def test_an_item_is_worth_no_more_than_its_task(book, points):
    with pytest.raises(AutograderError, match="-2 to 2 points"):
        book.rubric.add("4", "Another", points, who="ta-1")
    with pytest.raises(AutograderError, match="-2 to 2 points"):
        book.rubric.set_points(1, points, who="ta-1")
