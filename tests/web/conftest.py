import pytest

from autograder.gradebook.book import Gradebook, Setup
from tests.support.classroom import REVIEW, hand_in, scored
from tests.support.course import make_course
from tests.support.web import Person, new_site


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path / "course")


@pytest.fixture
def book(tmp_path, course):
    with Gradebook.create(tmp_path / "out", course.assignment("tiny"), Setup(source=course.root)) as book:
        yield book


@pytest.fixture
def two_graded(book):
    hand_in(book, "student-01", scored("First answer.", [REVIEW]))
    hand_in(book, "student-02", scored("Second answer.", [REVIEW], fit=1))


@pytest.fixture
def site(book, two_graded):
    return new_site(book)


@pytest.fixture
def staff(site):
    return Person.of(site, "staff", "ta-1")


@pytest.fixture
def student(site):
    return Person.of(site, "student", "student-01")
