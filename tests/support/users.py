"""For tests in which file modes, and not Landlock, must keep a notebook out."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import autograder

ORDINARY = 54321
AS_ORDINARY = ["/usr/bin/setpriv", f"--reuid={ORDINARY}", f"--regid={ORDINARY}", "--clear-groups"]


def public_python():
    """This version of Python where any user can run it and read the grader, or else a skipped test."""
    if os.getuid() != 0 or not os.access(AS_ORDINARY[0], os.X_OK):
        pytest.skip("changing user needs root and setpriv")
    for python in (sys.executable, f"/usr/bin/python{sysconfig.get_python_version()}"):
        trial = [*AS_ORDINARY, "/usr/bin/env", python, "-c", f"import json; open({autograder.__file__!r})"]
        if subprocess.run(trial, capture_output=True).returncode == 0:
            return python
    pytest.skip("no ordinary user can read this Python and this checkout")


def import_paths():
    """Where another interpreter finds this grader and its libraries."""
    return [str(Path(autograder.__file__).parents[1]), sysconfig.get_path("purelib")]
