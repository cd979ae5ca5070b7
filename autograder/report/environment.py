"""The template environment of the reports. The web pages extend it."""

import hashlib
from base64 import b64encode
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from autograder.model.counting import counted
from autograder.model.pasted_images import without_images
from autograder.model.results import Finding
from autograder.report import notebook, wording
from autograder.report.markup import markdown, with_code
from autograder.report.timeline import timeline_rows

STYLESHEET = (files("autograder.report") / "templates" / "report.css").read_text(encoding="utf-8")
STYLE_HASH = f"'sha256-{b64encode(hashlib.sha256(STYLESHEET.encode()).digest()).decode()}'"


def _worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: list(wording.VERDICTS).index(finding.status))


def make_environment(*packages: str) -> Environment:
    """Templates come from each package's `templates` folder, then from the reports' own."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, "autograder.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        markdown=markdown,
        with_code=with_code,
        highlighted=notebook.highlighted,
        output_html=notebook.output_html,
        figures=notebook.figures,
        points=wording.points,
        counted=counted,
        without_images=without_images,
        rule=wording.rule,
        worst_first=_worst_first,
    )
    environment.globals.update(
        VERDICTS=wording.VERDICTS, STATUSES=wording.STATUSES, timeline_rows=timeline_rows
    )
    return environment


_reports = make_environment()


def render_document(template: str, **values: Any) -> str:
    """A page that needs no other file, and whose policy forbids script and every request."""
    return _reports.get_template(template).render(
        stylesheet=Markup(STYLESHEET), style_hash=Markup(STYLE_HASH), **values
    )
