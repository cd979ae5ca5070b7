"""The readers of a course's source, its config and its timestamps, and the search for the released cells."""

from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.integrations.nbgrader.config import read_settings
from autograder.integrations.nbgrader.folder import read_folder
from autograder.integrations.nbgrader.source import NbgraderSource
from autograder.integrations.nbgrader.submitted import read_timestamp
from autograder.model.errors import CourseError
from autograder.model.notebook import read_notebook
from tests.support import nbgrader as nb
from tests.support.classroom import write_files

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def configured(root, config):
    return read_settings(write_files(root, {"nbgrader_config.py": config}))


@pytest.mark.parametrize(
    "config",
    [
        "c.Execute.timeout = 120",
        "\ufeffc = get_config()\r\nc.ExecutePreprocessor.timeout = 2 * 60\r\n",
        "import os\nlimit = 120\nc.Exchange.root = os.environ['X']\nc.Execute.timeout = limit",
        "c.Execute.timeout = 120\nc.ExecutePreprocessor.timeout = 5\n# c.Execute.timeout = 1",
    ],
)
def test_a_setting_is_read_as_people_write_it(tmp_path, config):
    assert configured(tmp_path, config).timeout == 120


def test_the_config_is_never_run(tmp_path):
    configured(tmp_path, f"open({str(tmp_path / 'ran')!r}, 'w')\nraise SystemExit")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("if True:\n    c.ClearHiddenTests.begin_test_delimeter = 'A'", "line 1.*plain value"),
        ("a = 'A'\na = input()\nc.ClearHiddenTests.begin_test_delimeter = a", "line 3.*plain value"),
        ("c.Execute.timeout = 'long'", "c.Execute.timeout"),
        ("c.IgnorePattern.pattern = '('", "c.IgnorePattern.pattern"),
        ("c.Execute.timeout = (", "cannot be read as Python"),
    ],
)
def test_a_setting_that_cannot_be_read_is_refused(tmp_path, config, said):
    with pytest.raises(CourseError, match=said):
        configured(tmp_path, config)


def test_a_release_is_refused_but_not_a_source_that_was_made_from_one(tmp_path):
    (cell := nb.graded("a", 1, "pass")).metadata.nbgrader.checksum = "0"
    write_files(tmp_path, dict.fromkeys(["source/ps1/a.ipynb", "release/ps1/a.ipynb"], nb.written([cell])))
    assert read_folder(tmp_path / "source/ps1").id == "ps1"
    with pytest.raises(CourseError, match="released or submitted notebook"):
        read_folder(tmp_path / "release/ps1")


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ([nb.graded("a", 1, "### BEGIN HIDDEN TESTS\nassert x")], "cell 1 has `BEGIN HIDDEN TESTS` and no"),
        ([nb.graded("a", 1, "pass"), nb.graded("a", 1, "pass")], "two cells have the id `a`"),
        ([nb.graded("a", "many", "pass")], "'many' points"),
        ([nb.graded("a", 1, "### AUTOTEST x")], "nbgrader generate_assignment"),
        ([nb.cell("x = 1")], "No notebook .* has a graded cell"),
    ],
)
def test_a_faulty_source_is_refused_with_its_cause(tmp_path, cells, said):
    with pytest.raises(CourseError, match=said):
        read_folder(nb.make_source(tmp_path, {"one.ipynb": cells}))


def test_no_notebook_of_the_source_enters_the_sandbox_and_equal_ids_stay_apart(tmp_path):
    one = [nb.graded("q 1", 1, "pass")]
    files = {"a.ipynb": one, "b.ipynb": one, "old/a.ipynb": one, ".ipynb_checkpoints/h.py": "", "h.py": ""}
    folder = read_folder(nb.make_source(tmp_path, files))
    assert list(folder.files) == ["h.py"]
    assert [notebook.cells[0].task for notebook in folder.notebooks] == ["a.q_1", "b.q_1"]


@seeded
@given(
    st.lists(st.tuples(st.sampled_from(["", "HIDDEN TESTS", "SOLUTION", "MARK SCHEME"]), st.integers(0, 3)))
)
def test_no_line_of_a_region_is_released(tmp_path_factory, regions):
    lines, shown = [], []
    for position, (region, size) in enumerate(regions):
        own = [f"v{position}_{n} = 1" for n in range(size)]
        lines += [f"### BEGIN {region}", *own, f"### END {region}"] if region else own
        shown += [] if region else own
    source = nb.make_source(
        tmp_path_factory.getbasetemp() / "regions", {"a.ipynb": [nb.graded("a", 1, "\n".join(lines))]}
    )
    released = read_folder(source).notebooks[0].cells[0].released
    assert [line for line in released.split("\n") if line.startswith("v")] == shown


@seeded
@given(
    st.datetimes(datetime(2001, 1, 1), datetime(2090, 1, 1)),
    st.sampled_from([("", 0), (" UTC", 0), (" +0200", 2), ("-05:00", -5), (" Asia/Dubai", 4)]),
    st.sampled_from(["{}", "{}\r\n", "\ufeff {}\n\n"]),
)
def test_a_timestamp_gives_its_moment(moment, zone, saved):
    read = read_timestamp(saved.format(f"{moment}{zone[0]}").encode())
    assert read == moment.replace(tzinfo=timezone(timedelta(hours=zone[1])))


def test_a_timestamp_in_doubt_is_unknown():
    assert read_timestamp(b"2027-03-01 10:00:00 UTC") == datetime(2027, 3, 1, 10, tzinfo=UTC)
    assert [read_timestamp(text) for text in (b"", b"soon", b"01/02/2027 10:00", b"\xff\x00")] == [None] * 4


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = nb.make_source(tmp_path_factory.mktemp("course"), {"basics.ipynb": nb.BASICS})
    return NbgraderSource(read_folder(folder)), nb.filled(nb.handout(folder, "basics.ipynb"), **nb.RIGHT)


def damaged(cell, damage):
    is_work = cell.source in nb.RIGHT.values()
    return {
        "kept": [cell],
        "stripped": nb.stripped([cell]),
        "copied": nb.filled([cell, cell]),
        "deleted": nb.stripped([cell]) * is_work,
        "added": [cell, nb.cell("print('working')")],
    }[damage]


@settings(seeded, max_examples=150)
@given(
    st.lists(st.sampled_from(["kept", "stripped", "copied", "deleted", "added"]), min_size=11, max_size=11)
)
def test_whatever_the_damage_each_test_runs_once_after_its_work(course, damages):
    source, right = course
    cells = [made for cell, damage in zip(right, damages, strict=True) for made in damaged(cell, damage)]
    for position, cell in enumerate(cells):
        cell.id = f"cell-{position}"
    (script,) = source.scripts(read_notebook(nb.written(cells).encode()), {})
    order = [cell.task if cell.is_test else cell.source for cell in script.cells]
    assert [cell.task for cell in script.cells if cell.is_test] == ["small", "refuses", "shares"]
    assert order.index(right[1].source) < order.index(nb.RIGHT["total"]) < order.index("shares")
    assert order.index(nb.SQUARES) < order.index("small")
    assert any(nb.RIGHT["why"] in cell.source for cell in script.cells if cell.answer and cell.task == "why")


def test_another_assignments_notebook_is_refused_although_it_shares_an_id(course):
    other = [
        nb.text("# Trees\n\nGrow a decision tree."),
        nb.locked("setup", "import sklearn"),
        nb.cell("t = 1"),
    ]
    assert "next to none" in course[0].objection(read_notebook(nb.written(other).encode()))
    assert not course[0].objection(read_notebook(nb.written([nb.cell(nb.SQUARES)]).encode()))
