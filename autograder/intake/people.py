"""Sheets with a row for each person: a roster, submission times, or an LMS's own export."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from pathlib import Path

from autograder.intake.identity import Identity, Kind
from autograder.intake.platform import Platform
from autograder.intake.sheets import Sheet, SheetRow, heading, read_sheet
from autograder.intake.times import day_comes_first, parse_time
from autograder.model.errors import AutograderError

_NAME = ("name", "full name", "student name", "sortable name")
_FIRST = ("first name", "given name", "forename", "first")
_LAST = ("last name", "surname", "family name", "last")
_EMAIL = ("email", "email address", "mail", "student email")
_IDS: dict[Kind, tuple[str, ...]] = {
    "sid": ("sis user id", "student id", "sid", "student number", "id number", "sis id"),
    "login": ("sis login id", "login", "login id", "username", "netid"),
    "canvas": ("canvas id", "canvas user id"),
    "moodle": ("identifier", "moodle id", "participant id", "participant"),
}
_PLAIN_ID = ("id", "user id")
_GROUP = ("group", "group name", "team", "team name")
_NO_GROUP = {"", "none", "na", "no", "nogroup", "noteam", "solo", "alone", "individual", "tba", "tbd"}
_SECTION = ("section", "sections", "section name")
_TIME = (
    *("submitted at", "submitted", "submission time", "submission date", "last modified (submission)"),
    *("submitted on", "time", "timestamp", "created at", "date time", "date"),
)
_FORMULA_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
_PERSON = {
    heading(n) for names in (_NAME, _LAST, _EMAIL, _PLAIN_ID, ["student"], *_IDS.values()) for n in names
}


def people_in(sheet: Sheet, own_id: Kind | None = None) -> Iterator[tuple[SheetRow, Identity]]:
    """`own_id` is what a plain `id` column holds, in a sheet that an LMS exported."""
    ids = {kind: sheet.column(*names) for kind, names in _IDS.items()}
    plain: Kind = own_id or ("sid" if ids["sid"] is None else "canvas")
    if ids[plain] is None:
        ids[plain] = sheet.column(*_PLAIN_ID)
    name, first, last, email, student = (
        sheet.column(*n) for n in (_NAME, _FIRST, _LAST, _EMAIL, ["student"])
    )
    group, section = sheet.column(*_GROUP), sheet.column(*_SECTION)
    named = name is not None or last is not None
    for row in sheet.rows:
        held = {
            kind: re.sub(r"^(\d+)\.0$", r"\1", row[column]) for kind, column in ids.items() if row[column]
        }
        if "moodle" in held:
            held["moodle"] = re.sub(r"^\D+(?=\d+$)", "", held["moodle"])
        if row[student] and not own_id and (named or not held):
            held.setdefault("sid", row[student])
        shown = row[name] or f"{row[first]} {row[last]}".strip() or ("" if named else row[student])
        if any(re.fullmatch(r"\d[.,]\d+E\+\d+", value, re.IGNORECASE) for value in held.values()):
            raise AutograderError(
                f"{sheet.at(row)}: a spreadsheet has rounded the id. Format its column as text."
            )
        if broken := [
            value
            for value in (*held.values(), shown, row[email], row[group])
            if _FORMULA_ERROR.fullmatch(value)
        ]:
            raise AutograderError(f"{sheet.at(row)}: a formula gave {broken[0]}.")
        key = (
            held.get("sid")
            or held.get("login")
            or held.get("canvas")
            or row[email]
            or shown
            or held.get("moodle")
        )
        if key and heading(key) and (held or not own_id):  # A row of dashes is nobody.
            within = None if group is None else _group_name(row[group])
            yield row, Identity(key, " ".join(shown.split()), row[email], held, within, row[section])


def _group_name(cell: str) -> str:
    """Otherwise all who have a dash or `none` there would be one group."""
    return "" if heading(cell) in _NO_GROUP else " ".join(cell.split())


def _people(sheet: Sheet, platforms: Sequence[Platform]) -> list[tuple[SheetRow, Identity]]:
    for platform in platforms:
        if (found := platform.people(sheet)) is not None:
            return found
    return list(people_in(sheet))


def read_roster(path: Path, platforms: Sequence[Platform]) -> list[Identity]:
    sheet = read_sheet(path, lambda headings: len(headings & _PERSON), "a name, id or email column")
    seen: dict[object, tuple[SheetRow, Identity]] = {}
    for row, person in _people(sheet, platforms):
        earlier, same = seen.setdefault(person.key if person.ids else (person.key, row.line), (row, person))
        if replace(same, section="") != replace(person, section=""):
            differs = "is in another group" if same.aliases == person.aliases else "is someone else"
            raise AutograderError(f"{sheet.at(row)}: {person.key} {differs} on line {earlier.line}.")
    if not seen:
        raise AutograderError(f"{path.name} lists no students.")
    return [person for _, person in seen.values()]


def read_times(
    path: Path, zone: tzinfo | None, platforms: Sequence[Platform]
) -> list[tuple[Identity, datetime]]:
    def is_header(headings: set[str]) -> bool:
        return bool(headings & _PERSON and headings & set(map(heading, _TIME)))

    sheet = read_sheet(path, is_header, "a student, id or email column and a `submitted at` column")
    columns = [sheet.column(*_TIME)]
    if columns[0] == sheet.column("time") and sheet.column("date") is not None:
        columns.insert(0, sheet.column("date"))
    written = [
        (row, person, " ".join(row[c] for c in columns).strip(" -"))
        for row, person in _people(sheet, platforms)
    ]
    day_first = day_comes_first(text for _, _, text in written)
    times = []
    for row, person, text in written:
        try:
            times += [(person, parse_time(text, zone, day_first))] if text else []
        except AutograderError as error:
            raise AutograderError(f"{sheet.at(row)}: {error}") from error
    if not times:
        raise AutograderError(f"{path.name} gives no student a time.")
    return times
