import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat import v4
from typer.testing import CliRunner

from autograder.authoring.folder import released_files
from autograder.authoring.marked_files import _strip, student_files
from autograder.authoring.solution import solution_notebook
from autograder.cli import build_app
from autograder.course.config import ANSWER_PLACEHOLDER
from autograder.model.errors import CourseError
from tests.support.course import CONFIG, DATA, PUBLIC_CHECKS, SOLUTION, make_course

ANSWER = "return sum(abs(a - b) for a, b in zip(left, right)) / len(left)"
HELPERS = f"# Größe\ndef distance(left, right):\n    # BEGIN SOLUTION\n    {ANSWER}\n    # END SOLUTION\n"
STRIPPED = "# Größe\ndef distance(left, right):\n    ...  # TODO\n"


def course_with(root, files, **texts):
    config = CONFIG.replace("    tasks:", f"    release: [{', '.join(files)}]\n    tasks:")
    course = make_course(root, config=config, **texts)
    for name, content in files.items():
        path = root / "solutions/tiny" / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return course, course.assignment("tiny")


@pytest.mark.parametrize(
    ("name", "text", "shipped"),
    [
        ("helpers.py", HELPERS, STRIPPED),
        ("lib/helpers.py", "rate = 0.37  # SOLUTION", "rate = ...  # TODO"),
        ("fit.R", "a <- 1\n# BEGIN SOLUTION\nb <- 2\n# END SOLUTION\n", "a <- 1\n# TODO\n"),
        ("Makefile", "all:\n\t# BEGIN SOLUTION NO PROMPT\n\tfit\n\t# END SOLUTION\n", "all:\n"),
        ("query.sql", "-- BEGIN SOLUTION\nSELECT 1;\n-- END SOLUTION\n", "-- TODO\n"),
        ("fit.c", "  /* BEGIN SOLUTION */\n  go();\n  /* END SOLUTION */\n", "  /* TODO */\n"),
        ("fit.js", "rate = 0.37 // SOLUTION\n", "rate = ...  // TODO\n"),
        ("fit.m", "%% BEGIN SOLUTION\nx = 1;\n%% END SOLUTION\n", "%% TODO\n"),
        ("notes.txt", "Why?\nBEGIN SOLUTION\nBecause.\nEND SOLUTION\n", "Why?\nTODO\n"),
        (
            "notes.md",
            "## Solution\n<!-- BEGIN SOLUTION -->\nBecause.\n<!-- END SOLUTION -->\n",
            f"## Solution\n{ANSWER_PLACEHOLDER}\n",
        ),
    ],
)
def test_markers_count_in_any_text_file(tmp_path, name, text, shipped):
    course, tiny = course_with(tmp_path, {name: text})
    assert released_files(course, tiny)[name].decode() == shipped
    assert student_files(course, tiny)[name].read_text(encoding="utf-8") == shipped
    assert course.files(tiny)[name].read_text(encoding="utf-8") == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows(tmp_path, encoding):
    files = released_files(*course_with(tmp_path, {"a.py": HELPERS.replace("\n", "\r\n").encode(encoding)}))
    assert files["a.py"].decode(encoding) == STRIPPED.replace("\n", "\r\n")


@pytest.mark.parametrize(
    "content",
    [
        b"# END of the imports\r\n# Solution\r\nx = 1  # the solution\n",
        b"id;SOLUTION\n1;A HIGH-END SOLUTION\n2;an end-to-end solution\n",
        bytes(range(256)) * 9,
    ],
)
def test_a_file_without_markers_ships_as_it_is(tmp_path, content):
    assert released_files(*course_with(tmp_path, {"a.py": content}))["a.py"] == content


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("a.py", "x = 1\n# BEGIN SOLUTION\ny = 2\n", 2),
        ("a.py", "# BEGIN SOLUTON\ny = 2\n# END SOLUTON\n", 1),
        ("a.py", "y = 2  # solution\n", 1),
        ("a.sql", "-- begin solution\nSELECT 1;\n-- end solution\n", 1),
        ("a.json", '{\n"code": "# BEGIN SOLUTION\\ny = 2\\n# END SOLUTION"\n}', 2),
    ],
)
def test_a_marker_that_cannot_be_applied_is_refused(tmp_path, name, text, line):
    with pytest.raises(CourseError, match=f"{name}, line {line}: "):
        released_files(*course_with(tmp_path, {name: text}))


