"""Gives a notebook the files that it reads, at the paths by which it asks for them."""

import re
from pathlib import Path, PurePosixPath, PureWindowsPath

from nbformat import NotebookNode

from autograder.authoring.handout import imported_modules
from autograder.model.errors import AutograderError

DATA_SUFFIXES = {
    *(".csv", ".tsv", ".txt", ".data", ".dat", ".json", ".xls", ".xlsx", ".parquet", ".arff"),
    *(".npy", ".npz", ".mat", ".gz", ".png", ".jpg"),
}
MAX_DATA_MB = 2048
QUOTED_PATH = re.compile(r"""(?<=['"])[^'"\n{}]{1,240}\.\w{1,8}(?=['"])""")


def supply(notebook: NotebookNode, beside: Path, given: dict[str, Path]) -> tuple[dict[str, Path], list[str]]:
    """The files of its working folder, and a note on each path in its code that was changed to reach one.

    All that is `given` goes in at `data/`. A file from beside the notebook goes in only if the code names it.
    """
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    code = "\n".join(cell.source for cell in cells)
    files = {f"data/{name}": file for name, file in given.items()}
    modules = [f"{name}.py" for name in sorted(imported_modules(notebook))]
    moved = {}
    for written in dict.fromkeys([*QUOTED_PATH.findall(code), *modules]):
        path = PureWindowsPath(written)  # takes either kind of slash
        is_inside = not path.anchor and not any(part == ".." or ":" in part for part in path.parts)
        places = [*([path.as_posix()] if is_inside else []), path.name, f"data/{path.name}"]
        file = _among(given, path)
        if file is None and (written in modules or path.suffix.lower() in DATA_SUFFIXES):
            file = next((beside / place for place in places if _is_plain(beside, place)), None)
            if file and file.parent == beside / "data":  # the code may join the folder to the name
                files.setdefault(f"data/{path.name}", file)
        if file is None:
            continue
        if is_inside and "\\" not in written:
            files.setdefault(path.as_posix(), file)
        elif files.setdefault(path.name, file) == file:
            moved[written] = path.name
    for cell in cells:
        cell.source = QUOTED_PATH.sub(lambda found: moved.get(found[0], found[0]), cell.source)
    if sum(file.stat().st_size for file in files.values()) > MAX_DATA_MB << 20:
        raise AutograderError(f"The data is larger than {MAX_DATA_MB} MB. Give --data a smaller folder.")
    return files, [f"The path `{old}` was changed to `{new}` for this run." for old, new in moved.items()]


def files_in(folder: Path) -> dict[str, Path]:
    names = (file.relative_to(folder).as_posix() for file in sorted(folder.rglob("*")))
    return {name: folder / name for name in names if _is_plain(folder, name)}


def _among(given: dict[str, Path], path: PureWindowsPath) -> Path | None:
    """The one file whose path ends most like this one."""
    for start in range(len(path.parts)):
        tail = "/" + "/".join(path.parts[start:])
        if found := [file for name, file in given.items() if f"/{name}".endswith(tail)]:
            return given.get(tail[1:]) or (found[0] if len(found) == 1 else None)
    return None


def _is_plain(folder: Path, name: str) -> bool:
    """A file that is not hidden, and that no link leads to."""
    if any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts):
        return False
    try:
        return (folder / name).is_file() and (folder / name).resolve() == folder.resolve() / name
    except OSError:  # a sentence may end like a file's name, and be too long for one
        return False
