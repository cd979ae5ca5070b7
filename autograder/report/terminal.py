"""One assignment's class, as staff read it in the terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from autograder.gradebook.book import Gradebook
from autograder.gradebook.grade import StudentGrade
from autograder.gradebook.totals import some
from autograder.model.counting import counted
from autograder.report.outputs import grade_remarks
from autograder.report.printing import say, table
from autograder.report.wording import points


def show_class(book: Gradebook) -> None:
    assignment = book.assignment
    statuses: Counter[str] = Counter()
    groups: dict[str, list[str]] = defaultdict(list)
    rows, notes = [], []
    has_roster = any(student.on_roster for student in book.students.all())
    for grade in book.grades():
        student, result = grade.student, grade.result
        scores = (
            {t.id: "?" if t.score is None else "" if t.skipped else points(t.score) for t in result.tasks}
            if result
            else {}
        )
        total = "" if grade.total is None else points(grade.total)
        rows.append(
            [student.id, *(scores.get(task, "") for task in assignment.task_ids), total, _remark(grade)]
        )
        statuses[grade.status] += 1
        for blocker in grade.blockers:
            groups[f"Not final, as {blocker}"].append(student.id)
        if grade.status == "missing" and not student.excused:
            groups["Missing"].append(student.label)
        if has_roster and not student.on_roster and not student.is_group:
            groups["Not on the roster"].append(student.id)
        if grade.attempt and grade.attempt.note:
            notes.append(f"{student.id}: {grade.attempt.note}")
    header = ["Student", *assignment.task_ids, f"of {points(assignment.max_score)}", "Remarks"]
    table(header, rows, numbers=range(1, len(header) - 1))
    tally = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    say("", f"{counted(len(rows), 'student')}: {tally}.", *notes)
    say(
        *(
            f"{label}: {some(students, 50 if label == 'Missing' else 8)}."
            for label, students in groups.items()
        )
    )
    if statuses["grader_error"]:
        say("A grader_error is no fault of the student's, and has no score. `grade` tries it again.")


def _remark(grade: StudentGrade) -> str:
    if grade.result is None or grade.status != "graded":
        status = f"{grade.status}: {grade.result.reason}" if grade.result else grade.status
        return ", ".join([status, *grade_remarks(grade)])
    findings = (f"{f.id}{'?' * (f.status == 'review')}" for f in grade.result.invariants if f.contestable)
    errors = [task.id for task in grade.result.tasks if task.error and not task.skipped]
    remarks = [
        *dict.fromkeys(findings),
        f"error in {' '.join(errors)}" if errors else "",
        f"late (-{points(grade.late.penalty)})" if grade.late.penalty else "",
        counted(grade.late.slip_days, "slip day") if grade.late.slip_days else "",
        *grade_remarks(grade),
    ]
    return f"{grade.first_cause} {', '.join(filter(None, remarks))}".strip()


class Scores(NamedTuple):
    total: str
    tasks: dict[str, str]


def scores_now(book: Gradebook) -> dict[str, Scores]:
    return {
        grade.student.id: Scores(
            grade.status if grade.total is None else points(grade.total),
            {task.id: points(task.score) for task in grade.result.tasks},
        )
        for grade in book.grades()
        if grade.result
    }


def show_moves(before: dict[str, Scores], after: dict[str, Scores]) -> None:
    rows = [
        [student, old.total, new.total, _task_moves(old, new)]
        for student, old in before.items()
        if (new := after.get(student, old)) != old
    ]
    if rows:
        table(["Student", "Was", "Now", "Tasks"], rows, numbers=range(1, 3))
    say(f"{counted(len(rows), 'score')} moved.", "")


def _task_moves(old: Scores, new: Scores) -> str:
    moves = (
        (task, old.tasks.get(task, points(None)), new.tasks.get(task, points(None)))
        for task in old.tasks | new.tasks
    )
    return ", ".join(f"{task}: {was} to {now}" for task, was, now in moves if was != now)


def show_second_looks(book: Gradebook) -> None:
    for grade in book.grades():
        if grade.status == "grader_error" and grade.result:
            say(f"{grade.student.id}: grader_error: {grade.result.reason}")
        changed = (
            f"{case.key} changed after it was dismissed" for case in grade.cases if case.replaces_dismissed
        )
        say(*(f"{grade.student.id}: look again, as {why}." for why in (*grade.flags.values(), *changed)))


def show_findings(grades: Iterable[StudentGrade], failed_too: bool) -> None:
    rows = []
    for grade in grades:
        for case in grade.cases:
            decided = case.decision and ("upheld" if case.decision.upheld else "dismissed")
            state = decided or case.finding.status + ", was dismissed" * case.replaces_dismissed
            if failed_too or case.awaits_review:
                rows.append([grade.student.id, case.key, state, case.finding.message])
    if rows:
        table(["Student", "Finding", "State", "What happened"], rows)
    else:
        say("There are no findings." if failed_too else "No finding awaits a review.")


def show_student(book: Gradebook, grade: StudentGrade) -> None:
    student = grade.student
    say(" ".join(filter(None, [student.id, student.name, student.email])), "")
    attempts = [
        [
            f"{attempt.number}{' (counts)' * (attempt.id == student.counted)}",
            attempt.submitted_at or {True: "late", False: "on time", None: "unknown"}[attempt.late],
            attempt.status,
            attempt.sha256[:12],
            attempt.filename,
        ]
        for attempt in book.attempts.of(student.id)
    ]
    table(["Attempt", "Handed in", "Status", "Checksum", "File"], attempts)
    if grade.result and grade.result.tasks:
        say("")
        tasks = [
            [task.id, points(task.score), points(task.max_score), grade.comments.get(task.id, "")]
            for task in grade.result.tasks
        ]
        table(["Task", "Score", "Of", "Comment"], tasks, numbers=range(1, 3))
    say(
        "",
        f"Total: {points(grade.total)}. {_remark(grade)}".strip(),
        *(cause.message for cause in (grade.result.causes[1:] if grade.result else [])),
        *filter(None, [grade.late_note]),
        *(f"Not final: {blocker}." for blocker in grade.blockers),
    )
    if student.extended_to or student.lateness_waived:
        say("Lateness is waived." if student.lateness_waived else f"Extended to {student.extended_to}.")
