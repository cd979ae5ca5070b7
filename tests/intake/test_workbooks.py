"""A workbook gives the same result as the CSV file that it would be saved as."""

import io
import zipfile
from datetime import UTC, date, datetime, time

import openpyxl
import pytest

from autograder.intake import sheets, workbook
from autograder.integrations.lms import read_roster, read_times
from autograder.model.errors import AutograderError
from tests.support.classroom import zipped
from tests.support.workbook import save_workbook

HEADER = ["Name", "Student ID"]
ROWS = [HEADER, ["Student Öne", 501], ["Student Two", 202700000502.0]]
PEOPLE = [("501", "Student Öne"), ("202700000502", "Student Two")]


def people(path):
    return [(person.key, person.name) for person in read_roster(path)]


def with_xml(path, old, new):
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert old in files["xl/worksheets/sheet1.xml"]
    path.write_bytes(zipped({name: data.replace(old, new) for name, data in files.items()}))
    return path


@pytest.mark.parametrize(
    "worksheets",
    [
        {"Class": ROWS},
        {"Class": [["Class list"], [], *([None, *row] for row in ROWS), [], [" "]]},
        {"Notes": [["Name"], ["Ask the office"]], "Empty": [], "Class": ROWS, "Template": [HEADER]},
    ],
)
@pytest.mark.parametrize("name", ["roster.xlsx", "roster.csv"])
def test_the_table_is_found_and_numbers_are_ids(tmp_path, worksheets, name):
    assert people(save_workbook(tmp_path / name, **worksheets)) == PEOPLE


def test_of_two_class_lists_neither_is_guessed(tmp_path):
    path = save_workbook(tmp_path / "roster.xlsx", Dropped=[HEADER, ["Student Three", 503]], Class=ROWS)
    with pytest.raises(AutograderError, match="several worksheets.*Dropped, Class"):
        people(path)
    book = openpyxl.load_workbook(path)
    book.active, book["Dropped"].sheet_state = 1, "hidden"
    book.save(path)
    assert people(path) == PEOPLE


def test_an_id_keeps_the_zeros_that_it_shows(tmp_path):
    assert people(save_workbook(tmp_path / "a.xlsx", Class=[HEADER, ["One", (7, "000")]])) == [("007", "One")]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ((7.25, "0"), "7.25"),
        ((12, "0.00"), "12.00"),
        ((0.5, "0%"), "50%"),
        (0.1 + 0.2, "0.3"),
        (True, "TRUE"),
    ],
)
def test_a_number_loses_no_digit(tmp_path, cell, text):
    data = save_workbook(tmp_path / "a.xlsx", Marks=[[cell]]).read_bytes()
    assert workbook.read_workbook(data, "a.xlsx", 1) == {"Marks": [(1, [text])]}


@pytest.mark.parametrize(
    ("cell", "message"),
    [(12345678901234567, "rounded the id"), ("#N/A", "gave #N/A"), ("=500+1", "line 2: .*no saved result")],
)
def test_an_id_that_is_lost_is_named(tmp_path, cell, message):
    with pytest.raises(AutograderError, match=message):
        people(save_workbook(tmp_path / "a.xlsx", Class=[HEADER, ["One", cell]]))


def test_a_formula_gives_its_saved_result_and_an_unused_one_needs_none(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", Class=[[*HEADER, "Mean"], ["One", "=500+1", "=1/2"]])
    assert people(with_xml(path, b"500+1</f><v />", b"500+1</f><v>501</v>")) == [("501", "One")]


def test_a_wrong_statement_of_its_size_hides_no_row(tmp_path):
    assert people(with_xml(save_workbook(tmp_path / "a.xlsx", Class=ROWS), b"A1:B3", b"A1:A1")) == PEOPLE


@pytest.mark.parametrize(
    ("header", "cells", "hour"),
    [
        (["submitted at"], [(datetime(2027, 3, 1, 9, 59, 59, 999000), "dd/mm/yy hh:mm")], 10),
        (["submitted at"], [datetime(2027, 3, 1)], 0),
        (["date", "time"], [date(2027, 3, 1), time(10)], 10),
    ],
)
def test_a_date_cell_is_never_ambiguous(tmp_path, header, cells, hour):
    path = save_workbook(tmp_path / "a.xlsx", Times=[["student", *header], [7, *cells]])
    assert [moment for _, moment in read_times(path, UTC)] == [datetime(2027, 3, 1, hour, tzinfo=UTC)]


def test_a_date_alone_is_not_midnight(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", Times=[["student", "submitted at"], [7, date(2027, 3, 1)]])
    with pytest.raises(AutograderError, match="line 2.*time of day"):
        read_times(path, UTC)


def test_the_size_is_limited_once_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_MB", 1)
    path = save_workbook(tmp_path / "a.xlsx", Class=ROWS)
    with pytest.raises(AutograderError, match="Unpacked.*1 MB"):
        people(with_xml(path, b"<sheetData>", b"<sheetData>" + b" " * (1 << 20)))


def test_a_few_far_cells_are_limited_too(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", Class=[HEADER, *[{"A": "One", "XFD": 1}] * 150])
    with pytest.raises(AutograderError, match="more cells than the limit"):
        people(path)


@pytest.mark.parametrize("data", [zipped({"content.xml": "<a/>"}), b"\xd0\xcf\x11\xe0 an .xls file"])
def test_another_kind_of_workbook_is_named(tmp_path, data):
    (tmp_path / "a.xlsx").write_bytes(data)
    with pytest.raises(AutograderError, match="Save it as .xlsx or as CSV"):
        people(tmp_path / "a.xlsx")


def test_written_text_is_no_formula():
    cell = openpyxl.load_workbook(io.BytesIO(workbook.workbook_bytes([["=1+1\x07"]]))).active["A1"]
    assert (cell.value, cell.data_type) == ("=1+1 ", "s")
