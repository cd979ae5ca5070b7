"""Works out whose files are whose, from how a download or a folder is laid out."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from autograder.intake.identity import Identity
from autograder.intake.platform import Delivery, Platform
from autograder.intake.tree import (
    CHECKPOINTS,
    LEAVES,
    Entry,
    file_entry,
    folder_entries,
    open_zip,
    zip_entries,
)
from autograder.model.errors import AutograderError
from autograder.model.notebook import Unreadable

NOTEBOOK_NAME = re.compile(r"\.ipynb(\.(txt|json|ipynb))*$", re.IGNORECASE)
OTTER_STAMP = re.compile(r"_(\d{4}_\d\d_\d\dT\d\d_\d\d_\d\d)(?:_\d+)?")
_ATTEMPTED = re.compile(r"\.(ipynb(\.\w+)*|zip|pdf|html?|docx?|odt|py|rar|7z|tar|t?gz)$", re.IGNORECASE)
_COURSE_FOLDERS = ("data", "tests")


@dataclass
class ClassLayout:
    deliveries: list[Delivery] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    """What belongs to no student, such as a README."""
    spare: list[Entry] = field(default_factory=list)
    """The loose files among those."""
    notes: list[str] = field(default_factory=list)


@contextmanager
def open_layout(
    path: Path, assignment: str, marker: str, platforms: Sequence[Platform]
) -> Iterator[ClassLayout]:
    """A folder that holds a file called `marker` is a gradebook's, and is passed over."""
    if not path.exists():
        raise AutograderError(f"There is no file or folder {path}.")
    with ExitStack() as stack:
        if path.is_dir():
            entries = list(folder_entries(path, skip=lambda folder: (folder / marker).exists()))
        else:
            entries = [replace(file_entry(path.resolve()), parts=file_entry(path).parts)]
            _require_openable(path)
        layout = _arrange(entries, assignment, platforms, alone=not path.is_dir())
        found, lone = [], len(layout.deliveries) == 1
        for delivery in layout.deliveries:
            inner = _class_in_zip(delivery, assignment, platforms, stack, lone, named=not path.is_dir())
            found += inner.deliveries if inner else [delivery]
            layout.ignored += inner.ignored if inner else []
            layout.spare += inner.spare if inner else []
        layout.deliveries = _merged(found)
        if not layout.deliveries:
            raise AutograderError(f"{path} holds no submissions: no notebooks, zips or students' folders.")
        yield layout


def _require_openable(path: Path) -> None:
    """An archive that cannot be opened may hold a whole class, so it is not one student's unreadable file."""
    if path.suffix.casefold() in (".tar", ".gz", ".tgz", ".rar", ".7z"):
        raise AutograderError(f"{path} is not a zip. Unpack it, and give the folder.")
    if path.suffix.casefold() == ".zip":
        try:
            open_zip(path).close()
        except Unreadable as error:
            raise AutograderError(f"{path}: {error}") from error


def _class_in_zip(
    delivery: Delivery,
    assignment: str,
    platforms: Sequence[Platform],
    stack: ExitStack,
    lone: bool,
    named: bool,
) -> ClassLayout | None:
    """The class, if this is a zip of one. `lone`: nothing lies beside it. `named`: it is PATH itself."""
    if len(delivery.entries) != 1 or "file" not in delivery.person.ids:
        return None
    (entry,) = delivery.entries
    if entry.refusal or not entry.name.casefold().endswith(".zip") or (len(entry.parts) > 1 and not lone):
        return None
    # A fault in a zip that lies among others is for that student alone.
    with ExitStack() as reading, suppress(Unreadable if lone else AutograderError, OSError):
        entries = list(zip_entries(reading.enter_context(open_zip(reading.enter_context(entry.open())))))
        inner = _arrange(entries, assignment, platforms)
        from_lms = any("file" not in found.person.ids for found in inner.deliveries)
        if from_lms or (lone and _is_class(inner, entries, assignment, named)):
            stack.push(reading.pop_all())
            return inner
    return None


def _is_class(inner: ClassLayout, entries: Sequence[Entry], assignment: str, named: bool) -> bool:
    flat = [entry.name for entry in entries if len(entry.parts) == 1]
    if "__zip_filename__" in flat or any(_named_after(name, assignment) for name in flat):
        return False
    holding = [found for found in inner.deliveries if any(map(holds_notebook, found.entries))]
    return len(holding) > 1 or (named and any(len(found.entries[0].parts) > 1 for found in holding))


