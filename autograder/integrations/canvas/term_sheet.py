"""Fills the column of each of a term's assignments in one Canvas gradebook."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from autograder.gradebook.enrolments import match_people
from autograder.gradebook.term import Term
from autograder.gradebook.term_total import TermTotal
from autograder.gradebook.totals import listed
from autograder.intake.sheets import Sheet, read_sheet
from autograder.integrations.canvas.sheet import HEADINGS, CanvasSheet, NoColumn, canvas_people
from autograder.integrations.lms_sheet import matched_rows
from autograder.model.errors import AutograderError

_NEEDS = "Canvas's `Student`, `ID` and `Section`. A Moodle worksheet is one assignment's: export its folder"
_EXCUSED_THERE = "Left excused in Canvas, but counted in totals.csv until you run `autograder excuse`"


def fill_term_sheet(
    term: Term, path: Path, columns: Mapping[str, str], table: Sequence[TermTotal], withheld: bool
) -> tuple[bytes, list[str]]:
    """Returns the sheet and notes. With `withheld`, a score that is not final is left out."""
    sheet = read_sheet(path, lambda headings: headings >= HEADINGS, _NEEDS)
    if (rows := canvas_people(sheet)) is None:
        raise AutograderError(f"{path.name} needs a header row with {_NEEDS}.")
    found, totals = _columns(term, sheet, columns, table), {total.person.id: total for total in table}
    people = match_people(term.database, [person for _, person in rows])
    if totals and not totals.keys() & people:
        raise AutograderError(f"No row of {sheet.name} matches anyone here. A roster can join them.")
    remarks, count = defaultdict(list), 0
    for row, _, person in matched_rows(sheet, rows, people):
        for name, column in found.items() if person in totals else ():
            entry = totals[person].entries[name]
            points = None if withheld and entry.blockers else entry.points
            if column.refusal(row) and entry.counts:
                remarks[f"{name}: {_EXCUSED_THERE}"].append(person)
                continue
            written, said = column.enter(row, points, entry.assignment.max_score, entry.state == "excused")
            count += written
            for remark in said:
                remarks[f"{name}: {remark}"].append(person)
    scored = [one.person.id for one in table if any(e.points is not None for e in one.entries.values())]
    absent = [person for person in scored if person not in people]
    remarks[f"Not found in {sheet.name}, so their scores must be entered by hand"] = absent
    headings = ", ".join(f"{name} under {sheet.header[column.grade]!r}" for name, column in found.items())
    return sheet.as_csv(), [f"Filled in {count} grades: {headings}.", *listed(remarks)]


def _columns(
    term: Term, sheet: Sheet, named: Mapping[str, str], table: Sequence[TermTotal]
) -> dict[str, CanvasSheet]:
    """An assignment that has no scores yet needs no column."""
    found: dict[str, CanvasSheet] = {}
    for name, book in term.books.items():
        if named.get(name) == "":
            continue
        try:
            column = CanvasSheet(sheet, book.assignment, named.get(name))
        except NoColumn as error:
            if any(total.entries[name].points is not None for total in table):
                option = f"--column {name}=HEADING, or --column {name}= to leave it out"
                raise AutograderError(str(error).replace("--column", option)) from error
            continue
        if rival := next((other for other in found if found[other].grade == column.grade), None):
            raise AutograderError(
                f"{rival} and {name} both fit the column {sheet.header[column.grade]!r}. "
                "Name the column of each (--column ID=HEADING)."
            )
        found[name] = column
    return found
