"""Cuts outputs to their cap: in the kernel to keep a flood cheap, and again on arrival to be sure."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from autograder.evidence.cells import Output

CUT = "\n[The rest of this output was cut. That costs nothing.]\n"
MAX_OUTPUTS = 500
MAX_IMAGE_BYTES = 12 << 20

_KINDS: dict[str, Any] = {
    "image/png": "png",
    "image/svg+xml": "svg",
    "text/html": "html",
    "text/markdown": "markdown",
    "text/latex": "latex",
    "text/plain": "text",
}
_WIDGET = "application/vnd.jupyter.widget-view+json"
_BASE64 = re.compile(r"[A-Za-z0-9+/]+={0,2}")
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Allowance:
    """What one cell may still show. Images have their own, so that a flood of text hides no figure."""

    def __init__(self, characters: int, image_bytes: int = MAX_IMAGE_BYTES) -> None:
        self.characters = characters
        self.image_bytes = image_bytes
        self.is_cut = False

    def text(self, text: str) -> str:
        if self.is_cut:
            return ""
        self.characters -= len(text)
        self.is_cut = self.characters < 0
        return text[: self.characters] + CUT if self.is_cut else text

    def bundle(self, data: Mapping[str, Any]) -> dict[str, str]:
        """The richest form of a display that fits, or nothing."""
        for mime in _KINDS:
            value = data.get(mime)
            if not isinstance(value, str) or _WIDGET in data:
                continue
            if mime == "text/plain":
                return {mime: text} if (text := self.text(value)) else {}
            if mime.startswith("image/") and len(value) <= self.image_bytes:
                self.image_bytes -= len(value)
                return {mime: value}
            if mime.startswith("text/") and len(value) <= self.characters:
                # Displays are charged a minimum, since each costs far more to pass on than its length.
                self.characters -= min(max(len(value), 128), self.characters)
                return {mime: value}
        return {}


def plain(text: str) -> str:
    """Text without colour codes or half surrogate pairs."""
    return _COLOURS.sub("", text).encode(errors="replace").decode()


def kept_outputs(outputs: Iterable[Mapping[str, Any]], allowance: Allowance) -> list[Output]:
    """Notebook outputs as evidence, with neighbouring texts joined."""
    kept: list[Output] = []
    for output in outputs:
        is_stream = output["output_type"] == "stream"
        for mime, value in allowance.bundle(
            {"text/plain": output["text"]} if is_stream else output.get("data", {})
        ).items():
            kind = _KINDS[mime]
            data = plain(value) + ("\n" if kind == "text" and not is_stream and value[-1] != "\n" else "")
            if kind == "png" and not _BASE64.fullmatch(data := "".join(data.split())):
                continue
            if kind == "text" and kept and kept[-1].kind == "text":
                kept[-1].data += data
            elif len(kept) < MAX_OUTPUTS:
                kept.append(Output(kind=kind, data=data))
    for shown in kept:
        if shown.kind == "text" and "\r" in shown.data:  # A progress bar leaves only its last state.
            shown.data = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in shown.data.split("\n"))
    return kept
