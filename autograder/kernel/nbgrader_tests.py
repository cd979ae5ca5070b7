"""Runs inside the sandbox: runs one of nbgrader's test cells, and reports what its score rests on."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from IPython import get_ipython

from autograder.kernel import recorder, written_files
from autograder.kernel.recorder.core import RECORDER

_MAX_TEXT = 2000
_SILENCED = re.compile(r";[ \t]*(#.*)?\s*\Z")


class _Stderr:
    """Stands in for `sys.stderr` from the start, since a log handler keeps the one that it first finds."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.written: list[str] | None = None

    def write(self, text: str) -> Any:
        if self.written is not None and text and len(self.written) < _MAX_TEXT:
            self.written.append(text[:_MAX_TEXT])
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class NbgraderTests:
    current: "NbgraderTests"

    def __init__(self, report_name: str, ignored_stderr: str) -> None:
        self._report_name, self._ignored = report_name, ignored_stderr
        self._shell = get_ipython()
        sys.stderr = self._stderr = _Stderr(sys.stderr)
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        written_files.watch()
        NbgraderTests.current = self

    def test(self, visible: str, hidden: str) -> None:
        """`hidden` is in hexadecimal, so that it cannot be read by chance in the notebook's history."""
        self._errors: list[BaseException] = []
        self._results: list[str] = []
        self._stderr.written = []
        try:
            # What a test fits or predicts is not the student's work.
            with recorder.paused():
                self._run(f"{visible}\npass" if hidden else visible, is_hidden=False)
                self._report("visible" if hidden else "whole")
                if hidden and not self._errors:
                    self._run(bytes.fromhex(hidden).decode(), is_hidden=True)
                    self._report("whole")
        finally:
            self._stderr.written = None

    def _run(self, source: str, is_hidden: bool) -> None:
        with self._watching(is_hidden):
            self._shell.run_cell(f"{source}\npass" if _is_silenced(source) else source)

    @contextmanager
    def _watching(self, is_hidden: bool) -> Iterator[None]:
        """The cell around this one ends only once, and a hidden test's error is never its error."""
        callbacks, hook = self._shell.events.callbacks, self._shell.displayhook
        before, show = dict(callbacks), hook.write_format_data

        def keep_result(data: dict[str, Any], metadata: Any = None) -> None:
            self._results.append(str(data.get("text/plain", ""))[:100])
            show(data, metadata)

        callbacks["post_execute"] = []
        callbacks["post_run_cell"] = [self._keep_error, *([] if is_hidden else before["post_run_cell"])]
        hook.write_format_data = keep_result
        try:
            yield
        finally:
            del hook.write_format_data
            callbacks.update({name: before[name] for name in ("post_execute", "post_run_cell")})

    def _keep_error(self, result: Any) -> None:
        if result is not None and not result.success:
            self._errors.append(result.error_in_exec if result.error_before_exec is None else SyntaxError())

    def _report(self, part: str) -> None:
        stderr = "".join(self._stderr.written or ())
        self._stderr.written = []
        error = self._errors[0] if self._errors else None
        # A class of the test's own could give it away by its name.
        kinds = (kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
        report = {
            "part": part,
            "error": "" if error is None else next(kinds).__name__,
            "module": str(error.name or "")[:100] if isinstance(error, ModuleNotFoundError) else "",
            "stderr": bool(stderr) and not (self._ignored and re.search(self._ignored, stderr)),
            "result": self._results[0] if self._results else None,
        }
        RECORDER.emit("snapshot", values={self._report_name: report})


def _is_silenced(source: str) -> bool:
    """IPython looks for the semicolon in its history, which this source does not enter."""
    return not source.lstrip().startswith("%%") and bool(_SILENCED.search(source))