def _arrange(
    entries: Sequence[Entry], assignment: str, platforms: Sequence[Platform], alone: bool = False
) -> ClassLayout:
    entries = _unwrapped(entries, assignment, platforms)
    layout = ClassLayout()
    for platform in platforms:
        layout.deliveries += platform.deliveries(entries)
        taken = {entry.parts for delivery in layout.deliveries for entry in delivery.entries}
        taken |= {entry.parts for entry in platform.passed_over(entries)}
        entries = [entry for entry in entries if entry.parts not in taken]
    course_folders = {e.parts[0] for e in entries if e.parts[1:] and e.parts[0].casefold() in _COURSE_FOLDERS}
    course_folders -= {e.parts[0] for e in entries if e.parts[0] in course_folders and holds_notebook(e)}
    layout.ignored += [f"{name}/" for name in sorted(course_folders)]
    for entry in (e for e in entries if e.parts[0] not in (*course_folders, CHECKPOINTS)):
        if entry.parts[1:] or alone or is_attempt(entry):
            name = entry.parts[0] if entry.parts[1:] else stem(entry.name)
            layout.deliveries.append(Delivery(Identity(name, ids={"file": name}), [entry]))
        elif not _from_platform([entry], platforms):
            layout.ignored.append(entry.name)
            layout.spare.append(entry)
    layout.deliveries = _merged(layout.deliveries)
    return layout


def _merged(deliveries: Sequence[Delivery]) -> list[Delivery]:
    """One for each person and time of handing in, earliest first."""
    merged: dict[object, Delivery] = {}
    for delivery in deliveries:
        key = delivery.person.key, *delivery.person.ids.items(), delivery.submitted_at
        if (first := merged.setdefault(key, delivery)) is not delivery:
            first.entries += delivery.entries
    return sorted(
        merged.values(), key=lambda d: (d.person.key, d.submitted_at.timestamp() if d.submitted_at else 0)
    )


def _from_platform(entries: Sequence[Entry], platforms: Sequence[Platform], depth: int = 0) -> bool:
    """Whether a download starts `depth` folders down."""
    return any(p.recognises(e.parts[depth:]) for p in platforms for e in entries if e.parts[depth:])


def _unwrapped(entries: Sequence[Entry], assignment: str, platforms: Sequence[Platform]) -> Sequence[Entry]:
    """Without the folders that only wrap the class."""
    while True:
        inside = [e for e in entries if e.refusal != LEAVES and e.parts[0] != CHECKPOINTS]
        work = [e for e in inside if len(e.parts) > 1 or is_attempt(e)]
        tops = {entry.parts[0] for entry in work}
        if len(tops) != 1 or any(len(e.parts) == 1 for e in work) or _from_platform(inside, platforms):
            return entries
        if not _from_platform(work, platforms, depth=1) and _is_one_students(work, assignment):
            return entries
        entries = [
            replace(e, parts=e.parts[1:]) if e.parts[0] in tops and e.parts[1:] else e for e in entries
        ]


def _is_one_students(folder: Sequence[Entry], assignment: str) -> bool:
    """Whether the only folder there is belongs to one student."""
    name = folder[0].parts[0]
    notebooks = [entry.name for entry in folder if len(entry.parts) == 2 and is_attempt(entry)]
    if "submissions" in name.casefold() or name.casefold() == assignment.casefold():
        return False
    others = any(len(e.parts) > 2 and e.parts[1] != CHECKPOINTS and holds_notebook(e) for e in folder)
    subfolders = {entry.parts[1] for entry in folder if len(entry.parts) > 2} - {CHECKPOINTS}
    if any(_named_after(file, assignment) for file in notebooks):
        return len(subfolders) < 2 or not others
    without_modules = [file for file in notebooks if not file.casefold().endswith(".py")]
    return not others and len({stem(file) for file in without_modules or notebooks}) == 1


def _named_after(filename: str, assignment: str) -> bool:
    return stem(filename).casefold() == assignment.casefold()


def is_attempt(entry: Entry) -> bool:
    """Whether a student could have meant it as their work, as a PDF but not a README."""
    return bool(entry.refusal or _ATTEMPTED.search(entry.name)) or looks_like_notebook(entry)


def holds_notebook(entry: Entry) -> bool:
    return (
        bool(NOTEBOOK_NAME.search(entry.name))
        or entry.name.casefold().endswith(".zip")
        or looks_like_notebook(entry)
    )


def stem(filename: str) -> str:
    return NOTEBOOK_NAME.sub("", filename) if NOTEBOOK_NAME.search(filename) else PurePosixPath(filename).stem


def looks_like_notebook(entry: Entry) -> bool:
    """By its first bytes, for a notebook that lost its extension."""
    if entry.refusal:
        return False
    try:
        start = replace(entry, size=min(entry.size, 4096)).read(1)
    except Unreadable:
        return False
    return bool(re.match(rb'\W*\{\s*"(cells|nbformat|metadata|worksheets)"', start))
