import json
from functools import cache
from pathlib import Path

import pytest

from autograder.course.data import DataUnavailable
from autograder.course.loader import load_course
from tests.support.classroom import cli

ROOT = Path(__file__).resolve().parents[2]
HOMES = ROOT / "tests/cases/homes"


@pytest.fixture(scope="session")
def course():
    return load_course(ROOT)


@pytest.fixture(scope="session")
def available(course):
    """An assignment by its id. The test is skipped if its data cannot be had."""

    def find(name):
        assignment = course.assignment(name)
        try:
            course.data_files(assignment)
        except DataUnavailable as error:
            pytest.skip(f"{name} needs data that is not here: {error}")
        return assignment

    return find


@pytest.fixture(scope="session")
def grade(available, tmp_path_factory):
    """Each student's `result.json`, after the command has graded a folder."""
    return lambda name, folder: _grade(ROOT, available(name).id, folder, tmp_path_factory.mktemp("grades"))


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """The same for a class of the course in homes/, by the name of its folder."""
    return cache(
        lambda name: _grade(HOMES / "course", "homes", HOMES / name, tmp_path_factory.mktemp("grades"))
    )


def _grade(course, assignment, folder, out):
    cli("grade", assignment, folder, "--out", out, "--course", course)
    return {path.parent.name: json.loads(path.read_bytes()) for path in out.glob("*/result.json")}
