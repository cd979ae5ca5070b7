"""`autograder export TERM`: every total, and every assignment's column of a Canvas gradebook."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from autograder.gradebook.term import Term
from autograder.gradebook.term_total import TermEntry, TermTotal
from autograder.gradebook.totals import EXCUSED, Unfinished, listed, refuse_unfinished
from autograder.intake.sheets import csv_bytes
from autograder.integrations.canvas.term_sheet import fill_term_sheet
from autograder.model.errors import AutograderError
from autograder.report.outputs import write_outputs
from autograder.workflows.export import Exported, write_export
from autograder.workflows.term_totals import class_table


def export_term(
    term: Term,
    out: Path,
    sheet: Path | None = None,
    *,
    columns: Sequence[str] = (),
    unfinished: Unfinished = "refuse",
    who: str,
) -> Exported:
    """Writes `totals.csv` and, given Canvas's gradebook, `upload-canvas.csv`.

    `columns` are ID=HEADING. With no heading, the assignment stays out of the sheet.
    """
    term.refresh()
    for book in term.books.values():
        write_outputs(book)
    table = class_table(term, datetime.now(UTC))
    if unfinished == "refuse":
        waiting = defaultdict(list)
        for total, name, entry in _entries(table):
            for blocker in entry.blockers:
                waiting[f"{name}: {blocker}"].append(total.person.id)
        refuse_unfinished(waiting)
    withheld = unfinished != "include"
    files = {out / "totals.csv": _totals_csv(term, table, withheld)}
    notes: list[str] = []
    if sheet:
        data, notes = fill_term_sheet(term, sheet, _named_columns(term, columns), table, withheld)
        files = {out / "upload-canvas.csv": data, **files}
    write_export(out, files, sheet)
    notes += [*_notes(table, withheld), *term.notices()]
    term.database.log(who, f"Exported the term's totals of {len(table)}", why=" ".join(notes))
    return Exported(list(files), notes)


def _entries(table: Sequence[TermTotal]) -> Iterator[tuple[TermTotal, str, TermEntry]]:
    return ((total, name, entry) for total in table for name, entry in total.entries.items())


def _named_columns(term: Term, columns: Sequence[str]) -> dict[str, str]:
    named = {}
    for column in columns:
        assignment, equals, heading = column.partition("=")
        if not equals:
            raise AutograderError(f"For a term, give --column as ID=HEADING, not {column!r}.")
        term.book(name := assignment.strip())  # It refuses an id that the term lacks.
        named[name] = heading.strip()
    return named


def _totals_csv(term: Term, table: Sequence[TermTotal], withheld: bool) -> bytes:
    def cell(entry: TermEntry) -> object:
        return EXCUSED if entry.state == "excused" else None if withheld and entry.blockers else entry.points

    rows = (
        [one.person.id, *map(cell, one.entries.values()), one.total if one.final or not withheld else None]
        for one in table
    )
    return csv_bytes([["student", *term.books, "total"], *rows])


def _notes(table: Sequence[TermTotal], withheld: bool) -> list[str]:
    now = datetime.now(UTC)
    kinds: dict[str, Callable[[TermEntry], object]] = {
        "Left out as unfinished" if withheld else "Exported although unfinished": lambda e: e.blockers,
        "Left empty, and counted as zero, with nothing handed in": lambda e: e.state == "missing",
        "Left empty, and counted as zero, as the file could not be graded": lambda e: e.state == "unscored",
        "Not counted yet, as an extension is running": lambda e: (
            e.state == "upcoming"
            and e.assignment.deadline
            and e.assignment.deadline.due < now < (e.due or now)
        ),
    }
    notes = listed(
        {
            label: [f"{total.person.id} ({name})" for total, name, entry in _entries(table) if applies(entry)]
            for label, applies in kinds.items()
        }
    )
    for name in table[0].entries if table else ():
        assignment = table[0].entries[name].assignment
        if not any(total.entries[name].counts for total in table):
            notes.append(f"{name} counts for nobody yet.")
        elif table[0].weighted and assignment.weight is None and assignment.category is None:
            notes.append(f"{name} has no weight in the course's config, so it is not in the total.")
    return notes
