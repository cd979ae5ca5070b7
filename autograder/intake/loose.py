"""Gives a loose notebook the files that lie beside it, where they can be nobody else's."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from autograder.intake.layout import ClassLayout, holds_notebook, is_attempt, stem
from autograder.intake.names import original
from autograder.intake.other_files import FileRules, required_as
from autograder.intake.platform import Delivery
from autograder.intake.tree import Entry, folder_entries
from autograder.model.notebook import Unreadable, read_notebook

_IMPORT = re.compile(r"^.*(?:\bimport|%run|%load|%aimport).*", re.MULTILINE)
_GAP = re.compile(r"(?=[-_ ]+\w)")

Files = Callable[[Collection[str]], Sequence[Entry]]
"""Lists a folder's own files, and those in the named folders within it."""


def share_loose_files(layout: ClassLayout, path: Path, rules: FileRules, limit_mb: int) -> None:
    """A file is a student's if their name stands in front of its own, or if they are the only one there.

    Even then it must be one to hand in, or one that their code imports.
    """
    plain = [delivery for delivery in layout.deliveries if "file" in delivery.person.ids]
    if path.is_dir() or path.suffix.casefold() == ".zip":
        everything = [*layout.spare, *(entry for delivery in plain for entry in delivery.entries)]
        files: Files = partial(_within, everything)
        holders = [one for one in layout.deliveries if any(_is_rival(e, rules) for e in one.entries)]
        others = len(holders) > 1
    else:
        files, others = partial(_on_disk, path.parent), False
    loose = files(())
    names = {stem(e.name) for e in loose if _is_rival(e, rules) and not e.name.casefold().endswith(".zip")}
    owned, taken, imported = _by_owner(loose, names), set(), set()
    for delivery in plain:
        if not (notebooks := [e for e in delivery.entries if not e.parts[1:] and _is_rival(e, rules)]):
            continue
        name = delivery.person.key
        is_alone = not others and names == {name}
        used = _imported_by(notebooks, limit_mb)
        found = _needed(
            partial(_own, owned.get(name, []), files if is_alone else None), used, rules, limit_mb
        )
        known = {entry.parts for entry in delivery.entries}
        delivery.entries += [entry for entry in found if entry.parts not in known]
        taken |= {entry.parts for entry in found} - known
        imported |= used
    unowned = [e for e in loose if e.parts not in taken and _is_wanted(e, imported, rules)]
    unowned = [entry for entry in unowned if stem(entry.name) not in names]
    _remove(layout, plain, taken | {entry.parts for entry in unowned}, names)
    if unowned and names:
        layout.notes.append(
            f"{', '.join(entry.name for entry in unowned[:5])}: given to nobody, as several students' work "
            "lies in the same folder. Give each student a folder, or put their name in front, as in "
            f"{min(names)}_{original(unowned[0].name).name}."
        )


def _remove(
    layout: ClassLayout,
    plain: Sequence[Delivery],
    moved: Collection[tuple[str, ...]],
    owners: Collection[str],
) -> None:
    """Such a file was taken for a student of its own, or for nobody's."""
    for delivery in plain:
        if delivery.person.key not in owners and any(entry.parts in moved for entry in delivery.entries):
            layout.deliveries.remove(delivery)
    layout.ignored[:] = [name for name in layout.ignored if (name,) not in moved]


def _is_rival(entry: Entry, rules: FileRules) -> bool:
    """Whether it shows that a student handed something in, and is more than a file to go with it."""
    if entry.name.casefold().endswith(".py") or required_as(entry, rules):
        return False
    return holds_notebook(entry) if entry.parts[1:] else is_attempt(entry)


def _within(entries: Sequence[Entry], folders: Collection[str]) -> list[Entry]:
    return [entry for entry in entries if not entry.parts[1:] or entry.parts[0] in folders]


def _on_disk(root: Path, folders: Collection[str]) -> list[Entry]:
    return list(folder_entries(root, skip=lambda folder: folder.relative_to(root).parts[0] not in folders))


def _by_owner(loose: Sequence[Entry], names: Collection[str]) -> dict[str, list[Entry]]:
    """Each file goes to the longest of the names that stand in front of its own, and loses that name."""
    owned: dict[str, list[Entry]] = {}
    spellings = {name.lower(): name for name in sorted(names)}
    for entry in loose:
        starts = [entry.name[: gap.start()] for gap in _GAP.finditer(entry.name)]
        if start := next((start for start in reversed(starts) if start.lower() in spellings), None):
            own = replace(entry, uploaded_as=entry.name.removeprefix(start).lstrip("-_ "))
            owned.setdefault(start if start in names else spellings[start.lower()], []).append(own)
    return owned


def _own(named: list[Entry], beside: Files | None, folders: Collection[str]) -> list[Entry]:
    return [*named, *(beside(folders) if beside else ())]


def _needed(files: Files, imported: set[str], rules: FileRules, limit_mb: int) -> list[Entry]:
    """`imported` gains what these import in turn."""
    found: dict[tuple[str, ...], Entry] = {}
    while True:
        near = files({*imported, *(path.partition("/")[0] for path in rules.required)})
        new = {e.parts: e for e in near if e.parts not in found and _is_wanted(e, imported, rules)}
        if not new:
            return list(found.values())
        found |= new
        imported |= _imported_by(list(new.values()), limit_mb)


def _is_wanted(entry: Entry, imported: Collection[str], rules: FileRules) -> bool:
    """In a folder, a file's name alone is not enough: the folder may be another student's."""
    copy = required_as(entry, rules)
    if copy and (not entry.parts[1:] or copy.name.rpartition("/")[0] == "/".join(entry.parts[:-1])):
        return True
    path = "/".join([*entry.parts[:-1], original(entry.own_name).name])
    return (
        path.endswith(".py") and path.removesuffix(".py").partition("/")[0] in imported and rules.takes(path)
    )


def _imported_by(entries: Sequence[Entry], limit_mb: int) -> set[str]:
    """Every word of the lines that import."""
    sources = []
    for entry in entries:
        with suppress(Unreadable):
            content = entry.read(limit_mb)
            if holds_notebook(entry):
                sources += [cell.source for cell in read_notebook(content).cells if cell.cell_type == "code"]
            else:
                sources.append(content.decode(errors="replace"))
    return set(re.findall(r"\w+", " ".join(_IMPORT.findall("\n".join(sources)))))
