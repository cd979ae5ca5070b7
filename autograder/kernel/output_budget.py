"""Cuts outputs to their cap: in the kernel to keep a flood cheap, and again on arrival to be sure."""

import base64
from collections.abc import Mapping
from typing import Any

CUT = "\n[The rest of this output was cut. That costs nothing.]\n"
MAX_IMAGE_BYTES = 12 << 20
KINDS: dict[str, Any] = {
    "image/png": "png",
    "image/svg+xml": "svg",
    "text/html": "html",
    "text/markdown": "markdown",
    "text/latex": "latex",
    "text/plain": "text",
}
_WIDGET = "application/vnd.jupyter.widget-view+json"


class OutputBudget:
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
        for mime in KINDS:
            value = data.get(mime)
            if mime == "image/png" and isinstance(value, bytes):  # As `_repr_png_` gives it.
                value = base64.b64encode(value).decode()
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
