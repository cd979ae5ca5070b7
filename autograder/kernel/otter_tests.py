"""Runs inside the sandbox: puts the real Otter in grading mode, and reports each test file that it runs."""

import hashlib
import io
import random
import re
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import numpy as np
from IPython import get_ipython

from autograder.kernel import recorder
from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.wire import OTTER_REPORT

if not hasattr(sys.modules.get("otter"), "__path__"):  # Kernels start with a stand-in for it.
    sys.modules.pop("otter", None)

from otter import Notebook
from otter.execute import Checker
from otter.nbmeta_config import NBMetadataConfig
from otter.test_files import TestFile, create_test_file, exception_test, ok_test

_MAX_MESSAGE = 4000
# A failed doctest also lists each example as it is tried, and doctest's own frame.
_NOISE = re.compile(
    r"^(Trying:\n(    .*\n|\n)*Expecting.*\n(    .*\n|\n)*(ok\n)?|\*{70}\n.*\n| *File .*doctest\.py.*\n.*\n)",
    re.M,
)


def _runners() -> list[Any]:
    return [
        ok_test.OKTestFile.run,
        ok_test.run_doctest,
        exception_test.ExceptionTestFile.run,
        exception_test.test_case.call_func,
    ]


class OtterTests:
    """Does what Otter does by adding cells to a notebook, so that cells keep their numbers."""

    current: "OtterTests"

    def __init__(self, seed: int | None, seed_variable: str | None, checks: dict[int, list[str]]) -> None:
        """`checks` holds the questions that a cell's metadata asks for, by its number."""
        self._seed, self._seed_variable, self._checks = seed, seed_variable, checks
        self._folder = Path.cwd()
        self._shell = get_ipython()
        self._depth = 0
        self._runners = _runners()
        self._otter_check = Checker.check
        OtterTests.current = self

        Notebook.init_grading_mode(str(self._folder / "tests"))
        # Otter would open the notebook by the name in its first cell, only to read tests that it overrides.
        Notebook._resolve_nb_path = lambda *_, **__: None
        Checker.check = self._check
        TestFile._ipython_display_ = _show_public
        TestFile.__repr__ = lambda test: test.summary(public_only=True)
        self._shell.user_ns["sys"] = sys  # Otter's own first cell leaves it there.
        self._shell.events.register("pre_run_cell", self._before_cell)
        self._shell.events.register("post_run_cell", self._after_cell)

    def describe(self, file: str) -> None:
        self._report(create_test_file(str(self._folder / file), NBMetadataConfig()))

    def finish(self, file: str) -> None:
        Checker.check_if_not_already_checked(str(self._folder / file), self._shell.user_ns)

    def _check(self, path: str, config: Any, test_name: str | None = None, global_env: Any = None) -> Any:
        # What a test fits is not the student's work, and what a hidden one prints is not theirs to read.
        with recorder.paused(), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            namespace = self._shell.user_ns if global_env is None else global_env
            test = self._otter_check(path, config, test_name, namespace)
        self._report(test)
        return test

    def _report(self, test: Any) -> None:
        path = Path(test.path)
        cases = [{"name": str(c.name), "hidden": bool(c.hidden), "points": c.points} for c in test.test_cases]
        for case, result in zip(cases, test.test_case_results, strict=False):
            passed = bool(result.passed)
            advice = result.test_case.success_message if passed else result.test_case.failure_message
            details = "" if passed else _NOISE.sub("", str(result.message).partition("\n")[2])
            case.update(passed=passed, message=f"{advice or ''}\n{details}".strip()[:_MAX_MESSAGE])
        altered = b"altered" * (_runners() != self._runners)
        report = {
            "file": f"tests/{path.name}",
            "name": str(test.name),
            "all_or_nothing": bool(test.all_or_nothing),
            "cases": cases,
            "fingerprint": hashlib.sha256(path.read_bytes() + altered).hexdigest(),
        }
        RECORDER.emit("snapshot", values={OTTER_REPORT: report})

    def _before_cell(self, cell: Any) -> None:
        self._depth += 1  # `%%capture` runs a cell within the cell.
        if self._depth == 1 and not cell.raw_cell.startswith("%%"):
            self._reseed()

    def _after_cell(self, result: Any) -> None:
        self._depth = max(self._depth - 1, 0)
        if not self._depth and (questions := self._checks.get(self._shell.compile.cell_number)):
            self._reseed()
            with suppress(Exception):  # In Otter these share a cell, which an unknown question ends.
                for question in questions:
                    Notebook().check(question, self._shell.user_ns)

    def _reseed(self) -> None:
        if self._seed is not None and self._seed_variable:
            self._shell.user_ns[self._seed_variable] = self._seed
        elif self._seed is not None:
            np.random.seed(self._seed)
            random.seed(self._seed)


def _show_public(test: Any) -> None:
    test._repr_html_()  # It draws an emoji from `random`, and later draws must be the same as in Otter.
    print(test.summary(public_only=True))
