"""Reads a notebook as it was handed in, whichever program and format version saved it."""

import json
import re
from itertools import groupby
from typing import Any

from nbformat import NotebookNode, from_dict

from autograder.model import pasted_images
from autograder.model.errors import AutograderError

MAX_CELLS = 5000
MAX_SOURCE_CHARACTERS = 20_000_000
MAX_OUTPUTS = 500
"""Of one cell, once neighbouring texts are joined."""
_MAX_SAVED_OUTPUTS = 20_000
COACH_OUTPUT = "autograder_coach"
"""The key in the metadata of the coach's outputs. They are no part of the work, so they are never read."""

_SAVE_AGAIN = "Save it again from Jupyter or Colab as an .ipynb file."
_OTHER_FILES = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip archive or an Office document",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"{\\rtf": "a rich-text document",
    b"<": "a web page",
}
_FORMAT_3_OUTPUTS = {"text": "text/plain", "png": "image/png", "html": "text/html", "latex": "text/latex"}


class Unreadable(AutograderError):
    """The file is no notebook that can be run. The message is for the student."""


def read_notebook(data: bytes) -> NotebookNode:
    """The notebook in format 4.5 with fresh cell ids. Damage that leaves the cells readable is ignored."""
    document = _parse(data)
    version = document.get("nbformat")
    if isinstance(version, int) and version > 4:
        raise Unreadable(f"The notebook is in format {version}. The newest that can be read is 4.")
    if "worksheets" in document and "cells" not in document:
        document["cells"] = [
            c for sheet in _dicts(document["worksheets"]) for c in _dicts(sheet.get("cells"))
        ]
    if not isinstance(document.get("cells"), list):
        raise Unreadable(f"The file is JSON but has no list of cells, so it is no notebook. {_SAVE_AGAIN}")
    if len(document["cells"]) > MAX_CELLS:
        raise Unreadable(f"The notebook has {len(document['cells']):,} cells. The limit is {MAX_CELLS:,}.")
    cells = [_cell(cell, position) for position, cell in enumerate(_dicts(document["cells"]))]
    if not cells:
        raise Unreadable("The notebook has no cells.")
    if sum(len(cell["source"]) for cell in cells) > MAX_SOURCE_CHARACTERS:
        raise Unreadable(f"The notebook's cells hold over {MAX_SOURCE_CHARACTERS:,} characters, the limit.")
    room, outputs_left = pasted_images.MAX_CHARACTERS, _MAX_SAVED_OUTPUTS
    for cell, saved in zip(cells, _dicts(document["cells"]), strict=True):
        if cell["cell_type"] == "markdown":
            typed = cell["source"]
            cell["source"] = pasted_images.with_attachments(saved, typed, room)
            room -= len(cell["source"]) - len(typed)
        elif cell["cell_type"] == "code":
            cell["outputs"] = _saved_outputs(saved.get("outputs"), min(MAX_OUTPUTS, outputs_left))
            outputs_left -= len(cell["outputs"])
    notebook: NotebookNode = from_dict(
        {"nbformat": 4, "nbformat_minor": 5, "metadata": _metadata(document), "cells": cells}
    )
    return notebook


def _parse(data: bytes) -> dict[str, Any]:
    start = data.lstrip()[:8]
    if not start:
        raise Unreadable("The file is empty.")
    for signature, kind in _OTHER_FILES.items():
        if start.startswith(signature):
            raise Unreadable(f"The file is {kind}, not a notebook. {_SAVE_AGAIN}")
    try:
        document = json.loads(data, strict=False, object_hook=_printed_as_text)
    except UnicodeDecodeError as error:
        raise Unreadable(f"The file is not UTF-8 text (byte {error.start:,}). {_SAVE_AGAIN}") from error
    except json.JSONDecodeError as error:
        raise Unreadable(f"{_damage(error)} {_SAVE_AGAIN}") from error
    except (RecursionError, ValueError) as error:
        raise Unreadable(f"The file is damaged. {_SAVE_AGAIN}") from error
    if not isinstance(document, dict):
        raise Unreadable(f"The file is JSON but no notebook. {_SAVE_AGAIN}")
    return document


