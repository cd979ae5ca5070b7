import csv

import openpyxl
import pytest

from autograder.model.errors import AutograderError
from autograder.workflows.marks_sheet import marks_workbook
from tests.support.classroom import cli, hand_in, new_book, read_rows, scored


@pytest.fixture
def book(tmp_path):
    with new_book(tmp_path) as book:
        hand_in(book, "007", scored('=HYPERLINK("x")'))
        hand_in(book, "two", scored("Two lines,\nwith R² in them."))
        yield book


def exported(book, name="marks.csv"):
    cli("marks", "export", book.folder, book.folder.parent / name)
    return read_rows(book.folder.parent / name)


def read_in(book, rows, name="marks.csv", who="ta-1", delimiter=",", encoding="utf-8"):
    with (book.folder.parent / name).open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return cli("marks", "import", book.folder, book.folder.parent / name, "--who", who)


def totals(book):
    return [grade.total for grade in book.grades()]


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
def test_marks_come_back_as_a_spreadsheet_saves_them(book, delimiter, encoding):
    first, second = exported(book)
    assert first["answer"] == '\'=HYPERLINK("x")'
    rows = [second | {"score": "0"}, first | {"student": "7", "score": "1,5", "comment": "Très bien; R²"}]
    assert "Saved 2 marks" in read_in(book, rows, delimiter=delimiter, encoding=encoding)
    assert totals(book) == [11.5, 10] and not book.grade("two").blockers
    assert book.grade("007").comments == {"4": "Très bien; R²"}


def test_an_empty_score_is_not_a_zero_and_erases_nothing(book):
    book.marks.set("two", "4", adjustment=2, revision=0, who="ta-2")
    first, second = exported(book)
    read_in(book, [first | {"comment": "Later."}, second | {"score": ""}])
    assert book.grade("007").blockers == ["task 4 awaits a mark"] and totals(book) == [10, 12]


@pytest.mark.parametrize(
    ("score", "message"), [("3", "takes 0 to 2"), ("good", "not a number"), ("1-Feb", "not a number")]
)
def test_one_faulty_row_saves_nothing(book, score, message):
    first, second = exported(book)
    with pytest.raises(AutograderError, match=f"line 3: .*{message}"):
        read_in(book, [first | {"score": "1"}, second | {"score": score}])
    assert totals(book) == [10, 10]


def test_two_sheets_merge_but_do_not_overwrite_each_other(book):
    first, second = exported(book)
    read_in(book, [first | {"score": "1"}, second], "a.csv")
    read_in(book, [first, second | {"score": "2"}], "b.csv")
    with pytest.raises(AutograderError, match="ta-1 marked task 4 for 007 in the meantime"):
        read_in(book, [first | {"score": "0"}], "b.csv")
    read_in(book, [first | {"score": "1.5"}, second], "a.csv")
    assert totals(book) == [11.5, 12]


def test_an_untouched_row_of_an_old_sheet_changes_nothing(book):
    book.marks.set("two", "4", adjustment=1, comment="- a list", revision=0, who="ta-1")
    rows = exported(book)
    book.marks.set("two", "4", adjustment=2, revision=1, who="ta-2")
    assert "Saved 0 marks" in read_in(book, rows)
    assert totals(book) == [10, 12]


def test_a_changed_answer_is_cleared_only_by_a_sheet_that_shows_it(book):
    rows = [row | {"score": "2"} for row in exported(book)]
    read_in(book, rows)
    hand_in(book, "two", scored("Something else."))
    assert "Saved 0 marks" in read_in(book, rows)
    again = exported(book, "again.csv")[1]
    assert again["score"] == "" and "Mark it again" in again["notes"]
    read_in(book, [again | {"score": "2"}], "again.csv")
    assert book.grade("two").blockers == []


def test_a_sheet_made_by_hand(book):
    read_in(book, [{"Student": "7", "Task": "Task 4", "Mark": "2"}])
    assert totals(book) == [12, 10]


def test_a_column_sorted_alone_is_noticed(book):
    first, second = exported(book)
    with pytest.raises(AutograderError, match="sorted alone"):
        read_in(book, [first | {"student": "two", "score": "1"}])


def test_exporting_does_not_overwrite_a_sheet(book):
    exported(book)
    with pytest.raises(AutograderError, match="may hold marks"):
        exported(book)


def test_marks_come_back_in_a_workbook(book):
    path = book.folder.parent / "marks.xlsx"
    path.write_bytes(marks_workbook(book))
    workbook = openpyxl.load_workbook(path)
    cells = workbook.active
    assert (cells["G2"].value, cells["G2"].data_type) == ('=HYPERLINK("x")', "s")
    cells["A2"], cells["C2"], cells["E2"], cells["F2"], cells["E3"] = 7, 4.0, 1.5, "Two_x000D_\nlines", "=1-1"
    workbook.save(path)
    with pytest.raises(AutograderError, match="saved.\n  marks.xlsx, line 3: a formula has no saved result"):
        cli("marks", "import", book.folder, path)
    cells["E3"] = 0
    workbook.save(path)
    assert "Saved 2 marks" in cli("marks", "import", book.folder, path)
    assert totals(book) == [11.5, 10] and book.grade("007").comments == {"4": "Two\nlines"}
