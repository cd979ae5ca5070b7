"""Answers an export form, of an assignment or of the term, with one zip."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from fastapi import Response

from autograder.gradebook.totals import Unfinished
from autograder.model.archive import zip_bytes
from autograder.web.request import PageRequest
from autograder.workflows.export import Exported

_UNFINISHED: dict[str, Unfinished] = {"skip": "skip", "include": "include"}


def export_zip(request: PageRequest, name: str, export: Callable[..., Exported]) -> Response:
    unfinished = _UNFINISHED.get(request.text("unfinished"), "refuse")
    with request.saved_sheet("sheet") as sheet, tempfile.TemporaryDirectory() as out:
        exported = export(Path(out), sheet, unfinished=unfinished, who=request.who)
        files = {path.name: path.read_bytes() for path in exported.files}
    if exported.notes:
        files["READ-ME-FIRST.txt"] = "\n".join([*exported.notes, ""]).encode()
    return request.done_with_file(f"{name}-export.zip", zip_bytes(files))
