"""Picks the notebook to grade, and the files that go with it, from all that a student handed in."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from itertools import islice

from nbformat import NotebookNode

from autograder.course.config import Assignment
from autograder.intake.layout import NOTEBOOK_NAME, OTTER_STAMP, looks_like_notebook, stem
from autograder.intake.names import DRAFT
from autograder.intake.other_files import NOTEBOOK_ALONE, FileRules, other_files, required_as
from autograder.intake.tree import CHECKPOINTS, LEAVES, Entry, open_zip, zip_entries
from autograder.model.archive import zip_bytes
from autograder.model.notebook import Unreadable, read_notebook

MAX_NOTEBOOKS = 50
MAX_MEMBERS = 10_000
MAX_NESTING = 2
UNPACKED_TIMES = 4
"""How many times the upload limit a student's zip may hold once unpacked."""

_PACKED_NOTEBOOK = "submitted-notebook.ipynb"
_COPY_NUMBER = re.compile(r"(?:-| ?\()(\d{1,2})\)?$")


class Suitability(IntEnum):
    """How well a file will do as the submission."""

    UNREADABLE = 0
    FOREIGN = 1
    UNTOUCHED = 2
    WORKED = 3


@dataclass(frozen=True)
class Choice:
    filename: str
    data: bytes = b""
    """The notebook."""
    note: str = ""
    refusal: str = ""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """What goes with it, by path from its folder."""

    def notebook(self) -> NotebookNode:
        """Raises `Unreadable`."""
        if self.refusal:
            raise Unreadable(self.refusal)
        return read_notebook(self.data)

    @cached_property
    def packed(self) -> bytes:
        """As one file, which `choose_in` reads: the notebook itself, or a zip if anything goes with it."""
        if not self.files:
            return self.data
        notebook = {} if self.data in self.files.values() else {_PACKED_NOTEBOOK: self.data}
        return zip_bytes(notebook | dict(sorted(self.files.items())))


def choose(
    entries: Sequence[Entry],
    assignment: Assignment,
    suitability: Callable[[NotebookNode], Suitability],
    rules: FileRules = NOTEBOOK_ALONE,
) -> Choice:
    limit = assignment.limits.upload_mb
    every: list[Entry] = []
    found = list(islice(_candidates(entries, limit, MAX_NESTING, every), MAX_NOTEBOOKS + 1))
    if len(found) > MAX_NOTEBOOKS:
        return Choice(entries[0].parts[0], refusal=f"It holds more than {MAX_NOTEBOOKS} notebooks.")
    if not found and len(entries) != 1:
        names = ", ".join(entry.name for entry in entries[:5])
        return Choice(
            entries[0].path if entries else "", refusal=f"No notebook was handed in: {names or 'no files'}."
        )
    best, note = (found or entries)[0], ""
    if len(found) > 1:
        ranked = sorted(
            ((_merits(entry, assignment, suitability), entry) for entry in found),
            key=lambda pair: list(pair[0].values()),
            reverse=True,
        )
        merits, best = ranked[0]
        rivals = [
            (own, entry)
            for own, entry in ranked[1:]
            if CHECKPOINTS not in entry.parts and not required_as(entry, rules)
        ]
        note = " ".join(_explain(best, merits, entry, own) for own, entry in rivals[:3])
    if CHECKPOINTS in best.parts:
        note = note or f"Took {best.path}, an automatic checkpoint, as no other notebook was handed in."
    try:
        data = best.read(limit)
    except Unreadable as error:
        return Choice(best.path, note=note, refusal=f"{best.name or best.parts[-2]}: {error}")
    if not found:
        alone = next(filter(None, (required_as(entry, rules) for entry in every)), None)
        refusal = f"No notebook was handed in with {alone.name}. Hand in both." if alone else ""
        return Choice(best.path, data, note, refusal)
    others = other_files(every, best, rules, limit)
    return Choice(best.path, data, " ".join(filter(None, [note, *others.notes[:10]])), files=others.files)


def choose_in(
    filename: str,
    data: bytes,
    assignment: Assignment,
    suitability: Callable[[NotebookNode], Suitability],
    rules: FileRules = NOTEBOOK_ALONE,
) -> Choice:
    """From one uploaded file, which may be a zip."""
    return choose([Entry((filename,), len(data), lambda: io.BytesIO(data))], assignment, suitability, rules)


def _candidates(entries: Iterable[Entry], limit: int, nesting: int, every: list[Entry]) -> Iterator[Entry]:
    """The notebooks. `every` gains each file that is met, inside zips too."""
    for entry in entries:
        every.append(entry)
        if entry.name.casefold().endswith(".zip") and nesting:
            try:
                yield from _candidates(_unpacked(entry, limit), limit, nesting - 1, every)
            except Unreadable as error:
                yield replace(entry, refusal=str(error))
        elif NOTEBOOK_NAME.search(entry.name) or entry.refusal == LEAVES or looks_like_notebook(entry):
            yield entry


def _unpacked(entry: Entry, limit: int) -> list[Entry]:
    archive = open_zip(io.BytesIO(entry.read(limit)))
    if len(archive.infolist()) > MAX_MEMBERS:
        raise Unreadable(f"It holds more than {MAX_MEMBERS:,} files.")
    members = [replace(m, upload_order=entry.upload_order) for m in zip_entries(archive, entry.parts)]
    if any(member.refusal == LEAVES for member in members):
        raise Unreadable("It holds a path that leads out of the archive.")
    if sum(member.size for member in members) > UNPACKED_TIMES * limit << 20:
        raise Unreadable(f"Unpacked, it is larger than the limit of {UNPACKED_TIMES * limit} MB.")
    return members


def _merits(
    entry: Entry, assignment: Assignment, suitability: Callable[[NotebookNode], Suitability]
) -> dict[str, float]:
    """The reasons to prefer a file, weightiest first, each with how much it applies."""
    try:
        notebook = read_notebook(entry.read(assignment.limits.upload_mb))
        quality, length = suitability(notebook), sum(len(cell.source) for cell in notebook.cells)
    except Unreadable:
        quality, length = Suitability.UNREADABLE, 0
    stamp = OTTER_STAMP.search(entry.path)
    name = stem(entry.name).casefold()
    copy = _COPY_NUMBER.search(name.replace(assignment.id.casefold(), "_"))
    return {
        "the other cannot be read as a notebook": quality > Suitability.UNREADABLE,
        "the other is not this assignment's notebook": quality > Suitability.FOREIGN,
        "the other is the untouched handout": quality > Suitability.UNTOUCHED,
        "the other is an automatic checkpoint": CHECKPOINTS not in entry.parts,
        "the other is named as a draft or a copy": not DRAFT.search("/".join([*entry.parts[1:-1], name])),
        "it was uploaded later": entry.upload_order,
        "it was exported later": int(re.sub(r"\D", "", stamp[1])) if stamp else 0,
        "it has the assignment's name": assignment.id.casefold() in name,
        "its name marks it as a later version": int(copy[1]) if copy else 0,
        "it holds more work": length,
    }


def _explain(best: Entry, merits: dict[str, float], rival: Entry, rivals: dict[str, float]) -> str:
    reason = next((reason for reason in merits if merits[reason] != rivals[reason]), "it comes first by name")
    return f"Took {best.path} and not {rival.path}, because {reason}."
