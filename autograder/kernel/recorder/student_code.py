"""Tells the student's code, in a cell or in a module beside the notebook, from a library's."""

import sys
import sysconfig
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_INSTALLED = {"site-packages", "dist-packages"}


def is_own(definition: Any) -> bool:
    """Whether the student wrote this class or function."""
    name = getattr(definition, "__module__", None)
    return name == "__main__" or is_own_namespace(getattr(sys.modules.get(str(name)), "__dict__", {}))


def is_own_namespace(namespace: Mapping[str, Any]) -> bool:
    return _is_own_module(str(namespace.get("__name__")), str(namespace.get("__file__") or ""))


@cache
def _is_own_module(name: str, file: str) -> bool:
    path = Path(file)
    return name == "__main__" or (
        path.suffix == ".py"
        and not name.startswith("autograder.")
        and _INSTALLED.isdisjoint(path.parts)
        and not path.is_relative_to(_STANDARD_LIBRARY)
    )
