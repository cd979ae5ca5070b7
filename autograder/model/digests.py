"""Digests that tell whether stored work still stands."""

import hashlib
import json
import sys
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from pathlib import Path

from nbformat import NotebookNode

_PACKAGE = Path(__file__).parent.parent
_NUMERICAL = (
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "matplotlib",
    "seaborn",
    "torch",
    "xgboost",
    "xgboost-cpu",
)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_digest(files: Mapping[str, Path]) -> str:
    return digest({name: file_sha256(path) for name, path in files.items()})


@cache
def source_digest(*parts: str) -> str:
    """Of parts of the grader itself, which an install from git can change under one version number."""
    files = {path.relative_to(_PACKAGE).as_posix(): path for path in _PACKAGE.rglob("*.py")}
    assert all(any(name.startswith(part) for name in files) for part in parts), "a part has moved"
    return files_digest({name: path for name, path in files.items() if name.startswith(parts)})


@cache
def runtime_versions() -> list[str]:
    """Of what computes a notebook's numbers. A student and the solution are compared under the same."""
    found = [
        f"{name} {installed.version}"
        for name in _NUMERICAL
        for installed in metadata.distributions(name=name)
    ]
    return [f"python {sys.version_info.major}.{sys.version_info.minor}", *found]


def seed_for(student: str, notebook: NotebookNode) -> int:
    """The same each time, and unmoved by a change to the written answers."""
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    return int(digest(student, code)[:7], 16)
