"""The set-up cells that a released notebook starts with."""

import json
from collections.abc import Mapping

from autograder.course.config import Assignment, DataFile
from autograder.course.data import MIRROR_VARIABLE

OTTER_SETUP = """\
# Run this once. Each `grader.check(...)` below then runs the public checks of its task.
import otter

grader = otter.Notebook()"""

COACH_SETUP = """\
# If the grader is installed, its coach puts a note under a cell that breaks a rule of method.
try:
    %load_ext autograder
except ModuleNotFoundError:
    pass"""

_FETCH = f'''\
# Run this once. It downloads the data if it is not in data/ yet.
def _fetch(name, url, sha256):
    import hashlib, os, pathlib, urllib.request

    target = pathlib.Path("data", name)
    if target.exists():
        return
    copy = pathlib.Path(os.environ.get("{MIRROR_VARIABLE}", "data"), name)
    content = copy.read_bytes() if copy.exists() else b""
    if hashlib.sha256(content).hexdigest() != sha256:
        try:
            with urllib.request.urlopen(url, timeout=30) as response:
                content = response.read()
        except OSError as error:
            raise OSError(f"Download {{url}} yourself and save it as {{target}} ({{error}}).") from None
    if hashlib.sha256(content).hexdigest() != sha256:
        raise OSError(f"{{url}} is not the file that this assignment was written for. Tell your instructor.")
    target.parent.mkdir(exist_ok=True)
    target.write_bytes(content)

'''


def setup_cells(assignment: Assignment, downloads: Mapping[str, DataFile], uses_otter: bool) -> list[str]:
    has_rules = any(rule for _, rule in assignment.invariants)
    tools = "\n\n".join([OTTER_SETUP] * uses_otter + [COACH_SETUP] * has_rules)
    return [download_code(downloads)] * bool(downloads) + [tools] * bool(tools)


def download_code(files: Mapping[str, DataFile]) -> str:
    calls = [
        "_fetch(\n" + "".join(f"    {json.dumps(text)},\n" for text in (name, file.url, file.sha256)) + ")"
        for name, file in files.items()
    ]
    return "\n".join([_FETCH, *calls])
