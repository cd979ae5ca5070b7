"""Which of a student's files may lie beside their notebook: none that would replace anything else."""

import sys
from collections.abc import Collection
from importlib.machinery import PathFinder
from pathlib import PurePosixPath

from autograder.execute.job import Job
from autograder.execute.launcher import package_folders
from autograder.execute.outputs import plain
from autograder.model.cells import Cell

_IMPORTED = (".py", ".pyc", ".pyw", ".pyd", ".so")
_RESERVED = {"autograder", "otter", "sitecustomize", "usercustomize", *sys.stdlib_module_names}
_SHOWN_BYTES, _SHOWN_BYTES_IN_ALL = 200_000, 2_000_000


def sort_student_files(job: Job) -> tuple[dict[str, bytes], list[str]]:
    """Those that may, and a note on each of the rest. Ask on the machine whose libraries the kernel has."""
    released = _released(job)
    kept: dict[str, bytes] = {}
    notes = []
    # The files that the course asks for go first, so that no other takes their place.
    for name in sorted(job.student_files, key=lambda name: (name not in released, name)):
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or not path.parts:
            notes.append(f"Your file {name} was left out, as its path leads out of the notebook's folder.")
        elif other := _replaced(path, [*job.files, *kept]):
            notes.append(f"Your file {name} was left out, as it would replace {other}.")
        elif name not in released and (library := _hidden_library(path)):
            notes.append(
                f"Your file {name} was left out, as it would replace the library {library}. Rename it."
            )
        else:
            kept[name] = job.student_files[name]
    return kept, notes


def file_cells(job: Job) -> list[Cell]:
    """The student's modules and the files that they filled in, for people to read."""
    cells, released, room = [], _released(job), _SHOWN_BYTES_IN_ALL
    for name, content in job.student_files.items():
        if name in released or name.endswith(".py"):
            shown = content[: min(room, _SHOWN_BYTES)]
            room -= len(shown)
            text = plain(shown.decode("utf-8-sig", errors="replace").replace("\r\n", "\n"))
            cut = "\n[The rest is in the download.]" * (shown != content)
            cells.append(Cell(kind="file", path=name, source=text + cut))
    return cells


def _released(job: Job) -> list[str]:
    return [PurePosixPath(name).as_posix() for name in job.assignment.release] if job.assignment else []


def _replaced(path: PurePosixPath, others: Collection[str]) -> str | None:
    """On a disk that ignores letter case, or for `import`."""
    own = PurePosixPath(str(path).casefold())
    module = _module(own)
    for name in others:
        other = PurePosixPath(name.casefold())
        if own.is_relative_to(other) or other.is_relative_to(own):
            return name
        theirs = _module(other) if module else None
        # `lib.py` hides a plain folder `lib/`.
        if theirs and (module == theirs or (module in theirs.parents and module != own.parent)):
            return name
    return None


def _module(path: PurePosixPath) -> PurePosixPath | None:
    """What imports it, as a path: `a/b` for both `a/b.py` and `a/b/__init__.py`."""
    if path.suffix not in _IMPORTED:
        return None
    stem = path.name.partition(".")[0]
    return path.parent if stem == "__init__" else path.parent / stem


def _hidden_library(path: PurePosixPath) -> str | None:
    if not (module := _module(path)) or not module.parts:
        return None
    name = module.parts[0]
    installed = PathFinder.find_spec(name, package_folders()) if name.isidentifier() else None
    if len(module.parts) == 1:
        return name if installed or name in _RESERVED else None
    # A plain folder such as `code/` loses to a library of its name, but adds to a namespace package.
    return name if installed and installed.origin is None else None
