"""An audit in the terminal, as JSON and as a page."""

import json
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from autograder.judge.audit.audit import Audit
from autograder.model.counting import counted
from autograder.model.evidence import Evidence
from autograder.model.files import writing_to
from autograder.report.environment import render_document
from autograder.report.printing import plain, say

WIDTH = 100


def write_page(audit: Audit, evidence: Evidence | None, out: Path) -> Path:
    page = out / f"{audit.notebook}.html"
    content = render_document("audit.html", audit=audit, cells=evidence.log.cells if evidence else [])
    with writing_to(page, " Choose another --out."):
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(content, "utf-8")
    return page


def show(audit: Audit, page: Path) -> None:
    table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
    for finding in audit.invariants:
        status = finding.status.upper() if finding.contestable else finding.status
        text = finding.message + f"\nTo fix: {finding.advice}" * bool(finding.advice)
        table.add_row(status.replace("_", " "), finding.id, Text("\n".join(map(plain, text.split("\n")))))
    say(audit.notebook)
    Console(width=WIDTH).print(table)
    say(*(f"  Note: {note}" for note in audit.notes), f"  Timeline: {page}", "")


def show_tally(audits: list[Audit]) -> None:
    done = [audit for audit in audits if audit.status == "audited"]
    doubtful = sum(not a.failed and any(f.status == "review" for f in a.invariants) for a in done)
    say(
        f"{counted(len(audits), 'notebook')}: {sum(audit.failed for audit in done)} broke a rule, "
        f"{doubtful} more to review, {sum(not audit.complete for audit in done)} ran only in part, "
        f"{len(audits) - len(done)} not audited."
    )


def as_json(audits: list[Audit], of_folder: bool) -> str:
    dumped = sorted((audit.model_dump(mode="json") for audit in audits), key=lambda audit: audit["notebook"])
    if not of_folder:
        return json.dumps(dumped[0], indent=2)
    findings = [
        {"notebook": audit["notebook"], **finding} for audit in dumped for finding in audit["invariants"]
    ]
    return json.dumps({"format": 1, "invariants": findings, "notebooks": dumped}, indent=2)
