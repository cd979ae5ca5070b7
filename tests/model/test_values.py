import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.checks import ask
from autograder.model.questions import TaskQuestions
from autograder.model.values import Values
from tests.support.recording import record

PLAIN = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(1 << 62), 1 << 62)
    | st.floats(allow_nan=False)
    | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.tuples(inner, inner) | st.dictionaries(st.text(max_size=2), inner)
    ),
    max_leaves=8,
)


def snapshot(code="", questions=None, **namespace):
    evidence = record(
        f"# Task 1\n{code}", questions={"1": questions or TaskQuestions(names=["value"])}, namespace=namespace
    )
    return Values(evidence.log.events[-1].values, evidence.arrays), evidence.log.events[-1]


def carried(value=None, code=""):
    return snapshot(code, value=value)[0]["value"]


@given(PLAIN)
def test_plain_values_arrive_as_themselves(value):
    assert carried(value) == value


@given(
    arrays.arrays(
        arrays.floating_dtypes() | arrays.integer_dtypes() | arrays.boolean_dtypes(),
        arrays.array_shapes(min_dims=0, min_side=0),
    )
)
def test_arrays_keep_their_shape_and_values(value):
    np.testing.assert_array_equal(carried(value.T), value.T)
    assert carried(value).shape == value.shape


def test_frames_keep_their_labels():
    frame = pd.DataFrame(
        {"name": ["a", "b", "a"], "kind": [1, 2, 2], "score": [0.5, np.nan, 2.0]}, index=[7, 3, 5]
    )
    grouped = frame.groupby(["name", "kind"]).agg(["mean", "size"])
    pd.testing.assert_frame_equal(carried(frame), frame)
    pd.testing.assert_frame_equal(carried(grouped), grouped, check_names=False)
    pd.testing.assert_series_equal(carried(frame.score), frame.score)


def test_a_search_stands_for_its_winner():
    search = carried(
        code="""
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
pipeline = Pipeline([("scale", "passthrough"), ("model", Ridge())])
value = GridSearchCV(pipeline, {"model__alpha": [1e-9, 50]}, cv=2).fit([[n] for n in range(8)], range(8))
"""
    )
    assert (search.kind, [step.kind for step in search.chain], search.final.alpha) == (
        "GridSearchCV",
        ["Ridge"],
        1e-9,
    )
    assert search.best_estimator_["model"].coef_.round(3).tolist() == [1]


def test_hostile_objects_are_described_without_harm():
    class Angry:
        def get_params(self, deep):
            raise RuntimeError

    loop = []
    loop.append(loop)
    numbers = iter([1, 2])
    angry, _, _ = carried([Angry(), loop, numbers])
    assert (angry.kind, list(numbers)) == ("Angry", [1, 2])


def test_asks_leave_random_numbers_alone_and_report_errors():
    good, bad = ask("len(draw(x))", x=np.zeros(3)), ask("1 / 0")
    np.random.seed(0)
    code = "import numpy\nlen = 3\ndef draw(x): return numpy.random.rand(*x.shape)"
    values, event = snapshot(code, TaskQuestions(asks={good.key: good, bad.key: bad}))
    assert (values[good.key], event.errors) == (3, {bad.key: "ZeroDivisionError: division by zero"})
    assert np.random.rand() == np.random.RandomState(0).rand()
