import functools
import hashlib
import http.server
import threading

import pandas as pd
import pytest

from autograder.authoring.folder import differences, released_files, write_folder
from autograder.authoring.solution import student_notebook
from autograder.course.data import DataUnavailable
from autograder.course.dataset import load_dataset
from autograder.model.errors import CourseError
from tests.support.course import CONFIG, DATA, make_course

SHA256 = hashlib.sha256(DATA.encode()).hexdigest()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A course whose data comes from a loopback server, and that server's file."""
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    monkeypatch.delenv("AUTOGRADER_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    remote = tmp_path / "www" / "remote.csv"
    remote.parent.mkdir()
    remote.write_text(DATA)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=remote.parent)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        source = f"url: 'http://127.0.0.1:{server.server_port}/remote.csv', sha256: {SHA256}"
        yield make_course(tmp_path / "course", config=CONFIG.replace("path: data/line.csv", source)), remote
        server.shutdown()


def data_file(course):
    return course.data_files(course.assignment("tiny"))["line.csv"]


def test_a_download_is_cached(served):
    course, remote = served
    assert data_file(course).read_text() == DATA
    remote.unlink()
    assert data_file(course).read_text() == DATA


def test_a_changed_download_is_refused(served):
    course, remote = served
    remote.write_text("other")
    with pytest.raises(DataUnavailable, match="another checksum"):
        data_file(course)


def test_the_mirror_comes_first_and_is_verified(served, tmp_path, monkeypatch):
    course, remote = served
    copy = remote.rename(tmp_path / "line.csv")
    monkeypatch.setenv("AUTOGRADER_DATA", str(tmp_path))
    assert data_file(course) == copy
    copy.write_text("other")
    with pytest.raises(DataUnavailable, match=r"HTTP 404.*AUTOGRADER_DATA.*its checksum differs"):
        data_file(course)


def test_the_notebook_fetches_what_never_ships(served, monkeypatch):
    course, remote = served
    tiny = course.assignment("tiny")
    files = released_files(course, tiny)
    assert "data/line.csv" not in files
    assert files["data/.gitignore"] == b"/line.csv\n"
    write_folder(course, tiny, files)
    monkeypatch.chdir(course.release_dir(tiny))
    setup = next(cell.source for cell in student_notebook(course, tiny).cells if cell.cell_type == "code")
    remote.write_text("other")
    with pytest.raises(OSError, match="not the file"):
        exec(setup, {})
    remote.write_text(DATA)
    exec(setup, {})
    remote.unlink()
    exec(setup, {})
    assert (course.release_dir(tiny) / "data/line.csv").read_text() == DATA
    assert differences(course, tiny, files) == []


def test_a_bundled_file_is_held_to_its_checksum(tmp_path):
    config = CONFIG.replace("path: data/line.csv", f"path: data/line.csv, sha256: {SHA256}")
    with pytest.raises(CourseError, match="but the config says"):
        data_file(make_course(tmp_path, config=config, data=DATA + "1,2,3\n"))


def table(root, data=DATA, keys="target: y"):
    course = make_course(root, data=data, config=CONFIG.replace("target: y", keys))
    return load_dataset(course.assignment("tiny"), {"line.csv": data_file(course)}).frame


EUROPEAN = DATA.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    ("data", "layout"),
    [
        ("\ufeff" + DATA.replace("\n", "\r\n"), ""),
        (DATA + ",,\n\n,,\n", ""),
        (EUROPEAN, "sep: ';', decimal: ','"),
        ("My measurements\n" + DATA, "skiprows: 1"),
    ],
)
def test_a_csv_as_spreadsheets_save_it(tmp_path, data, layout):
    found = table(tmp_path, data, f"target: y, csv: {{{layout}}}")
    pd.testing.assert_frame_equal(found, table(tmp_path), check_dtype=False)


@pytest.mark.parametrize(
    ("data", "keys", "said"),
    [
        (DATA, "target: Y", "no column `Y`. Did you mean `y`?"),
        (DATA, "groups: [a, c]", "dataset.groups: line.csv has no column `c`"),
        (DATA, "where: {b: 99}", "no row of line.csv has b = 99"),
        (DATA.replace(",", ";"), "target: y", "`dataset.csv`"),
        (EUROPEAN, "target: y", "`dataset.csv`"),
        (EUROPEAN, "csv: {sep: ';'}", "dataset.csv.decimal"),
        ("My measurements\n" + DATA, "", "lines above its header"),
        ("My measurements,,\n" + DATA, "", "lines above its header"),
        (DATA + "#DIV/0!,2,3\n", "", "column `a` of line.csv holds numbers, and also `#DIV/0!`"),
        (DATA + "1,?,3\n", "target: y", "column `b` of line.csv holds numbers, and also `?`"),
    ],
)
def test_a_csv_that_would_be_misread_is_refused(tmp_path, data, keys, said):
    with pytest.raises(CourseError) as caught:
        table(tmp_path, data, keys)
    assert said in str(caught.value)


def test_where_keeps_matching_rows(tmp_path):
    assert table(tmp_path, keys="where: {b: 7}")["a"].to_dict() == {1: 0.5, 12: 6, 23: 11.5, 34: 17}
