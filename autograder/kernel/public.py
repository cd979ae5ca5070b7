"""Runs an assignment's public checks on the notebook's live objects."""

import inspect
from collections.abc import Callable
from typing import Any

from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.snapshots import undisturbed
from autograder.kernel.recorder.student_code import with_place

PublicCheck = Callable[..., Any]


def load_public_checks(source: str) -> dict[str, list[PublicCheck]]:
    """By task."""
    namespace: dict[str, Any] = {"__name__": "public_checks"}
    exec(compile(source, "public_checks.py", "exec", optimize=0), namespace)
    checks: dict[str, list[PublicCheck]] = {}
    for value in namespace.values():
        if inspect.isfunction(value) and (task := getattr(value, "public_task", None)):
            checks.setdefault(task, []).append(value)
    return checks


def run_public_check(check: PublicCheck, namespace: dict[str, Any]) -> None:
    with RECORDER.paused(), undisturbed():
        fault = _fault(check, namespace)
    title = inspect.getdoc(check) or check.__name__
    RECORDER.emit("public_check", title=title, passed=fault is None, message=(fault or "")[:2000])


def _fault(check: PublicCheck, namespace: dict[str, Any]) -> str | None:
    names = list(inspect.signature(check).parameters)
    for name in names:
        if namespace.get(name, ...) is ...:
            return f"`{name}` has no value yet."
    try:
        check(**{name: namespace[name] for name in names})
    except AssertionError as failure:
        return str(failure)
    except KeyboardInterrupt:
        return "The check took too long."
    except (Exception, SystemExit) as error:
        return f"{type(error).__name__}: {with_place(str(error), error)}"
    return None
