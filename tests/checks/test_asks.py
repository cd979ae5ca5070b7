"""What an ask may be given, and what of it reaches the student's process."""

import json
import math
import textwrap

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as numpy_strategies
from scipy import sparse

from autograder.checks import ask
from autograder.course.checks import load_checks, questions_for
from autograder.course.config import Assignment
from autograder.judge.judge import Judge
from autograder.kernel.recorder.ask_inputs import decode_input
from autograder.model.errors import CourseError
from autograder.model.evidence import Log
from autograder.model.questions import Ask, TaskQuestions, answered
from tests.support.recording import record

LAB = Assignment(id="lab", title="Lab", tasks=[{"id": 1, "title": "Write", "points": 1}])
HEAD = "import numpy as np\nfrom autograder.checks import *\n\n"
CHECK = "\n@graded(1, got={})\ndef check(got):\n    'Title'\n    {}\n"
MEAN = """# Task 1
class Mean:
    def fit(self, table):
        if not len(table):
            raise ValueError("no rows")
        self.means_ = table.groupby("kind").size_cm.mean()
    def predict(self, kinds):
        return self.means_[kinds].to_numpy()
def max(*_): return None
k = 7
"""


def arrived(value):
    """Through the container's JSON, and then the kernel's."""
    sent = Ask.model_validate_json(ask("x", x=value).model_dump_json()).model_dump(mode="json")
    return decode_input(json.loads(json.dumps(sent))["inputs"]["x"])


@pytest.fixture
def load(tmp_path):
    def checks(source, asked, body="pass"):
        (tmp_path / "checks.py").write_text(HEAD + textwrap.dedent(source) + CHECK.format(asked, body))
        return load_checks(tmp_path / "checks.py", LAB)

    return checks


def outcome(checks, code=MEAN):
    return Judge(LAB, {}, checks)(record(code, questions=questions_for(LAB, checks))).tasks[0].checks[0]


KEYS = st.integers() | st.text() | st.just("$")
PLAIN = st.recursive(
    st.none() | st.booleans() | st.floats() | KEYS,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)


@given(PLAIN)
def test_plain_inputs_arrive_as_they_were(value):
    assert repr(arrived(value)) == repr(value)


@given(numpy_strategies.arrays(numpy_strategies.scalar_dtypes(), numpy_strategies.array_shapes(min_dims=0)))
def test_arrays_arrive_as_they_were(array):
    got = arrived(array.T)
    assert (got.dtype, got.shape, got.tobytes()) == (array.dtype, array.T.shape, array.T.tobytes())
    assert got.flags.writeable


def test_tables_keep_their_types_and_labels():
    table = pd.DataFrame(
        {
            "size": np.float32([1.5, math.inf, math.nan]),
            "name": ["a", None, "é"],
            "mixed": [1, "b", (2, 3)],
            "count": pd.array([1, None, 3], dtype="Int64"),
            "grade": pd.Categorical(["low", None, "high"], ["low", "mid", "high"], ordered=True),
            "day": pd.to_datetime(["2024-01-01", None, "2024-07-01"]),
            "moment": pd.to_datetime(["2024-01-01", None, "2024-07-01"]).tz_localize("Europe/Paris"),
            0: [True, False, True],
        }
    )
    twice = table.iloc[[2, 2, 0], [0, 0, 1]]
    for frame in (table, twice, table.set_index(["name", "count"]), table.set_index("day"), table[:0]):
        pd.testing.assert_frame_equal(arrived(frame), frame)
    for name in table:
        pd.testing.assert_series_equal(arrived(table[name][::-1]), table[name][::-1])
    assert list(arrived(table.name.dropna().unique())) == ["a", "é"]
    matrix = arrived(sparse.csr_matrix(np.eye(3)[:2]))
    assert isinstance(matrix, sparse.csr_matrix) and (matrix.toarray() == np.eye(3)[:2]).all()