def _printed_as_text(item: dict[str, Any]) -> dict[str, Any] | str:
    """A loop that prints can save an output a line. As a dict, each takes ten times its size in the file."""
    return _text(item.get("text")) if item.get("output_type") == "stream" else item


def _damage(error: json.JSONDecodeError) -> str:
    if not error.doc.lstrip().startswith("{"):
        return "The file is plain text or a script, not a notebook."
    if "\n<<<<<<< " in error.doc:
        return "The notebook holds an unresolved merge conflict."
    if error.msg.startswith("Unterminated") or not re.search(r"[\]}]", error.doc[error.pos :]):
        return "The notebook is cut off, as when an upload or a save stops half way."
    return f"The notebook is damaged at line {error.lineno}."


def _dicts(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _text(value: Any) -> str:
    pieces = value if isinstance(value, list) else [value]
    text = "".join(piece for piece in pieces if isinstance(piece, str))
    # JSON can spell half a surrogate pair, which no file or database accepts.
    return text.encode(errors="replace").decode().replace("\r\n", "\n")


def _metadata(owner: dict[str, Any]) -> dict[str, Any]:
    """Only the graders' own keys, and only their plain values: nothing else in there is ever read."""
    metadata = owner.get("metadata")
    if not isinstance(metadata, dict):
        return {}
    kept: dict[str, Any] = {
        section: {
            key: _text(value) if isinstance(value, str) else value
            for key, value in metadata[section].items()
            if isinstance(value, str | int | float)
        }
        for section in ("autograder", "otter", "nbgrader")
        if isinstance(metadata.get(section), dict)
    }
    # Otter reads these two lists.
    if tags := _words(metadata.get("tags")):
        kept["tags"] = tags
    if "otter" in kept and (tests := _words(metadata["otter"].get("tests"))):
        kept["otter"]["tests"] = tests
    return kept


def _words(value: Any) -> list[str]:
    return [_text(item) for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _cell(cell: dict[str, Any], position: int) -> dict[str, Any]:
    kind = cell.get("cell_type")
    source = _text(cell.get("source", cell.get("input")))
    common = {"id": f"cell-{position}", "metadata": _metadata(cell), "source": source}
    if kind == "code":
        return common | {"cell_type": "code", "execution_count": None}
    if kind == "heading":
        level = cell["level"] if cell.get("level") in range(1, 7) else 1
        common["source"] = f"{'#' * int(level)} {source}"
    return common | {"cell_type": "raw" if kind == "raw" else "markdown"}


def _saved_outputs(saved: Any, most: int) -> list[dict[str, Any]]:
    outputs: list[dict[str, Any]] = []
    for kind, run in groupby(saved if isinstance(saved, list) else [], type):
        items = list(run)
        found = [{"text": "".join(items)}] if kind is str else _dicts(items)
        found = [output for output in found if not _is_from_the_coach(output)]
        outputs += map(_saved_output, found[: most - len(outputs)])
    return outputs


def _is_from_the_coach(output: dict[str, Any]) -> bool:
    metadata = output.get("metadata")
    return isinstance(metadata, dict) and COACH_OUTPUT in metadata


def _saved_output(output: dict[str, Any]) -> dict[str, Any]:
    data = output.get("data")
    if not isinstance(data, dict):
        data = {mime: output[key] for key, mime in _FORMAT_3_OUTPUTS.items() if key in output}
    if "ename" in output:
        data = {"text/plain": f"{_text(output['ename'])}: {_text(output.get('evalue'))}"}
    shown = {mime: _text(value) for mime, value in data.items() if mime.startswith(("text/", "image/"))}
    return {"output_type": "display_data", "metadata": {}, "data": shown}
