"""Gives the marker a picture of each figure that its cell did not show: saved, closed or captured."""

import base64
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from autograder.kernel.recorder.core import RECORDER, digest

MOST_PICTURES = 30
MOST_SECONDS = 3
"""Of a cell's time. The student's own run did not draw these pictures."""

Bundle = dict[str, Any]
"""A display's forms by media type."""


@dataclass
class _Picture:
    version: str
    """Tells one state of one figure from every other."""
    draw: Callable[[], Bundle]


@dataclass
class Pictures:
    shell: Any = None
    """The grader's shell. In any other, nothing is added to the outputs."""
    waiting: dict[object, _Picture] = field(default_factory=dict)
    shown: set[str] = field(default_factory=set)
    exports: dict[str, str] = field(default_factory=dict)
    """The version of the figure that each file or image was made from, by the digest of its bytes."""
    seconds: float = 0
    left_out: bool = False

    @property
    def is_captured(self) -> bool:
        return type(self.shell.display_pub).__name__ == "CapturingDisplayPublisher"

    def add(self, key: object, version: str, draw: Callable[[], Bundle]) -> None:
        """Drawn when the cell ends, unless it is shown first. It replaces the last one under `key`."""
        self.waiting.pop(key, None)
        if self.shell and version not in self.shown:
            if len(self.waiting) < MOST_PICTURES:
                self.waiting[key] = _Picture(version, draw)
            else:
                self.left_out = True

    def add_export(self, content: bytes, version: str) -> None:
        self.exports[digest(content)] = version

    def displayed(self, version: str, bundle: Bundle) -> None:
        """The notebook displayed the picture itself, which under `%%capture` reaches nobody."""
        for key, picture in list(self.waiting.items()):
            if picture.version == version:
                del self.waiting[key]
        if self.is_captured:
            self.add(version, version, lambda: bundle)
        else:
            self.shown.add(version)

    def draw_now(self, key: object) -> None:
        """For a figure that is about to be cleared."""
        if picture := self.waiting.pop(key, None):
            bundle = self._drawn(picture.draw)
            self.add(picture.version, picture.version, lambda: bundle)

    def show(self, version: str, draw: Callable[[], Bundle]) -> None:
        if self.is_captured:
            self.add(version, version, draw)
        elif bundle := self._drawn(draw):
            self.shown.add(version)
            with RECORDER.paused():
                self.shell.display_pub.publish(bundle)

    def end_cell(self, result: Any) -> None:
        if self.is_captured:  # `%%capture` runs a cell within the cell.
            return
        waiting, self.waiting = self.waiting, {}
        if not isinstance(getattr(result, "error_in_exec", None), KeyboardInterrupt | MemoryError):
            for picture in waiting.values():
                if picture.version not in self.shown:
                    self.show(picture.version, picture.draw)
        if self.left_out:
            print("[Some of this cell's figures have no picture here. That costs nothing.]")
        self.seconds, self.left_out = 0, False

    def _drawn(self, draw: Callable[[], Bundle]) -> Bundle:
        started, bundle = time.process_time(), {}
        if self.seconds < MOST_SECONDS:
            # The panels are recorded already, so a picture that cannot be drawn changes no verdict.
            with suppress(Exception), RECORDER.paused():
                bundle = draw()
        self.seconds += time.process_time() - started
        self.left_out |= not bundle
        return bundle


PICTURES = Pictures()


def graders_shell() -> Any:
    shell = (ipython := sys.modules.get("IPython")) and ipython.get_ipython()
    return shell if type(shell).__module__.startswith("autograder.") else None


def install() -> None:
    if shell := graders_shell():
        PICTURES.shell = shell
        shell.events.register("post_run_cell", PICTURES.end_cell)


def png_bundle(png: bytes) -> Bundle:
    return {"image/png": base64.b64encode(png).decode()}
