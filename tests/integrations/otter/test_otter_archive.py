"""Zips that cannot be used are refused before anything runs, with the cause."""

import json
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.integrations.otter.archive import read_otter_zip
from autograder.integrations.otter.reports import CaseReport, QuestionReport
from autograder.integrations.otter.requirements import Requirements
from autograder.integrations.otter.scoring import Scorer
from autograder.model.errors import AutograderError
from tests.support.classroom import cli, zipped
from tests.support.course import make_course
from tests.support.otter import ok_file, otter_zip

TESTS = {"q1": ok_file("q1", ">>> 1\n1")}
ENVIRONMENT = """\
dependencies:
  - python=3.13
  - jupyter_server
  - conda-forge::graphviz>=2
  - pip:
    - otter-grader[grading,plugins]==5.0.0
    - numpy==1.0  # old
    - pywin32; sys_platform == 'nowhere'
    - no-such-package>=2
"""


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"lang": "r"}, "R assignment"),
        ({"files": {"tests/q2.R": "test"}}, "R assignment"),
        (
            {"plugins": [{"course.Late": {"days": 1}}, "course.Sheets"]},
            r"plugins \(course.Late, course.Sheets\)",
        ),
        ({"grade_from_log": True}, "grade_from_log"),
        ({"seed": "soon"}, "otter_config.json: seed: .*integer"),
        ({"files": {"files/../../x": ""}}, "leads out of the archive"),
        ({"files": {"environment.yml": "[1"}}, "not a conda environment"),
        ({"files": {"environment.yml": ENVIRONMENT}}, "pip install 'no-such-package>=2'$"),
        ({"tests": {}}, "no test files"),
    ],
)
def test_what_cannot_be_graded_is_named(tmp_path, settings, cause):
    archive = otter_zip(tmp_path / "a.zip", **{"tests": TESTS} | settings)
    with pytest.raises(AutograderError, match=cause):
        cli("grade", archive, tmp_path, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "no file"), (b"PK", "cannot be read as a zip"), (zipped({"a.ipynb": "{}"}), "not an Otter")],
)
def test_other_files_are_refused(tmp_path, content, cause):
    if content:
        (tmp_path / "a.zip").write_bytes(content)
    with pytest.raises(AutograderError, match=cause):
        read_otter_zip(tmp_path / "a.zip")


def test_a_zip_that_was_packed_again_reads_the_same(tmp_path):
    clean = otter_zip(tmp_path / "hw3-autograder_2027_01_01.zip", TESTS, {"files/.settings": "x"}, seed=1)
    with zipfile.ZipFile(clean) as archive:
        members = {f"hw3/{name}": archive.read(name) for name in archive.namelist()}
    members["hw3/otter_config.json"] = (
        json.dumps({"seed": 1}, indent=1).replace("\n", "\r\n").encode("utf-8-sig")
    )
    members |= {"__MACOSX/hw3/tests/._q1.py": b"\0", "hw3/tests/._q1.py": b"\0"}
    (again := tmp_path / "hw3-autograder.ZIP").write_bytes(zipped(members))
    for found in map(read_otter_zip, (clean, again)):
        assert (found.assignment_id, found.tests, found.config.seed) == ("hw3", ["tests/q1.py"], 1)
        assert found.unpack(tmp_path / "unpacked")[".settings"].read_text() == "x"


def test_other_versions_and_condas_packages_are_remarked_on(tmp_path):
    requirements = Requirements.read({"environment.yml": ENVIRONMENT.encode()}, tmp_path)
    assert requirements.names() == ["numpy", "no-such-package"]
    version, conda = requirements.differences()
    assert "the zip asks for ==1.0" in version and "'graphviz'" in conda


@given(st.text("dependencis:-[]{}p \n=#;'1", max_size=40).map(lambda text: f"dependencies: {text}"))
def test_any_environment_file_is_read_or_refused(text):
    with suppress(AutograderError):
        requirements = Requirements.read({"environment.yml": text.encode()}, "a.zip")
        assert all(isinstance(line, str) for line in requirements.differences())


def test_two_questions_of_one_name_are_refused(tmp_path):
    cases = [CaseReport(name="a", hidden=False, points=1)]
    twins = [
        QuestionReport(file=f"tests/{n}.py", name="q1", all_or_nothing=False, cases=cases, fingerprint="")
        for n in "ab"
    ]
    with pytest.raises(AutograderError, match="tests/a.py and tests/b.py have the same name"):
        Scorer(read_otter_zip(otter_zip(tmp_path / "a.zip", TESTS)), twins)


def test_a_course_is_told_where_its_own_settings_are(tmp_path):
    make_course(tmp_path)
    with pytest.raises(AutograderError, match="are for an"):
        cli("grade", "tiny", tmp_path, "--out", tmp_path / "out", "--course", tmp_path, "--audit")
