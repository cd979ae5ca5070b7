"""Images pasted into a Markdown cell. Colab writes them into the text, and Jupyter attaches them."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

MAX_CHARACTERS = 16 << 20
"""The most image data that one notebook's text takes in."""

IMAGE = re.compile(
    r"!\[[^\[\]\n]*\](?:\((?:[^()\n]|\([^()\n]*\))*+\)|\[[^\[\]\n]*\])|<img\b[^<>]*>"
    r"|^ {0,3}\[[^\[\]\n]+\]: *<?data:image/.*",
    re.IGNORECASE | re.MULTILINE,
)
"""An image in Markdown or HTML, or the line that defines one for a reference."""
DATA = re.compile(r"(?<=;base64,)[A-Za-z0-9+/]{40,}={0,2}")

_ATTACHMENT = re.compile(r"attachment:(?P<name>(?:[^()\"'<>\n]|\([^()\n]*\))+?)(?=\s*[)\"'>])")
_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def with_attachments(cell: Mapping[str, Any], source: str, room: int = MAX_CHARACTERS) -> str:
    """The cell's `source` with its attached images written in, as far as `room` characters allow."""
    attached = cell.get("attachments")
    if not isinstance(attached, dict):
        return source

    def address(found: re.Match[str]) -> str:
        nonlocal room
        bundle = attached.get(found["name"]) or attached.get(unquote(found["name"]))
        for kind in _TYPES:
            pieces = bundle.get(kind, "") if isinstance(bundle, dict) else ""
            data = "".join(map(str, pieces)) if isinstance(pieces, list) else str(pieces)
            room -= len(data)
            if data and room >= 0:
                return f"data:{kind};base64,{re.sub(r'[^A-Za-z0-9+/=]', '', data)}"
        return found[0]

    return _ATTACHMENT.sub(lambda found: address(found) if room > 0 else found[0], source)


def without_images(text: str) -> str:
    """For plain text, such as a spreadsheet's cell."""
    return IMAGE.sub("[image]", text)
