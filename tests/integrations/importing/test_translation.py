"""A test that becomes a check gives the same verdicts, and keeps its expected values from the sandbox."""

import sys
import types

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.authoring.markers import Line, read_marker
from autograder.authoring.parts import is_stray_marker
from autograder.course.loader import load_course
from autograder.integrations.external.source import whole_rubric
from autograder.integrations.importing.cells import plain_code, text_cell
from autograder.integrations.importing.conversion import Conversion, ImportedSection, NativeCell, SourceTest
from autograder.integrations.importing.course import write_course
from autograder.integrations.importing.outline import make_tasks

RIGHT = """\
def f(n):
    if n < 0:
        raise ValueError
    return n * 111
def g(n):
    return f(n)
rows = [1]"""
WRONG = "def f(n):\n    rows.append(n)\n    return n + 1.5\ndef g(n):\n    return n\nrows = [1]"
WORK = NativeCell("code", f"# BEGIN SOLUTION\n{RIGHT}\n# END SOLUTION", is_work=True)
KEPT_SECRET = [
    "assert f(7) == 777",
    "assert abs(f(7) - 777) < 1e-6 and g(7) > 0, 'it is 777'",
    "expected = [0, 777]\nassert [f(0), f(7)] == expected",
    "import numpy as np\nnp.testing.assert_allclose(np.array([f(7)]), [777], rtol=1e-3)",
    "from math import isclose\nassert isclose(f(7), 777)",
    "assert (np.abs(np.array([f(7)]) - 777) < 1).all()",
    "from nose.tools import assert_equal\nassert_equal(f(7), 777)",
    "for n in range(3):\n    assert f(7 * n) == 777 * n",
    "def reference(n):\n    return n * 777 / 7\nfor n in (1, 2):\n    assert f(n) == reference(n)",
    "result = f(7)\nresult += 0\nassert result == 777",
    "%matplotlib inline\nassert f(7) == 777",
]
OTHERS = [
    "assert f(1) > 0\nassert rows == [1]",
    "before = rows\nassert before == [1]\nf(1)\nassert before == [1]",
    "assert type(f(1)) == int",
    "assert f(1) != 2.5 or rows is None",
    "import pytest\nwith pytest.raises(ValueError):\n    f(-1)",
    "from nose.tools import assert_raises\nassert_raises(ValueError, f, -1)",
    "kept = f\nf = lambda n: 'called'\ntry:\n    assert g(1) == 'called'\nfinally:\n    f = kept",
    "def check(n):\n    assert f(n) == 111\ncheck(1)",
    "rows = rows + [f(1)]\nassert rows == [1, 111]",
]


def check_of(folder, code, earlier="", **options):
    tests = [
        SourceTest("earlier", 0, earlier, ""),
        SourceTest("t", 2, code, "", gives_credit=True, **options),
    ]
    written = write_course(Conversion("hw", "hw", [ImportedSection("t", "", [WORK], tests)], {}, 45), folder)
    course = load_course(folder)
    (check,) = course.checks(course.assignment("hw"))
    return check, written


def share(check, work):
    """The asks are answered in this process, on a notebook that is `__main__` meanwhile."""
    notebook = types.ModuleType("__main__")
    exec(work, space := vars(notebook))
    values = {name: space[name] for name in check.variables}
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "__main__", notebook)
        try:
            for name, ask in check.asks.items():
                exec(ask.definition, scope := {"np": np})
                values[name] = eval(ask.expression, space | scope)
            outcome = check.function(**values)
        except (AssertionError, pytest.fail.Exception):
            return 0
    return 1 if outcome is None else outcome.share


@pytest.mark.parametrize("runs_whole", [False, True])
@pytest.mark.parametrize("code", KEPT_SECRET + OTHERS)
def test_right_work_passes_and_wrong_work_fails(tmp_path, code, runs_whole):
    check, written = check_of(tmp_path, code, runs_whole=runs_whole)
    assert (share(check, RIGHT), share(check, WRONG)) == (1, 0)
    if code in KEPT_SECRET:
        is_given_away = "777" in repr([(ask.expression, ask.definition) for ask in check.asks.values()])
        assert is_given_away == runs_whole == (written.in_sandbox == ["t"])


def test_partial_credit_and_a_caught_assertion(tmp_path):
    code = (
        "score = 0.5\ntry:\n    assert f(1) == 111\n    score += 1.5\nexcept AssertionError:\n    pass\nscore"
    )
    check, written = check_of(tmp_path, code)
    assert (share(check, RIGHT), share(check, WRONG), written.in_sandbox) == (1, 0.25, ["t"])


def test_a_test_gets_what_an_earlier_one_made(tmp_path):
    check, _ = check_of(
        tmp_path,
        "assert f(inputs[0]) == 111",
        "inputs = [5]\nunused = 1 / 0\nassert inputs.pop() == 0\ninputs.append(1)",
    )
    assert (share(check, RIGHT), share(check, WRONG)) == (1, 0)


def test_tests_join_the_last_code_above_them():
    answer, prompt = NativeCell("markdown", "An answer.", is_work=True), NativeCell("markdown", "A prompt.")
    first, late = SourceTest("first", 5, "", ""), SourceTest("late", 2, "", "")
    sections = [
        ImportedSection("first", "", [NativeCell("code", "import os")], [first]),
        ImportedSection("why", "", [prompt, WORK, answer], rubric=whole_rubric(1)),
        ImportedSection("late", "", [], [late]),
    ]
    make_tasks(conversion := Conversion("hw", "hw", sections, {}, 45))
    assert [(s.cells, s.tests, s.points) for s in conversion.sections] == [
        ([prompt, WORK], [late], 2),
        ([answer], [], 1),
    ]
    assert [cell.source for cell in conversion.setup] == [
        "import os"
    ] and "first (5 points)" in conversion.notes[0]


WORDS = [
    "#",
    "###",
    " ",
    "BEGIN",
    "END",
    "SOLUTION",
    "solution",
    "ANSWER",
    "SEED",
    "**",
    "<!--",
    "-->",
    ":",
    "x = 1",
]


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.sampled_from(WORDS), max_size=6), st.sampled_from(["", " "]))
def test_no_plain_line_is_left_to_be_taken_for_a_marker(words, gap):
    line = gap.join(words)
    assert read_marker(Line(plain_code(line), ""))[1] is None
    assert not is_stray_marker(text_cell(line).source)
