"""The templates and static files of the web pages."""

import hashlib
import secrets
from datetime import UTC, datetime
from functools import lru_cache
from importlib.resources import files
from urllib.parse import urlencode

from markupsafe import Markup

from autograder.intake.other_files import MISSING
from autograder.report.environment import STYLESHEET, make_environment
from autograder.report.wording import STATUSES
from autograder.web.stamps import stamp
from autograder.workflows.regrade_requests import LONGEST_TEXT

_static = files("autograder.web") / "static"
STATIC = {
    "site.css": (STYLESHEET + (_static / "site.css").read_text("utf-8"), "text/css"),
    "site.js": ((_static / "site.js").read_text("utf-8"), "text/javascript"),
    "forms.js": ((_static / "forms.js").read_text("utf-8"), "text/javascript"),
    "marking.js": ((_static / "marking.js").read_text("utf-8"), "text/javascript"),
}
"""By name: the content and its media type."""


@lru_cache(maxsize=10_000)  # The table of totals has one for each student and assignment.
def student_url(student: str) -> str:
    """An id can hold any character, so it goes in the query and not the path."""
    return f"/staff/student?{urlencode({'id': student})}"


def _when(moment: datetime) -> Markup:
    """The page's script turns it into the reader's own time zone."""
    return Markup('<time datetime="{}">{}</time>').format(
        moment.isoformat(), f"{moment:%d %b %Y, %H:%M:%S %Z}"
    )


templates = make_environment("autograder.web")
templates.filters.update(when=_when, student_url=student_url, stamp=stamp)
templates.globals.update(
    STATUSES={**STATUSES, "missing": "Nothing handed in", "pending": "Being graded"},
    LONGEST_TEXT=LONGEST_TEXT,
    MISSING=MISSING,
    UTC=UTC,
    new_form_id=lambda: secrets.token_hex(8),
    STATIC_VERSION=hashlib.sha256(repr(STATIC).encode()).hexdigest()[:12],
)
