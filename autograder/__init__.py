"""Grades machine-learning notebooks by what the code did."""

import sys
from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# By name, as an entry point is: every layer imports this module, and the coach needs most of them.
_COACH = "autograder.workflows.coach.extension"


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext autograder` starts the coach, unless the notebook is being graded."""
    if _is_being_graded(shell):
        shell.register_magic_function(lambda line: None, magic_name="autograder")
        return
    try:
        import_module(_COACH).load(shell)
    except Exception as error:  # The handout's first cell loads it, and the work must go on without it.
        print(f"The coach could not start ({error!r:.200}). The notebook works without it.", file=sys.stderr)


def unload_ipython_extension(shell: Any) -> None:
    if coach := sys.modules.get(_COACH):
        coach.unload(shell)


def _is_being_graded(shell: Any) -> bool:
    if type(shell).__module__.startswith("autograder."):
        return True
    return getattr(getattr(sys.modules.get("otter"), "Notebook", None), "_grading_mode", False) is True
