"""The notes on the screen. Each is a plain output, which is changed or emptied through its display id."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from autograder.model.notebook import COACH_OUTPUT
from autograder.report.coach import Bundle, Note, note_bundle
from autograder.workflows.coach.notes import NotedFinding

_EMPTY = {"text/html": "", "text/plain": ""}


@dataclass
class _Shown:
    display_id: str
    under: str
    note: Note


class NoteDisplay:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._shown: dict[Hashable, _Shown] = {}
        self._reserved: tuple[str, str] | None = None
        """The display id and the cell of an empty output."""

    def publish(self, bundle: Bundle, display_id: str | None = None, update: bool = False) -> None:
        transient = {"display_id": display_id} if display_id else None
        self._shell.display_pub.publish(bundle, {COACH_OUTPUT: True}, transient=transient, update=update)

    def say(self, note: Note) -> None:
        self.publish(note_bundle(note))

    def show(self, findings: dict[Hashable, NotedFinding], cell: str, cells: Collection[str]) -> None:
        """`cell` has just run. A note stays where it is, unless that cell has a new part in it."""
        if self._reserved and (self._reserved[1] == cell or self._reserved[1] not in cells):
            self._reserved = None  # The output went with the cell's last run.
        for key in self._shown.keys() - findings.keys():
            self._clear(key)
        for key, noted in findings.items():
            shown = self._shown.get(key)
            if shown and shown.under != cell and shown.under in cells:
                if (note := noted.note(shown.under)) == shown.note:
                    continue
                if all(run.cell != cell for run in noted.runs.values()):
                    shown.note = note
                    self.publish(note_bundle(note), shown.display_id, update=True)
                    continue
            if shown:
                self._clear(key)
            self._shown[key] = shown = _Shown(uuid4().hex, cell, noted.note(cell))
            self.publish(note_bundle(shown.note), shown.display_id)

    def reserve(self, cell: str) -> None:
        """Once a cell has ended, only an output that it made can be relied on to show a note."""
        if self._reserved is None:
            self._reserved = uuid4().hex, cell
            self.publish(_EMPTY, self._reserved[0])

    def release(self) -> None:
        self._reserved = None

    def show_late(self, findings: dict[Hashable, NotedFinding]) -> None:
        """Fills the reserved output with a finding that came between cells."""
        if self._reserved and (key := next((key for key in findings if key not in self._shown), None)):
            (display_id, cell), self._reserved = self._reserved, None
            self._shown[key] = shown = _Shown(display_id, cell, findings[key].note(cell))
            self.publish(note_bundle(shown.note), display_id, update=True)

    def _clear(self, key: Hashable) -> None:
        self.publish(_EMPTY, self._shown.pop(key).display_id, update=True)