def test_a_notebook_loses_its_answers_and_outputs(tmp_path):
    cells = [
        v4.new_code_cell(HELPERS, outputs=[v4.new_output("stream", text="0.4217")]),
        v4.new_markdown_cell("Why?\n<!-- BEGIN SOLUTION -->\nBecause.\n<!-- END SOLUTION -->"),
        v4.new_code_cell("# IGNORE\nsecret = 1"),
    ]
    files = released_files(*course_with(tmp_path, {"b.ipynb": nbformat.writes(v4.new_notebook(cells=cells))}))
    shipped = nbformat.reads(files["b.ipynb"].decode(), as_version=4)
    assert [cell.source for cell in shipped.cells] == [STRIPPED, f"Why?\n{ANSWER_PLACEHOLDER}"]
    assert b"0.4217" not in files["b.ipynb"]


def test_markers_count_in_the_data_folder(tmp_path):
    config = CONFIG.replace("data:\n", "data:\n  a.py: {path: data/a.py}\n", 1).replace(
        "[line.csv", "[a.py, line.csv"
    )
    course = make_course(tmp_path, config=config)
    (tmp_path / "data/a.py").write_text(HELPERS, encoding="utf-8")
    assert released_files(course, course.assignment("tiny"))["data/a.py"].decode() == STRIPPED


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"public_checks": f"{PUBLIC_CHECKS}\nrate = 0.37  # SOLUTION\n"}, "cannot hold markers"),
        ({"data": f"{DATA}# BEGIN SOLUTION\n1,2,3\n# END SOLUTION\n"}, "students get whole"),
    ],
)
def test_files_that_must_ship_whole(tmp_path, texts, message):
    course = make_course(tmp_path, **texts)
    with pytest.raises(CourseError, match=message):
        student_files(course, course.assignment("tiny"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_files_answer_is_looked_for_in_the_others(tmp_path, encoding):
    course = course_with(tmp_path, {"a.py": HELPERS, "old.txt": f"Hint: {ANSWER}".encode(encoding)})
    with pytest.raises(CourseError, match=r"a\.py, line 4: the answer in a\.py also stands in old\.txt"):
        released_files(*course)


def test_a_files_answer_is_looked_for_in_the_notebook(tmp_path):
    solution = f"{SOLUTION}\n# %%\ndef gap(left, right):\n    {ANSWER}\n"
    with pytest.raises(CourseError, match=r"also stands in tiny\.ipynb"):
        released_files(*course_with(tmp_path, {"a.py": HELPERS}, solution=solution))


@pytest.mark.slow
def test_the_solution_runs_with_the_full_file_and_a_student_without(tmp_path):
    solution = f"{SOLUTION}\n# %%\nfrom a import distance\nassert distance([1], [3]) == 2  # SOLUTION\n"
    course, tiny = course_with(tmp_path, {"a.py": HELPERS}, solution=solution)
    notebook = solution_notebook(course, tiny)
    notebook.cells.append(v4.new_code_cell("raise ValueError(open('a.py').read().upper())"))
    nbformat.write(notebook, tmp_path / "ann.ipynb")
    where = ["--course", str(tmp_path)]
    verified = CliRunner().invoke(build_app(), ["verify", "--only", "solution-in-handout", *where])
    assert verified.exit_code == 0, verified.output
    command = ["grade", "tiny", str(tmp_path / "ann.ipynb"), "--out", str(tmp_path / "out"), *where]
    assert CliRunner().invoke(build_app(), command).exit_code == 0
    feedback = (tmp_path / "out/ann/feedback.html").read_text(encoding="utf-8")
    assert "DEF DISTANCE(LEFT, RIGHT):\n    ...  # TODO" in feedback and "ZIP(" not in feedback


@given(
    comment=st.sampled_from(
        ["# {}", "//{}", "-- {}", "% {}", ";; {}", "/* {} */", "<!-- {} -->", "\t#  {} "]
    ),
    newline=st.sampled_from(["\n", "\r\n"]),
    hidden=st.lists(st.booleans(), min_size=1, max_size=8).filter(any),
)
def test_exactly_the_marked_lines_are_taken_out(tmp_path_factory, comment, newline, hidden):
    begin, end = comment.format("BEGIN SOLUTION"), comment.format("END SOLUTION")
    pieces = [[begin, f"line{n};", end] if hide else [f"line{n};"] for n, hide in enumerate(hidden)]
    path = tmp_path_factory.getbasetemp() / "marked.txt"
    path.write_bytes(newline.join(line for piece in pieces for line in piece).encode())
    shipped = _strip(path).content.decode()
    assert [f"line{n};" not in shipped for n in range(len(hidden))] == hidden
