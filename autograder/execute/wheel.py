"""Packs the running grader as a wheel. It needs no build tools, no checkout and no network."""

import base64
import hashlib
import importlib.metadata
from functools import cache
from itertools import starmap
from pathlib import Path

import autograder
from autograder.model.archive import zip_bytes

_WHEEL = "Wheel-Version: 1.0\nGenerator: autograder\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_CARRIED_FIELDS = ("Summary", "Requires-Python", "License-Expression", "Provides-Extra", "Requires-Dist")
# The starter course and the examples hold solutions, and an instructor may well hand those assignments out.
_LEFT_OUT = ("autograder/authoring/scaffold/course/", "autograder/authoring/scaffold/examples/")


@cache
def build_wheel() -> tuple[str, bytes]:
    """The wheel's file name and its bytes."""
    package = Path(autograder.__file__).parent
    paths = {
        path.relative_to(package.parent).as_posix(): path for path in package.rglob("*") if path.is_file()
    }
    files = {
        name: path.read_bytes()
        for name, path in sorted(paths.items())
        if "/__pycache__/" not in name and not name.startswith(_LEFT_OUT)
    }
    stem = f"autograder-{autograder.__version__}"
    files |= {f"{stem}.dist-info/{name}": text.encode() for name, text in _dist_info().items()}
    record = f"{stem}.dist-info/RECORD"
    files[record] = f"{''.join(starmap(_record_line, files.items()))}{record},,\n".encode()
    return f"{stem}-py3-none-any.whl", zip_bytes(files)


def _dist_info() -> dict[str, str]:
    installed = importlib.metadata.distribution("autograder")
    fields = [("Metadata-Version", "2.4"), ("Name", "autograder"), ("Version", autograder.__version__)]
    fields += [(name, value) for name in _CARRIED_FIELDS for value in installed.metadata.get_all(name, [])]
    licence = installed.read_text("licenses/LICENSE")
    return {
        "METADATA": "".join(f"{name}: {value}\n" for name, value in fields),
        "WHEEL": _WHEEL,
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
        **({"licenses/LICENSE": licence} if licence else {}),
    }


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"
