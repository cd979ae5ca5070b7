"""Picks the files that go with a student's notebook, from all that they handed in."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.course.config import Assignment
from autograder.intake.names import DRAFT, Copy, is_portable, original
from autograder.intake.tree import CHECKPOINTS, Entry
from autograder.model.notebook import Unreadable

MISSING = "Missing:"
"""How the note begins that names the required files that were not handed in."""
MAX_FILES = 500
_MOST_COPIES = 10


@dataclass(frozen=True)
class FileRules:
    """Which files a way of grading takes beside the notebook. Paths are from the notebook's folder."""

    required: Mapping[str, bytes] = field(default_factory=dict)
    """The files to hand in, as they were released. Each is found in any folder, and as a renamed copy."""
    takes: Callable[[str], bool] = lambda path: False
    """Whether another file comes along."""

    def missing(self, files: Mapping[str, bytes]) -> list[str]:
        return [path for path in self.required if path not in files]

    def is_worked(self, path: str, content: bytes) -> bool:
        """Whether a required file holds more than was released. An editor may change the white space."""
        return _words(content) not in ([], _words(self.required[path]))

    def hold_work(self, files: Mapping[str, bytes]) -> bool:
        return any(self.is_worked(path, files[path]) for path in self.required if path in files)


NOTEBOOK_ALONE = FileRules()


def with_modules(assignment: Assignment, required: Mapping[str, bytes]) -> FileRules:
    """The rules of a course's assignment: any Python file comes along, except those of the handout."""
    released = {PurePosixPath(name).as_posix() for name in assignment.release}
    return FileRules(
        required, lambda path: path.endswith(".py") and path not in released and not path.startswith("tests/")
    )


def _words(content: bytes) -> list[bytes]:
    return content.removeprefix(b"\xef\xbb\xbf").split()


@dataclass
class OtherFiles:
    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def other_files(entries: Sequence[Entry], notebook: Entry, rules: FileRules, limit_mb: int) -> OtherFiles:
    """With the notebook, they stay within `limit_mb`. A notebook that is itself required is among them."""
    found, room, used = OtherFiles(), (limit_mb << 20) - notebook.size, set[tuple[str, ...]]()
    for path, copies in _copies_by_path(entries, notebook, notebook.read(limit_mb), rules).items():
        if len(found.files) == MAX_FILES:
            found.notes.append(f"Only {MAX_FILES} files were taken beside the notebook.")
            break
        best = None
        for entry in (entry for entry in copies if entry.parts not in used):
            try:
                if entry is not notebook and entry.size > room:
                    raise Unreadable(f"With it, the files are larger than the limit of {limit_mb} MB.")
                content = entry.read(limit_mb)
            except Unreadable as error:
                found.notes.append(f"Left out {entry.path}. {error}")
                continue
            will_do = path not in rules.required or rules.is_worked(path, content)
            if will_do or not best:
                best, found.files[path] = entry, content
            if will_do:
                break
        if best:
            used.add(best.parts)
            room -= 0 if best is notebook else best.size
            if rivals := [one.path for one in copies if one is not best and CHECKPOINTS not in one.parts]:
                found.notes.append(f"Took {best.path} as {path}, and not {', '.join(rivals[:3])}.")
            elif best.own_name != PurePosixPath(path).name and best is not notebook:
                found.notes.append(f"Took {best.path} as {path}.")
    if missing := rules.missing(found.files):
        found.notes.insert(0, f"{MISSING} {', '.join(missing)}. Work that is not handed in earns no points.")
    return found


def _copies_by_path(
    entries: Sequence[Entry], notebook: Entry, content: bytes, rules: FileRules
) -> dict[str, list[Entry]]:
    """The required files come first, and each file's likeliest copy comes first."""
    folder = tuple(part for part in notebook.parts[:-1] if part != CHECKPOINTS)
    ranked: dict[str, list[tuple[tuple[int, ...], Entry]]] = {path: [] for path in rules.required}
    for entry in entries:
        is_beside = entry.parts[: len(folder)] == folder and len(entry.parts) > len(folder)
        folders = entry.parts[len(folder) : -1] if is_beside else entry.parts[:-1]
        matches = [required] if (required := required_as(entry, rules)) else []
        # A file that was uploaded singly goes with the notebook, even one that came in a zip.
        if (is_beside or not folders) and CHECKPOINTS not in folders and not _holds(entry, notebook):
            name, number = _module_name(entry.own_name, content)
            path = "/".join([*folders, name])
            # In another folder, a namesake of a required file may be a module of its own.
            if (
                (not required or (folders and path != required.name))
                and is_portable(path)
                and rules.takes(path)
            ):
                matches.append(Copy(path, number))
        for path, number in matches:
            merits = (
                entry is notebook,
                CHECKPOINTS not in entry.parts,
                not any(map(DRAFT.search, set(folders) - set(path.split("/")))),
                entry.upload_order,
                # The one that the notebook imported on the student's machine.
                is_beside and path == "/".join([*folders, entry.own_name]),
                is_beside,
                -len(folders),
                number,
            )
            ranked.setdefault(path, []).append((merits, entry))
    return {
        path: [entry for _, entry in sorted(copies, key=lambda pair: pair[0], reverse=True)[:_MOST_COPIES]]
        for path, copies in ranked.items()
    }


def _module_name(name: str, notebook: bytes) -> Copy:
    """`utils-1.py` cannot be imported, so it is a copy of `utils.py`, unless the notebook runs it by name."""
    copy = original(name)
    return copy if copy.name.endswith(".py") and name.encode() not in notebook else Copy(name, 0)


def _holds(entry: Entry, notebook: Entry) -> bool:
    """Whether it is the notebook, or the zip around it."""
    return notebook.parts[: len(entry.parts)] == entry.parts


def required_as(entry: Entry, rules: FileRules) -> Copy | None:
    """The required file that this is a copy of, if any. Folders tell namesakes apart."""
    for name, number in (Copy(entry.own_name, 0), original(entry.own_name)):
        namesakes = [path for path in rules.required if _key(PurePosixPath(path).name) == _key(name)]
        if len(namesakes) > 1:
            place = _key("/".join(["", *entry.parts[:-1], name]))
            ending = [path for path in namesakes if place.endswith(_key(f"/{path}"))]
            namesakes = sorted(ending, key=len)[-1:]
        if namesakes:
            return Copy(namesakes[0], number)
    return None


def _key(name: str) -> str:
    """An LMS may put underscores for the spaces in a name."""
    return re.sub(r"[ +]", "_", name.casefold())
