import pytest

from tests.support.classroom import REVIEW, hand_in, new_book, scored
from tests.support.web import Person, new_site


@pytest.fixture
def book(tmp_path):
    with new_book(tmp_path) as book:
        hand_in(book, "student-01", scored("First answer.", [REVIEW]))
        hand_in(book, "student-02", scored("Second answer.", [REVIEW], fit=1))
        yield book


@pytest.fixture
def site(book):
    return new_site(book)


@pytest.fixture
def staff(site):
    return Person.of(site, "staff", "ta-1")


@pytest.fixture
def student(site):
    return Person.of(site, "student", "student-01")