def test_a_slice_of_a_tensor_carries_nothing_of_the_rest():
    torch = pytest.importorskip("torch")
    rows, relabelled = torch.tensor([[1.0, 0], [2, 1]]), torch.tensor([[1.0, 5], [2, 6]])
    assert ask("x", x=rows[:, :1]) == ask("x", x=relabelled[:, :1])
    for tensor in (rows.long(), rows.bfloat16(), rows.double().requires_grad_()):
        got = arrived(tensor)
        assert (got.dtype, got.requires_grad) == (tensor.dtype, tensor.requires_grad) and got.equal(tensor)


STATEMENTS = '''
import pandas as pd
from math import floor, pi
EXPECTED = 2.75
TABLE = pd.DataFrame({"kind": ["a", "a", "b"], "size_cm": [2.5, 3, 9]})

def fitted(Mean, table: pd.DataFrame, k=2):
    """Gives 2.75"""
    model = Mean()  # 2.75 for a
    refusal = raised(model.fit, table[:0])
    model.fit(table)
    return model.predict(["a"]), refusal, raised(model.fit, table), max(floor(k), 1)
'''


def test_a_function_builds_the_students_class_and_returns_values_and_exceptions(load):
    body = (
        "return got[0] == [EXPECTED] and got[1].is_a('ValueError') and got[1].message == 'no rows' "
        "and got[2:] == (None, 2)"
    )
    checks = load(STATEMENTS, "ask(fitted, table=TABLE)", body.replace("got[0] ==", "list(got[0]) =="))
    assert outcome(checks).passed
    assert not outcome(checks, MEAN.replace("ValueError", "KeyError")).passed
    assert "NameError: name 'Mean' is not defined" in outcome(checks, "# Task 1\npass").message

    sent = questions_for(LAB, checks)["1"].model_dump_json()
    assert not any(word in sent for word in ("2.75", "EXPECTED", "Title", "pandas", " pi", "graded"))


def test_a_lambda_is_a_function_too(load):
    assert outcome(load("", "ask(lambda k, x: (lambda: k * x)(), x=2)", "return got == 14")).passed


@pytest.mark.parametrize(
    ("source", "asked", "message"),
    [
        ("ANSWER = 3\ndef f(k): return k == ANSWER", "ask(f)", "line 6: `f` uses `ANSWER` of checks.py"),
        ("ANSWER = 3\ndef f(k=ANSWER): return k", "ask(f)", "uses `ANSWER`"),
        ("def f(k): return right(k)\nA = ask(f)\ndef right(k): pass", "A", "line 5: `f` uses `right`"),
        ("def make(n):\n    return lambda k: k == n", "ask(make(3))", "uses `n`"),
        ("def f(k):\n    assert k == 7", "ask(f)", "`assert` of line 5"),
        ("def f(k): pass", "ask(f, kk=1)", "do not fit `f`.*'kk'"),
        ("", "ask('m = Mean(); m')", "line 5: The ask is not one expression"),
        ("", "ask('x', x=[np.random.default_rng()])", "line 5: .* of type Generator"),
        ("A, B = ask(lambda: 1), ask(lambda: 2)", "A", "only lambda on its line"),
        ("", "ask(3)", "an expression as text, or a function"),
        ("", "'k'", r"`got=ask\(...\)`"),
        ("", "ask('x', x=np.zeros(3 << 20))", "take 32 MB as text, and the limit is 30"),
    ],
)
def test_an_ask_that_cannot_be_sent_is_named_when_the_checks_load(load, source, asked, message):
    with pytest.raises(CourseError, match=f"checks.py.*{message}"):
        load(source, asked)


def test_the_evidence_keeps_an_asks_key_and_not_its_inputs():
    asked = ask("f(x)", x=918273)
    questions = {"1": TaskQuestions(asks={asked.key: asked})}
    stored = Log(questions=questions).model_dump_json()
    assert "918273" not in stored and answered(questions, Log.model_validate_json(stored).questions)


def test_evidence_of_version_1_opens():
    asked = {"expression": "f(x)", "inputs": {"x": [1]}, "arrays": {"x": "int64"}}
    assert "ask:1" in Log(questions={"1": {"asks": {"ask:1": asked}}}).questions["1"].asks
