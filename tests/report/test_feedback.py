import re

import pytest

from autograder.course.config import Assignment
from autograder.judge.audit.audit import Audit
from autograder.model.cells import Cell, CellError, Output
from autograder.model.evidence import Evidence, Log
from autograder.model.results import Answer, CellActivity, CheckResult, Finding, Result, TaskResult
from autograder.report.environment import render_document
from autograder.report.timeline import timeline_rows
from tests.support.classroom import feedback_of
from tests.support.web import words

ASSIGNMENT = Assignment.model_validate(
    {
        "id": "lab",
        "title": "A lab",
        "tasks": [
            {"id": 1, "title": "Fit", "points": 6},
            {"id": 2, "title": "Test", "points": 2},
            {"id": 3, "title": "Why", "points": 2, "written": {"rubric": [{"text": "RUBRIC", "points": 2}]}},
        ],
        "invariants": {"test_once": {"opens": 2}},
    }
)
LEAK = Finding(
    id="no_leakage",
    status="fail",
    message="Cell 1 scaled all rows.",
    cell=1,
    task="1",
    cost=0.5,
    advice="Split first.",
)
MOMENTS = [
    CellActivity(cell=1, task="1", model_fits=90, test_rows_fitted=20),
    CellActivity(cell=2, task="2", model_fits=1, test_rows_predicted=20, models_on_test=1),
]


def submission(text="words"):
    error = CellError(name=text, message=text, traceback=text, hint=f"Hint: {text}")
    result = Result(
        max_score=10,
        tasks=[
            TaskResult(
                id="1",
                score=3,
                max_score=6,
                penalty=3,
                checks=[CheckResult(title="The model fits", passed=True, score=6, max_score=6)],
            ),
            TaskResult(
                id="2",
                score=0,
                max_score=2,
                error=error,
                error_cell=2,
                checks=[CheckResult(title="The error is right", passed=False, max_score=2, message=text)],
            ),
            TaskResult(id="3", score=None, max_score=2, answer=Answer(text=text, notes=["MARKER NOTE"])),
        ],
        invariants=[Finding(id="test_once", status="pass", message=text), LEAK],
        timeline=MOMENTS,
        notes=[text],
    )
    outputs = [
        Output(kind=kind, data=f"{text} {kind}")
        for kind in ("text", "html", "markdown", "latex", "svg", "png")
    ]
    cells = [
        Cell(kind="markdown", source=text),
        Cell(kind="code", number=1, task="1", source=text, status="ok", outputs=outputs),
        Cell(kind="code", number=2, task="1", source="", status="ok"),
        Cell(kind="code", number=2, task="2", source=text, status="error", error=error),
    ]
    return result, Evidence(Log(cells=cells))


def test_feedback_explains_points_errors_and_findings():
    text = words(feedback_of("student-01", ASSIGNMENT, *submission(), comments={"3": "Well put."}))
    for expected in [
        "3 / 10 so far",
        "The model fits 6 / 6",
        "Rule broken: leakage −3",
        "Cell 1 scaled all rows.",
        "Split first.",
        "Cell 2 stopped with",
        "Hint: words",
        "Task 3 awaits a mark",
        "Well put.",
        "90 model fits",
        "20 rows in a fit",
        "20 rows predicted by 1 model",
    ]:
        assert expected in text
    assert text.index("Broken") < text.index("Kept")


def test_an_error_above_the_first_task_is_shown_before_the_tasks():
    result, evidence = submission()
    error = CellError(name="FileNotFoundError", message="/home/me/data.csv", hint="Use a relative path.")
    evidence.log.cells.insert(0, Cell(kind="code", number=9, source="", status="error", error=error))
    text = words(feedback_of("student-01", ASSIGNMENT, result, evidence))
    assert text.index("Use a relative path.") < text.index("The model fits")


def test_feedback_holds_nothing_meant_for_staff():
    page = feedback_of("student-01", ASSIGNMENT, *submission())
    assert "RUBRIC" not in page
    assert "MARKER NOTE" not in page


def test_every_link_has_one_target_and_figures_are_inline():
    page = feedback_of("student-01", ASSIGNMENT, *submission())
    targets = re.findall(r' id="([^"]+)"', page)
    assert len(targets) == len(set(targets))
    assert set(re.findall(r'href="#?([^"]+)"', page)) <= set(targets)
    assert [address[:14] for address in re.findall(r'src="([^"]+)"', page)] == [
        "data:image/svg",
        "data:image/png",
    ]


@pytest.mark.parametrize(
    ("status", "says", "shows_reason"),
    [
        ("unreadable", "could not be read", True),
        ("wrong_assignment", "another assignment", True),
        ("grader_error", "not a zero", False),
    ],
)
def test_an_ungraded_submission_gets_its_cause_and_no_score(status, says, shows_reason):
    text = words(feedback_of("s", ASSIGNMENT, Result(status=status, reason="REASON", max_score=10), None))
    assert says in text
    assert "/ 10" not in text
    assert ("REASON" in text) == shows_reason


def audit_page(name, result, evidence, notes):
    audit = Audit(notebook=name, invariants=result.invariants, timeline=result.timeline, notes=notes)
    return render_document("audit.html", audit=audit, cells=evidence.log.cells)


def test_students_text_stays_text_in_both_reports():
    text = '"><script>alert(1)</script><img src=x onerror=alert(1)>'
    result, evidence = submission(text)
    for page in (
        feedback_of(text, ASSIGNMENT, result, evidence, {"3": text}),
        audit_page(text, result, evidence, [text]),
    ):
        assert "<script" not in page
        assert not re.search(r"<img[^>\"]*onerror", page)
        assert "&lt;script&gt;" in page


def test_audit_shows_findings_and_cells_without_scores():
    result, evidence = submission()
    text = words(audit_page("project.ipynb", result, evidence, ["It broke."]))
    for expected in ["project.ipynb", "1 broken", "1 kept", "Split first.", "90 model fits", "It broke."]:
        assert expected in text
    assert "point" not in text


def test_timeline_marks_the_opening_and_keeps_a_cell_that_only_a_finding_names():
    review = Finding(id="no_leakage", status="review", message="", cell=4)
    rows = timeline_rows([*MOMENTS, CellActivity(cell=3, task="2")], [LEAK, review], ASSIGNMENT)
    assert [(row.moment.cell, row.opens_test, row.findings) for row in rows] == [
        (1, False, [LEAK]),
        (2, True, []),
        (4, False, [review]),
    ]
    assert [row.bar for row in rows] == [100, 15.4, 0]
