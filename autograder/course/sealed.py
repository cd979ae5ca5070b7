"""Sealed files: those in `solutions/ID/` that are not released. Only `checks.py` reads them."""

import filecmp
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from autograder.course.config import Assignment, Config
from autograder.course.yaml_file import Key, Problem, choices, read_yaml
from autograder.model.digests import files_digest
from autograder.model.errors import CheckMisuse
from autograder.model.files import visible_files

SOURCES = ("solution.py", "solution.ipynb", "checks.py", "public_checks.py", "variants.yml")


def sealed_digest(folder: Path, assignment: Assignment) -> str:
    """`folder` is the solution's. Any of its sealed files may bear on any check."""
    released = {Path(name).as_posix() for name in assignment.release}
    return files_digest({name: path for name, path in _files(folder).items() if name not in released})


def find_sealed(config_path: Path, config: Config, folder: Path, name: str) -> Path:
    """A file or folder in `folder`, the solution's, of which students get nothing."""
    files = _files(folder)
    own = [path for other, path in files.items() if Path(other).is_relative_to(name)]
    if not own:
        raise CheckMisuse(f"There is no sealed file `{name}` in {folder}. {choices(name, files)}")
    problems = partial(_releases, config_path.parent, own)
    if any(problems(config)):
        read_yaml(config_path, Config, problems)  # Raises, with the line of each.
    return folder / name


def _files(folder: Path) -> dict[str, Path]:
    return {name: path for name, path in visible_files(folder).items() if name not in SOURCES}


def _releases(root: Path, sealed: list[Path], config: Config) -> Iterator[Problem]:
    for key, name, path in _released(root, config):
        if shown := next((own for own in sealed if _gives_away(path, own)), None):
            why = "It is sealed: checks.py reads it with sealed()."
            yield key, f"`{name}` would give students what {shown.name} holds. {why}"


def _gives_away(released: Path, sealed: Path) -> bool:
    if released.is_file():
        return filecmp.cmp(sealed, released, shallow=False)
    return sealed.resolve().is_relative_to(released.resolve())


def _released(root: Path, config: Config) -> Iterator[tuple[Key, str, Path]]:
    used = {name for assignment in config.assignments for name in assignment.data}
    for name, file in config.data.items():
        if file.path and name in used:
            yield ("data", name, "path"), file.path, root / file.path
    for position, assignment in enumerate(config.assignments):
        for at, name in enumerate(assignment.release):
            yield ("assignments", position, "release", at), name, root / "solutions" / assignment.id / name
