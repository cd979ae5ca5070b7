"""Finds the released cells in a student's notebook, whatever was copied, retyped, deleted or stripped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from nbformat import NotebookNode

from autograder.integrations.external.script import ScriptCell
from autograder.model.cells import Cell

CellRole = Literal["given", "locked", "test", "task", "solution", "answer"]
"""A `task` sets manual work and has no place for it. A `solution` is tested, and an `answer` is marked."""

_RESTORED = ("locked", "test", "task")
_FILLED_IN = ("solution", "answer")
_ALIKE = 0.4
_BY_NAME = 1000


@dataclass(frozen=True)
class Text:
    text: str

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", self.text))

    @cached_property
    def lines(self) -> frozenset[str]:
        return frozenset("".join(line.split()) for line in self.text.splitlines() if line.strip())

    def likeness(self, released: "Text") -> float:
        if not self.lines or not released.lines:
            return 0
        words = 2 * len(self.words & released.words) / (len(self.words) + len(released.words) or 1)
        return (words + len(self.lines & released.lines) / len(released.lines)) / 2

    def is_changed_from(self, released: "Text") -> bool:
        return "".join(self.text.split()) not in ("", "".join(released.text.split()))


@dataclass(frozen=True)
class HandoutCell:
    kind: Literal["code", "markdown"]
    released: Text
    role: CellRole = "given"
    task: str | None = None
    name: str = ""
    """What its metadata calls it."""
    runs: str | None = None
    """What is run in its place, if it is restored."""

    def restored(self) -> ScriptCell:
        return ScriptCell(
            self.kind, self.released.text, self.task, runs=self.runs, is_test=self.role == "test"
        )


class Alignment:
    def __init__(self, handout: Sequence[HandoutCell], notebook: NotebookNode) -> None:
        self._handout, self._cells = handout, notebook.cells
        self._texts = [Text(cell.source) for cell in notebook.cells]
        self._names = [str(cell.metadata.get("nbgrader", {}).get("grade_id", "")) for cell in notebook.cells]
        self._named = self._match_by_name()
        self._places = self._match_by_text() | self._named
        """The position in the notebook of each cell of the handout that was found, by its own position."""

    @property
    def is_worked(self) -> bool:
        released = {"".join(cell.released.text.split()) for cell in self._handout} | {""}
        return any("".join(text.text.split()) not in released for text in self._texts)

    def cells(self) -> list[ScriptCell]:
        """The student's cells in their order, with the locked ones as the source has them."""
        origins = {place: origin for origin, place in self._places.items()}
        placed: list[list[ScriptCell]] = []
        added: dict[int, list[ScriptCell]] = {}
        above = -1
        for place, cell in enumerate(self._cells):
            own = ScriptCell("code" if cell.cell_type == "code" else "markdown", cell.source)
            if place in origins:
                above = origins[place]
                placed.append(self._found(above, place, own))
            else:
                placed.append([self._added(above, place, own)])
                added.setdefault(above, []).extend([own] * bool(own.source.strip()))
        missing = self._missing(added)
        return [cell for at, own in enumerate([*placed, []]) for cell in (*missing.get(at, ()), *own)]

    def _match_by_name(self) -> dict[int, int]:
        """A copied cell keeps its name. The original stands in its place and reads like it."""
        copies = {
            origin: places
            for origin, cell in enumerate(self._handout)
            if cell.name and (places := [at for at, name in enumerate(self._names) if name == cell.name])
        }
        single = {origin: places[0] for origin, places in copies.items() if len(places) == 1}
        chosen = {}
        for origin, places in copies.items():
            cell, (above, below) = self._handout[origin], self._between(origin, single)
            chosen[origin] = max(
                (
                    above < at < below,
                    self._texts[at].likeness(cell.released) if cell.role in _RESTORED else 0,
                    self._cells[at].cell_type == cell.kind,
                    at,
                )
                for at in places
            )[-1]
        return chosen

    def _between(self, origin: int, places: dict[int, int]) -> tuple[int, int]:
        """The places of the found cells that stood above and below it in the handout."""
        above = next((places[at] for at in reversed(range(origin)) if at in places), -1)
        later = [place for at, place in places.items() if at > origin and place > above]
        return above, min(later, default=len(self._cells))

    def _match_by_text(self) -> dict[int, int]:
        """The pairs, in order, that are most alike in all."""
        taken, count = set(self._named.values()), len(self._cells)
        best = [[0.0] * (count + 1)]
        for origin, cell in enumerate(self._handout):
            above, row = best[-1], [0.0]
            for place, text in enumerate(self._texts):
                if origin in self._named or place in taken:
                    worth = float(_BY_NAME * (self._named.get(origin) == place))
                else:
                    worth = text.likeness(cell.released)
                row.append(max(above[place + 1], row[-1], above[place] + worth * (worth >= _ALIKE)))
            best.append(row)
        pairs, origin, place = {}, len(self._handout), count
        while origin and place:
            if best[origin][place] == best[origin][place - 1]:
                place -= 1
            elif best[origin][place] == best[origin - 1][place]:
                origin -= 1
            else:
                origin, place = origin - 1, place - 1
                pairs[origin] = place
        return pairs

    def _found(self, origin: int, place: int, own: ScriptCell) -> list[ScriptCell]:
        cell, text = self._handout[origin], self._texts[place]
        own.task = cell.task
        if cell.role in _RESTORED:
            # A cell that only reads like a locked one may hold the student's work too.
            adds_nothing = text.lines == cell.released.lines or (
                own.kind == cell.kind and text.lines < cell.released.lines
            )
            own.answer = cell.role == "task"
            return [cell.restored()] if origin in self._named or adds_nothing else [own, cell.restored()]
        if cell.name and (origin in self._named or cell.kind == "code"):
            own.kind = cell.kind
        own.answer = cell.role == "answer" and text.is_changed_from(cell.released)
        return [own]

    def _lost_after(self, above: int) -> list[HandoutCell]:
        """The cells to fill in that were not found, from this one to the next that was."""
        below = min((origin for origin in self._places if origin > above), default=len(self._handout))
        return [cell for cell in self._handout[above + 1 : below] if cell.role in _FILLED_IN]

    def _added(self, above: int, place: int, own: ScriptCell) -> ScriptCell:
        """A cell of the student's own answers what lies next to it, or else what it was copied from."""
        lost = sorted(self._lost_after(above), key=lambda cell: cell.kind != own.kind)
        previous, following = self._handout[: above + 1][-1:], self._handout[above + 1 :][:1]
        asking = [
            *lost,
            *(cell for cell in previous if cell.role in ("answer", "task")),
            *(cell for cell in following if cell.role == "answer"),
            *(c for c in self._handout if c.role == "answer" and c.name and c.name == self._names[place]),
        ]
        own.task = next((cell.task for cell in (*asking, *following)), None)
        if asking and asking[0].role != "solution":
            own.answer = self._texts[place].is_changed_from(asking[0].released)
        return own

    def _missing(self, added: dict[int, list[ScriptCell]]) -> dict[int, list[ScriptCell]]:
        """What to put back, by the place that it goes before. Set-up goes early, and a test late."""
        missing: dict[int, list[ScriptCell]] = {}
        found, follows_work = -1, False
        for origin, cell in enumerate(self._handout):
            if origin in self._places:
                found, follows_work = origin, False
                continue
            follows_work |= cell.role in ("test", *_FILLED_IN)
            above, below = self._between(origin, self._places)
            here, own = missing.setdefault(below if follows_work else above + 1, []), added.get(found, [])
            if cell.role in _RESTORED:
                here.append(cell.restored())
            elif cell.role == "answer" and own and not any(other.task == cell.task for other in own):
                # Nothing says which of the questions these cells answer, so each marker reads them.
                here.append(ScriptCell("markdown", as_markdown(own), cell.task, answer=True))
        return missing


def as_markdown(cells: Sequence[ScriptCell | Cell]) -> str:
    return "\n\n".join(fenced(cell.source) if cell.kind == "code" else cell.source for cell in cells)


def fenced(code: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall(r"`+", code)), default=0))
    return f"{fence}python\n{code}\n{fence}"
