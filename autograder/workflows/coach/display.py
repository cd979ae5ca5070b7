"""The notes on the screen. Each is a plain output, which is changed or emptied through its display id."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from autograder.model.notebook import COACH_OUTPUT
from autograder.report.coach import Bundle, Note, note_bundle
from autograder.workflows.coach.notes import NotedFinding


@dataclass
class _Shown:
    display_id: str
    under: str
    note: Note


class NoteDisplay:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._shown: dict[Hashable, _Shown] = {}

    def publish(self, bundle: Bundle, display_id: str | None = None, update: bool = False) -> None:
        transient = {"display_id": display_id} if display_id else None
        self._shell.display_pub.publish(bundle, {COACH_OUTPUT: True}, transient=transient, update=update)

    def say(self, note: Note) -> None:
        self.publish(note_bundle(note))

    def show(self, findings: dict[Hashable, NotedFinding], cell: str, cells: Collection[str]) -> None:
        """`cell` has just run. A note stays where it is, unless that cell has a new part in it."""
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

    def _clear(self, key: Hashable) -> None:
        self.publish({"text/html": "", "text/plain": ""}, self._shown.pop(key).display_id, update=True)
