"""A term and its regrade requests, as staff read them in the terminal."""

from collections import Counter
from collections.abc import Sequence

from autograder.gradebook.requests import Thread
from autograder.gradebook.term import Term
from autograder.gradebook.term_total import TermEntry, TermTotal
from autograder.model.counting import counted
from autograder.report.printing import say, table
from autograder.report.wording import points

_WITHOUT_POINTS = {"upcoming": "", "waiting": "?"}


def show_term(term: Term, totals: Sequence[TermTotal]) -> None:
    header = ["Student", *term.books, "Total", "Name"]
    rows = [
        [total.person.id, *map(_cell, total.entries.values()), _total(total), total.person.name]
        for total in totals
    ]
    table(header, rows, numbers=range(1, len(header) - 1))
    say("", f"{counted(len(rows), 'student')}. A score in brackets is dropped, and one with ? is not final.")
    for name, book in term.books.items():
        waiting = Counter(blocker for total in totals for blocker in total.entries[name].blockers)
        say(*(f"{name}: {count} not final, as {blocker}." for blocker, count in waiting.items()))
        if requests := book.requests.all(open_only=True):
            say(f"{name}: {counted(len(requests), 'regrade request')} to answer.")
    say(*term.notices())


def show_person(total: TermTotal) -> None:
    person = total.person
    say(" ".join(filter(None, [person.id, person.name, person.email, person.section])), "")
    rows = [
        [
            name,
            _cell(entry),
            points(entry.assignment.max_score),
            entry.slip_days or "",
            _remarks(entry, person.id),
        ]
        for name, entry in total.entries.items()
    ]
    table(["Assignment", "Score", "Of", "Slip days", "Remarks"], rows, numbers=range(1, 4))
    say("", f"Total: {_total(total) or 'none yet'}")
    if total.slip_days_left is not None:
        say(f"Slip days left: {total.slip_days_left}")


def _cell(entry: TermEntry) -> str:
    if entry.points is None:
        text = _WITHOUT_POINTS.get(entry.state, entry.state)
    else:
        text = points(entry.points) + "?" * bool(entry.blockers)
    return f"({text})" if entry.dropped else text


def _total(total: TermTotal) -> str:
    if total.total is None:
        return ""
    scale = "%" if total.weighted else f" of {points(total.out_of)}"
    return f"{points(total.total)}{scale}{'' if total.final else '?'}"


def _remarks(entry: TermEntry, person: str) -> str:
    student = entry.student
    remarks = [
        student and student.id != person and f"handed in as {student.id}",
        student and student.group_name and f"in {student.group_name}",
        entry.dropped and "dropped",
        *entry.blockers,
    ]
    return "; ".join(remark for remark in remarks if isinstance(remark, str) and remark)


def show_requests(threads: Sequence[tuple[str, Thread]]) -> None:
    """Each comes with its assignment's id."""
    for assignment, thread in threads:
        state = "open" if thread.open else "answered"
        say(f"{assignment}, request {thread.id} ({state}): {thread.student}, {thread.label}")
        say(*(f"  {m.at:%Y-%m-%d %H:%M} UTC, {m.who}: {m.text}" for m in thread.messages), "")
    if not threads:
        say("No regrade request awaits an answer.")
