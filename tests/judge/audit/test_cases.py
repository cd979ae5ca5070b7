import pytest

from autograder.judge.audit.audit import audit
from tests.support.audit_cases import cases

KNOWN_MISSES = {"leak-columns-by-correlation": "The training rows alone would pick the same columns."}


def case_named(name):
    (case,) = cases(f"*/{name}")
    return case


def marked(case):
    reason = KNOWN_MISSES.get(case.path.stem)
    marks = [pytest.mark.xfail(reason=reason, strict=True)] if reason else []
    if any(costly in case.path.read_text("utf-8") for costly in ("import torch", "load_digits")):
        marks.append(pytest.mark.slow)
    return pytest.param(case, id=case.path.stem, marks=marks)


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("case", list(map(marked, cases())))
def test_verdicts(case):
    found = audit(case.record())
    assert found.complete != case.path.stem.startswith("broken-"), found.notes
    assert case.mistakes(found) == {}, found.invariants
    assert all(f.cell and f.advice for f in found.invariants if f.status in ("fail", "review"))


@pytest.mark.parametrize(
    ("name", "cell", "words"),
    [
        (
            "leak-scaler-before-split",
            2,
            "StandardScaler on 569 rows, 143 of them test rows. That fed the SVC",
        ),
        ("leak-scaler-refitted-on-test-rows", 1, "StandardScaler on 45 rows, 45 of them test rows"),
        ("leak-gaps-filled-by-hand", 3, "filling missing values by hand, with the statistics of 400 rows"),
        ("leak-imputer-with-values-removed", 2, "KNNImputer on 178 rows, at least "),
        ("review-blend-of-settings", 3, "3 different settings on the 143 held-out rows. That is sound if"),
        ("overlap-slices", 2, "142 held-out rows, but cell 2 had trained it on at least 50"),
        ("tuned-k-on-test-rows", 1, "KNeighborsClassifier with 14 different settings on the 143 held-out"),
        ("unseen-none-training-accuracy", 2, "scored DecisionTreeClassifier on rows that it was trained on"),
    ],
)
def test_one_mistake_is_one_finding_that_says_what_happened(name, cell, words):
    (finding,) = (f for f in audit(case_named(name).record()).invariants if f.status in ("fail", "review"))
    assert finding.cell == cell
    assert words in finding.message


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("clean-three-way-split", 8),
        ("clean-repeated-splits", 1),
        ("clean-baseline-and-one-model", 1),
        ("clean-nested-folds", 6),
        ("clean-bias-and-variance", 3),
        ("clean-clustering-lab", 0),
    ],
)
def test_configurations_are_counted(name, count):
    assert audit(case_named(name).record()).configurations == count


def test_the_timeline_tells_test_rows_from_validation_rows():
    moments = audit(case_named("clean-three-way-split").record()).timeline
    assert [(m.cell, m.model_fits, m.test_rows_predicted) for m in moments] == [
        (1, 0, 0),
        (2, 8, 0),
        (3, 1, 114),
    ]
