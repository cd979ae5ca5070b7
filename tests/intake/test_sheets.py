import csv
import io
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.intake.sheets import csv_bytes, parse_number
from autograder.intake.text import decode
from autograder.intake.times import parse_time
from autograder.integrations.lms import read_roster, read_times
from autograder.model.errors import AutograderError

ROSTER = "Name,Student ID,Email\nStudent Öne,007,one@example.org\nStudent Two,8,two@example.org\n"
NEW_YORK = ZoneInfo("America/New_York")


@pytest.mark.parametrize(
    "data",
    [
        ROSTER.encode(),
        ROSTER.replace("\n", "\r\n").encode("utf-8-sig"),
        ROSTER.replace(",", ";").encode("cp1252"),
        ROSTER.replace(",", "\t").encode("utf-16"),
        ("Class list,,\n\n" + ROSTER.replace("\n", "\n,,\n")).encode(),
        ROSTER.replace("Name,Student ID,Email", " NAME ,student_id,E-mail").encode(),
        f"```csv\n{ROSTER}---,---,---\n```\n".encode(),
        ROSTER.replace("Name", "First name,Last name")
        .replace("Student Ö", "Student,Ö")
        .replace("t T", "t,T")
        .encode(),
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "roster.csv").write_bytes(data)
    people = [(person.key, person.name, person.email) for person in read_roster(tmp_path / "roster.csv")]
    assert people == [("007", "Student Öne", "one@example.org"), ("8", "Student Two", "two@example.org")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Zoë", "É", "Šárka Žák", "O\u2019Öne", "Þór Ægir", "ÉÈÀ ÇÖÜ ßñ"])
def test_the_shortest_roster_keeps_its_accents(tmp_path, name, encoding):
    (tmp_path / "roster.csv").write_bytes(f"name\r\n{name}".encode(encoding))
    assert [person.name for person in read_roster(tmp_path / "roster.csv")] == [name]


@given(st.lists(st.text("aéÖÃ©Иванİş王伟शर्मा", min_size=1, max_size=8), min_size=1, max_size=3))
def test_unicode_is_never_taken_for_a_code_page(names):
    text = "\n".join(["name", *names])
    assert decode(text.encode(), "cp1252") == decode(text.encode("utf-16"), "cp1252") == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "needs a header row"),
        ("name,id\n", "lists no students"),
        ("name,id\nStudent One,1\nStudent Two,1\n", "line 3: 1 is someone else on line 2"),
        ("name,id\nOne, Student,1\n", "line 2 has more cells"),
        ("name,id\nStudent One,1.23E+11\n", "rounded the id"),
        ('name,id\n"Student One,1\nStudent Two,2\n', "quotation mark"),
        ("PK\x03\x04", "is damaged"),
    ],
)
def test_a_faulty_roster_names_the_cause(tmp_path, text, message):
    (tmp_path / "roster.csv").write_text(text)
    with pytest.raises(AutograderError, match=message):
        read_roster(tmp_path / "roster.csv")


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-13T23:59:00-05:00",
        "2027-03-14T04:59Z",
        "2027-03-14 04:59:00 UTC",
        "2027-03-13 23:59",
        "2027-03-13 23:59 UTC-5",
        "2027-03-13 11:59 PM EST",
        "13.03.2027 23:59",
        "3/13/2027 11:59 pm",
        "Saturday, 13 March 2027, 11:59 PM",
    ],
)
def test_spellings_of_one_moment(text):
    assert parse_time(text, NEW_YORK) == datetime(2027, 3, 14, 4, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "zone", "message"),
    [
        ("2027-03-01 23:59", None, "--timezone"),
        ("01/03/2027 23:59", NEW_YORK, "day could come first"),
        ("2027-03-01", NEW_YORK, "time of day"),
        ("March 1 23:59", NEW_YORK, "a year"),
        ("2027-03-01 23:59 PST", NEW_YORK, "is in PST"),
        ("soon", NEW_YORK, "not a date"),
    ],
)
def test_an_ambiguous_time_is_refused(text, zone, message):
    with pytest.raises(AutograderError, match=message):
        parse_time(text, zone)


def test_one_date_settles_the_order_of_a_column(tmp_path):
    (tmp_path / "times.csv").write_text(
        "student;submitted at\none;01/03/2027 10:00\ntwo;28/02/2027 10:00\nthree;-\n"
    )
    assert [moment.month for _, moment in read_times(tmp_path / "times.csv", UTC)] == [3, 2]


@given(st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)), st.integers(-48, 56))
def test_an_iso_time_is_read_exactly(moment, quarters):
    moment = moment.replace(tzinfo=timezone(timedelta(minutes=15 * quarters)))
    assert parse_time(moment.isoformat()) == moment


@given(st.text("0123456789-/.:+ TZapmUC", max_size=30))
def test_any_text_is_a_moment_or_a_clear_error(text):
    with suppress(AutograderError):
        assert parse_time(text, UTC).utcoffset() is not None


@given(st.lists(st.text("=+-@\t\r\n ,'\"a1(", max_size=6), min_size=2, max_size=4))
def test_no_cell_becomes_a_formula(cells):
    (written,) = csv.reader(io.StringIO(csv_bytes([cells]).decode(), newline=""))
    for cell, original in zip(written, cells, strict=True):
        assert cell in (original, f"'{original}")
        assert (
            not cell.strip().startswith(tuple("=+-@"))
            or cell.strip() == "-"
            or parse_number(cell) is not None
        )


def test_canvas_test_student_is_nobody(tmp_path):
    rows = ['"One, Student",101,501,one,A', '"Student, Test",102,,5f3a,A', '"Student, Test",103,503,three,A']
    (path := tmp_path / "canvas.csv").write_text(
        "\n".join(["Student,ID,SIS User ID,SIS Login ID,Section", *rows])
    )
    assert [person.key for person in read_roster(path)] == ["501", "503"]
