"""Feedback to re-upload to Canvas.

Canvas takes the first two numbers in a name for the user and for a file that they handed in. It gives the
student ours under the name of that file, so ours has to be of the same type.
"""

import html
import re
from pathlib import PurePosixPath

import nbformat
import nh3

from autograder.integrations.canvas.download import CanvasName
from autograder.integrations.lms_sheet import FeedbackFile
from autograder.model.archive import zip_bytes
from autograder.report.outputs import FEEDBACK

_BY_HAND = "Attach their pages in SpeedGrader"
_NO_FILE = f"Canvas will skip the feedback of those who handed in no file there. {_BY_HAND}"
_OTHER_TYPE = f"Canvas will skip the feedback of those whose file was no notebook or zip. {_BY_HAND}"


def feedback_file(name: str, user: str, upload: CanvasName | None, page: bytes) -> FeedbackFile:
    """`upload` is the last that the student handed in on Canvas."""
    # A group's name such as `team_1` must not give Canvas a number.
    name = re.sub(r"^(\d*|anon)$", r"student\g<0>", re.sub(r"[\W_]", "", name.lower())[:60])
    late = "_LATE" if upload and upload.late else ""
    start = f"anon_{user}" if upload and upload.anonymous else f"{name}{late}_{user}"
    if upload is None or not upload.attachment:
        return FeedbackFile(f"{start}_{FEEDBACK}", page, _NO_FILE)
    match suffix := PurePosixPath(upload.own_name).suffix.lower():
        case ".ipynb" | ".json" | "":
            page = _as_notebook(page)
        case ".zip":
            page = zip_bytes({FEEDBACK: page})
        case ".txt":
            page = re.sub(r"\n\s*\n", "\n\n", html.unescape(_body(page, tags=set()))).strip().encode()
        case ".html" | ".htm":
            pass
        case _:
            return FeedbackFile(f"{start}_{FEEDBACK}", page, _OTHER_TYPE)
    return FeedbackFile(f"{start}_{upload.attachment}_feedback{suffix}", page)


def _body(page: bytes, tags: set[str]) -> str:
    """The page without its styles. The ids are kept for its links to cells and tasks."""
    return nh3.clean(
        page.decode(),
        tags=tags,
        attributes={**nh3.ALLOWED_ATTRIBUTES, "*": {"id"}},
        clean_content_tags={"title", "style"},
        url_schemes={"data", "http", "https"},
    )


def _as_notebook(page: bytes) -> bytes:
    """One cell. As a single line with no `$` or backslash, none of it is read as Markdown or maths."""
    body = _body(page, {*nh3.ALLOWED_TAGS, "section"}).translate(
        {ord(sign): f"&#{ord(sign)};" for sign in "\n\r$\\"}
    )
    cell = nbformat.v4.new_markdown_cell(f"<div>{body}</div>", id="feedback")
    return str(nbformat.writes(nbformat.v4.new_notebook(cells=[cell]))).encode()
