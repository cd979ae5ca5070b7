"""Carries what a cell prints and displays to the grader, and cuts a flood before it costs anything."""

import io
import sys
import time
from typing import Any

from jupyter_client.session import Session

from autograder.kernel.output_budget import OutputBudget
from autograder.kernel.stream import GraderStream

_DISPLAYS = ("display_data", "update_display_data", "execute_result")
_FLUSH_SECONDS = 0.1
_PROMPT_FLUSHES = 50
"""A cell's first lines leave at once, so that they survive a crash."""


class Display(Session):
    """ipykernel sends every message through its session. This one has the stream in place of ZeroMQ."""

    stream: GraderStream
    characters = 0
    _request: str | None = None

    def capture_printing(self) -> None:
        sys.stdout, sys.stderr = self._streams = Printed(self, 1), Printed(self, 2)

    def open_cell(self, request: str) -> None:
        self._renew_budget()
        self._text: list[str] = []
        self._flushes = 0
        self._flushed_at = 0.0
        self._open_widgets: set[str] = set()
        self._request = request

    def close_cell(self) -> None:
        if self._request:
            self._flush_text()
        self._request = None

    def print_text(self, text: str) -> None:
        if self._request and (text := self._budget.text(text)):
            self._text.append(text)
            is_due = self._flushes < _PROMPT_FLUSHES or time.monotonic() - self._flushed_at > _FLUSH_SECONDS
            if is_due and "\n" in text:
                self._flush_text()
            if self._budget.is_cut:
                for stream in self._streams:
                    vars(stream)["write"] = len  # The rest of the flood runs no Python of ours.

    def send(self, stream: Any, msg_or_type: Any, content: Any = None, *args: Any, **kwargs: Any) -> Any:
        kind = msg_or_type
        if not isinstance(kind, str):
            kind, content = msg_or_type["msg_type"], msg_or_type["content"]
        if not self._request:
            return
        if kind in _DISPLAYS and (data := self._budget.bundle(content["data"])):
            self._publish(kind, content | {"data": data, "metadata": {}})
        elif kind == "comm_msg" and "msg_id" in (state := content["data"].get("state", {})):
            # With no front end, an Output widget's content becomes the cell's, and must not clear the rest.
            (self._open_widgets.add if state["msg_id"] else self._open_widgets.discard)(content["comm_id"])
        elif kind == "clear_output" and not self._open_widgets:
            self._publish(kind, content)
            self._renew_budget()

    def _renew_budget(self) -> None:
        self._budget = OutputBudget(self.characters)
        for stream in self._streams:
            vars(stream).pop("write", None)

    def _publish(self, kind: str, content: dict[str, Any]) -> None:
        self._flush_text()
        self.stream.send_message(kind, content, self._request or "")

    def _flush_text(self) -> None:
        text, self._text = "".join(self._text), []
        if text:
            self._flushes += 1
            self._flushed_at = time.monotonic()
            self.stream.send_message("stream", {"name": "stdout", "text": text}, self._request or "")


class Printed(io.TextIOBase):
    """`sys.stdout` or `sys.stderr`."""

    encoding = "utf-8"

    def __init__(self, display: Display, descriptor: int) -> None:
        self._display = display
        self._descriptor = descriptor

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._display.print_text(text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def reconfigure(self, **settings: Any) -> None:
        """Scripts written on Windows ask for UTF-8, which this is."""

    def close(self) -> None:
        """Later cells still need it."""
