"""nbgrader and Otter assignments in a term's pages."""

import pytest

from autograder.course.loader import load_course
from autograder.gradebook.term import Term
from autograder.web.site import Site
from autograder.workflows.grading.background import BackgroundGrader
from autograder.workflows.term import add_roster, start_term
from tests.support import nbgrader
from tests.support.classroom import write_files
from tests.support.otter import notebook, ok_file, otter_zip
from tests.support.web import Person, eventually
from tests.web.sample_term import PEOPLE, in_hours

pytestmark = pytest.mark.slow
CONFIG = f"""\
course: Two graders
assignments:
  - {{id: ps1, source: source/ps1, deadline: {{due: {in_hours(24)}}}}}
  - {{id: hw, source: "dist/hw-*.zip", groups: false}}
"""


def write_source(root, points=3):
    cells = [
        nbgrader.text("# Doubling\n\nWrite a function that doubles its number."),
        nbgrader.solution("double", "def double(n):\n" + nbgrader.marked("return 2 * n", "    ")),
        nbgrader.graded("doubles", points, nbgrader.hidden("assert double(21) == 42, 'SECRET'")),
        nbgrader.manual("why", 2, nbgrader.marked("SECRET reason")),
    ]
    return nbgrader.make_source(root, {"one.ipynb": cells})


def write_zip(root, number, points):
    (root / "dist").mkdir(exist_ok=True)
    tests = {"q1": ok_file("q1", {"code": ">>> x  # SECRET\n7", "hidden": True}, points=points)}
    otter_zip(root / f"dist/hw-{number}.zip", tests, assignment_name="hw")


@pytest.fixture
def root(tmp_path):
    root = write_files(tmp_path / "course", {"grading_config.yml": CONFIG})
    write_source(root)
    write_zip(root, 1, points=4)
    return root


@pytest.fixture
def site(tmp_path, root):
    start_term(tmp_path / "term", load_course(root))
    with Term.open(tmp_path / "term") as term:
        add_roster(term, PEOPLE, who="test")
        site = Site(term, BackgroundGrader(term))
        site.grader.read_course()
        site.grader.start()
        yield site
        site.grader.stop()


def test_both_go_from_upload_to_the_terms_total_and_their_sources_are_followed(root, site, staff, student):
    books, cells = site.term.books, nbgrader.handout(root / "source/ps1", "one.ipynb")
    untouched = student.upload(nbgrader.written(cells).encode(), base="/a/ps1")
    assert untouched.status_code == 400 and "no work in it" in untouched.text
    worked = nbgrader.filled(cells, double="def double(n):\n    return n + n", why="It adds it to itself.")
    for name, work in [("ps1", nbgrader.written(worked)), ("hw", notebook("x = 7", name="hw"))]:
        assert "Receipt" in student.upload(work.encode(), base=f"/a/{name}").text
    eventually(lambda: all(book.attempts.progress()["graded"] for book in books.values()))

    assert "1 to mark in task why" in staff.read("/staff")
    answer = staff.get("/a/ps1/staff/mark/why").url.path
    assert "It adds it to itself." in staff.read(answer)
    staff.send(answer, answer, adjustment="1")
    for name in books:
        staff.post(f"/a/{name}/staff/publish")
        for page in ("", "/attempts/1", "/feedback"):
            assert "SECRET" not in student.get(f"/a/{name}/me{page}").text
        for page in ("", "/student?id=student-01", "/mark", "/review", "/requests", "/similarity"):
            staff.read(f"/a/{name}/staff{page}")
    assert "8 / 9" in student.read("/me")
    assert "4 / 5" in Person.of(site, "student", "student-02").read("/me")

    write_source(root, points=5)
    write_zip(root, 2, points=6)
    eventually(lambda: staff.read("/staff").count("1 to regrade") == 2)
    assert [book.assignment.max_score for book in books.values()] == [7, 6]
