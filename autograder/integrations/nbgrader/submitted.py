"""nbgrader's `submitted` folder: STUDENT/ASSIGNMENT/, with the time of handing in in `timestamp.txt`."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from autograder.intake.identity import Identity
from autograder.intake.platform import Delivery, Platform
from autograder.intake.text import decode
from autograder.intake.times import parse_time, time_zone
from autograder.intake.tree import Entry
from autograder.model.errors import AutograderError

TIMESTAMP = "timestamp.txt"


class SubmittedFolder(Platform):
    def __init__(self, assignment: str, others: Collection[str]) -> None:
        """`others` are the names of the course's other assignments."""
        self._assignment, self._others = assignment.casefold(), {name.casefold() for name in others}

    def recognises(self, parts: Sequence[str]) -> bool:
        return len(parts) > 2 and parts[1].casefold() == self._assignment

    def deliveries(self, entries: Sequence[Entry]) -> Iterator[Delivery]:
        folders: dict[str, list[Entry]] = {}
        for entry in entries:
            if self.recognises(entry.parts):
                folders.setdefault(entry.parts[0], []).append(entry)
        for student, own in folders.items():
            stamp = next((entry for entry in own if entry.parts[2:] == (TIMESTAMP,)), None)
            files = [entry for entry in own if entry is not stamp] or own
            yield Delivery(Identity(student, ids={"file": student}), files, _time(stamp) if stamp else None)

    def passed_over(self, entries: Sequence[Entry]) -> list[Entry]:
        students = {entry.parts[0] for entry in entries if self.recognises(entry.parts)}
        stamped = (
            {entry.parts[:2] for entry in entries if entry.parts[2:] == (TIMESTAMP,)} if students else ()
        )
        return [
            entry
            for entry in entries
            if entry.parts[0] in students
            or entry.parts[:2] in stamped
            or (len(entry.parts) > 2 and entry.parts[1].casefold() in self._others)
        ]


def _time(stamp: Entry) -> datetime | None:
    with suppress(AutograderError):
        return read_timestamp(stamp.read(1))
    return None


def read_timestamp(content: bytes) -> datetime | None:
    """With no zone it is in UTC. One that cannot be read is unknown, and a deadline then awaits a person."""
    with suppress(AutograderError):
        text = (decode(content, "cp1252") or "").strip()[:200]
        moment, _, zone = text.rpartition(" ")
        if zone[:1].isalpha():
            with suppress(AutograderError):
                return parse_time(moment, time_zone(zone))
        return parse_time(text, UTC)
    return None
