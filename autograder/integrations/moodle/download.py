"""Moodle's download: a folder, or files, named `NAME_NUMBER_assignsubmission_file` for each submission.

The name and the number are a participant's or a team's, and nothing in the download says which.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from autograder.gradebook.folders import free_folder
from autograder.intake.identity import Identity
from autograder.intake.platform import Delivery, Platform
from autograder.intake.sheets import Sheet, SheetRow
from autograder.intake.tree import Entry
from autograder.integrations.lms_sheet import FeedbackFile
from autograder.integrations.moodle.sheet import moodle_people
from autograder.report.outputs import FEEDBACK

# Those who are in no team hand in as one default team, which has no number.
_NAME = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)(?=_|$)", re.IGNORECASE
)


class Moodle(Platform):
    def recognises(self, parts: Sequence[str]) -> bool:
        return bool(_NAME.match(parts[0]))

    def deliveries(self, entries: Sequence[Entry]) -> Iterator[Delivery]:
        found = [(person, _named(entry)) for entry in entries if (person := moodle_person(entry.parts[0]))]
        # Blind marking gives everyone the same name, in the site's language.
        blind = len({person.name for person, _ in found}) == 1 and len({p.key for p, _ in found}) > 2
        return (Delivery(replace(person, name="") if blind else person, [entry]) for person, entry in found)

    def people(self, sheet: Sheet) -> list[tuple[SheetRow, Identity]] | None:
        return moodle_people(sheet)


def _named(entry: Entry) -> Entry:
    """In a download without folders, the student's name for a file follows Moodle's own."""
    prefix = None if entry.parts[1:] else _NAME.match(entry.name)
    return replace(entry, uploaded_as=entry.name[prefix.end() :].lstrip("_")) if prefix else entry


def moodle_person(name: str) -> Identity | None:
    if not (found := _NAME.match(name)):
        return None
    pieces = found["name"].split("_")
    email = next((piece for piece in pieces if "@" in piece), "")
    shown = " ".join(piece for piece in pieces if piece != email)
    blind = shown.casefold() == "participant"
    key = f"{shown}_{found['id']}" if found["id"] else shown
    return Identity(key, "" if blind else shown, email, {"moodle": found["id"] or "0"})


def feedback_file(name: str, number: str, page: bytes) -> FeedbackFile:
    """Moodle finds the number after the first underscore, and skips what looks like a hidden file."""
    name = free_folder((name or "Participant").replace("_", " ").lstrip("~."), lambda _: False)
    remark = "Moodle takes no feedback file for those who are in no team" if number == "0" else ""
    return FeedbackFile(f"{name.replace('_', ' ')}_{number}_assignsubmission_file_{FEEDBACK}", page, remark)
