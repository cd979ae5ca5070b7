"""Moodle's download: a folder, or files, named `NAME_NUMBER_assignsubmission_file` for each submission."""

import re
from collections.abc import Iterator, Sequence

from autograder.gradebook.folders import free_folder
from autograder.intake.identity import Identity
from autograder.intake.platform import Delivery, Platform
from autograder.intake.tree import Entry

_NAME = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)(?=_|$)", re.IGNORECASE)


class Moodle(Platform):
    def recognises(self, parts: Sequence[str]) -> bool:
        return bool(_NAME.match(parts[0]))

    def deliveries(self, entries: Sequence[Entry]) -> Iterator[Delivery]:
        return (Delivery(person, [entry]) for entry in entries if (person := moodle_person(entry.parts[0])))


def moodle_person(name: str) -> Identity | None:
    if not (found := _NAME.match(name)):
        return None
    pieces = found["name"].split("_")
    email = next((piece for piece in pieces if "@" in piece), "")
    shown = " ".join(piece for piece in pieces if piece != email)
    blind = shown.casefold() == "participant"
    return Identity(f"{shown}_{found['id']}", "" if blind else shown, email, {"moodle": found["id"]})


def feedback_name(name: str, number: str, filename: str) -> str:
    """Moodle finds the number after the first underscore, and skips what looks like a hidden file."""
    name = free_folder((name or "Participant").replace("_", " ").lstrip("~."), lambda _: False)
    return f"{name.replace('_', ' ')}_{number}_assignsubmission_file_{filename}"
