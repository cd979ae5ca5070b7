from pathlib import Path

import pytest
from nbformat import v4

from autograder.execute import Job
from autograder.execute.container.wire import JobMessage
from autograder.execute.student_files import sort_student_files
from tests.support.classroom import tiny
from tests.support.course import CONFIG

GIVEN = dict.fromkeys(["data/line.csv", "given.py", "kit/tool.py"], Path())
ASSIGNMENT = tiny(CONFIG + "    release: [given.py, kit/tool.py, queue.py]\n")


def job(files):
    return Job(v4.new_notebook(), ASSIGNMENT, files=GIVEN, student_files=files)


@pytest.mark.parametrize(
    "name",
    [
        *("random.py", "json/__init__.py", "numpy.py", "sklearn/__init__.py", "pandas.cpython-311.so"),
        *("autograder/__init__.py", "otter.py", "sitecustomize.py", "mpl_toolkits/mplot3d.py"),
        *(
            "given.py",
            "Given.py",
            "given/__init__.py",
            "kit.py",
            "KIT/Tool.py",
            "Queue.py",
            "queue/__init__.py",
        ),
        *("data/line.csv", "DATA/Line.csv", "data", "data/line.csv/a.py", "../a.py", "a/../../b.py", "/a.py"),
    ],
)
def test_a_file_that_would_replace_something_is_left_out(name):
    kept, (note,) = sort_student_files(job({name: b"", "queue.py": b"asked for"}))
    assert kept == {"queue.py": b"asked for"} and name in note


def test_other_files_come_along():
    names = [
        "own.py",
        "Random.py",
        "code/own.py",
        "own_kit/__init__.py",
        "own_kit/numpy.py",
        "kit/mine.py",
        "data.py",
    ]
    files = dict.fromkeys(names, b"")
    assert sort_student_files(job(files)) == (files, [])


def test_any_bytes_reach_a_container():
    files = {"own.py": bytes(range(256))}
    sent = JobMessage.of(job(files), []).model_dump_json()
    assert JobMessage.model_validate_json(sent).job({}, None).student_files == files
