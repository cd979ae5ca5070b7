"""The rules of method, from torch code through the recorder to the verdict."""

import numpy as np
import pandas as pd
import pytest

from autograder.course.config import Assignment
from autograder.judge.judge import Judge
from autograder.model.questions import TaskQuestions
from tests.support.recording import record

pytest.importorskip("torch")

ASSIGNMENT = Assignment(
    id="lab",
    title="Lab",
    tasks=[{"id": n, "title": "Work", "points": 1} for n in (1, 2, 3)],
    data=["rows.csv"],
    dataset={"file": "rows.csv", "target": "label"},
    partitions={"task": 1, "train": "train", "validation": "val", "test": "test"},
    invariants={
        "split_disjoint": {},
        "no_leakage": {},
        "search_budget": {"limit": 3},
        "test_once": {"opens": 3},
    },
)
LAB = """
# Task 1
import copy, pandas as pd, torch
from torch import nn
from torch.utils.data import ConcatDataset, DataLoader, Subset, TensorDataset, random_split
torch.set_num_threads(1)
torch.manual_seed(0)
frame = pd.read_csv(path)
X, y = torch.tensor(frame[["a", "b"]].to_numpy()).float(), torch.tensor(frame["label"].to_numpy())
train, val, test = random_split(TensorDataset(X, y), [120, 40, 40])
prepare = lambda rows: rows

def fit(data=train, hidden=4, epochs=2, each=lambda model: None):
    model = nn.Sequential(nn.Linear(2, hidden), nn.ReLU(), nn.Linear(hidden, 3))
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(epochs):
        for xb, yb in DataLoader(data, 32, shuffle=True):
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(prepare(xb)), yb).backward()
            optimiser.step()
        each(model)
    return model

@torch.no_grad()
def accuracy(model, data, batch=16):
    return sum((model(prepare(xb)).argmax(1) == yb).sum() for xb, yb in DataLoader(data, batch)) / len(data)

def scale_like(rows):
    return lambda batch: (batch - rows.mean(0)) / rows.std(0)
# Task 2
{work}
# Task 3
{opening}
"""
ONCE = "accuracy(model, test)"


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    rng = np.random.default_rng(0)
    path = tmp_path_factory.mktemp("data") / "rows.csv"
    columns = {"a": rng.normal(200, 30, 200), "b": rng.gamma(3, size=200), "label": rng.integers(3, size=200)}
    pd.DataFrame(columns).to_csv(path, index=False)
    judge = Judge(ASSIGNMENT, {"rows.csv": path})

    def judged(work, opening):
        questions = {"1": TaskQuestions(names=["train", "val", "test"])}
        evidence = record(
            LAB.format(work=work, opening=opening), questions=questions, namespace={"path": path}
        )
        return {(f.id, f.status, f.task): f.message for f in judge(evidence).invariants if f.status != "pass"}

    return judged


@pytest.mark.parametrize(
    ("work", "opening"),
    [
        ("model = fit(each=lambda m: (accuracy(m, train), accuracy(m, val)))", ONCE),
        (
            "model = fit(); model(torch.cartesian_prod(torch.arange(100.0, 300), torch.arange(9.0)))",
            ONCE,
        ),
        ("for n in (5, 20, 60, 120): model = fit(Subset(train, range(n))); accuracy(model, val)", ONCE),
        ("for hidden in (2, 4, 8, 8): model = fit(hidden=hidden); accuracy(model, val)", ONCE),
        ("model = fit(ConcatDataset([train, val]))", f"{ONCE}; accuracy(copy.deepcopy(model), test, 1)"),
        (
            "saved = []; model = fit(each=lambda m: saved.append(copy.deepcopy(m.state_dict())))",
            f"model.load_state_dict(saved[0]); {ONCE}; model[:2](test[:][0])",
        ),
        ("prepare = scale_like(train[:][0]); model = fit(each=lambda m: accuracy(m, val))", ONCE),
        (
            "prepare = scale_like(train[:][0]); model = fit(Subset(train, range(8))); accuracy(model, val)",
            ONCE,
        ),
        ("pass", "for _ in range(2): torch.manual_seed(1); accuracy(fit(), test)"),
        (
            "torch.save(fit().state_dict(), f'{path}.pt')",
            f"for model in fit(epochs=0), fit(): model.load_state_dict(torch.load(f'{{path}}.pt')); {ONCE}",
        ),
        (
            "pass",
            "for _ in range(2): torch.manual_seed(1); accuracy(fit(each=lambda m: accuracy(m, val)), test)",
        ),
    ],
    ids=[
        "validation each epoch",
        "grid",
        "learning curve",
        "search",
        "asked twice",
        "checkpoint",
        "scaled",
        "scaled, few rows",
        "repeated",
        "saved and loaded",
        "repeated and watched",
    ],
)
def test_sound_work_passes(faults, work, opening):
    assert faults(work, opening) == {}


@pytest.mark.parametrize(
    ("work", "opening", "rule", "task"),
    [
        ("model = fit(TensorDataset(X, y))", ONCE, "no_leakage", "2"),
        ("model = fit(test); accuracy(model, val)", ONCE, "no_leakage", "2"),
        ("prepare = scale_like(X); model = fit()", ONCE, "no_leakage", "2"),
        ("model = fit(each=lambda m: accuracy(m, test))", ONCE, "test_once", "2"),
        (
            "for n in (20, 120): model = fit(Subset(train, range(n))); accuracy(model, test)",
            ONCE,
            "test_once",
            "2",
        ),
        ("prepare = scale_like(train[:][0]); model = fit(); accuracy(model, test)", ONCE, "test_once", "2"),
        ("pass", "fit(each=lambda m: accuracy(m, test))", "test_once", "3"),
        ("pass", "for n in (1, 2): accuracy(fit(epochs=n), test)", "test_once", "3"),
        ("pass", "for _ in range(2): accuracy(fit(), test)", "test_once", "3"),
        (
            "for hidden in (2, 4, 8, 16): model = fit(hidden=hidden); accuracy(model, val)",
            ONCE,
            "search_budget",
            "2",
        ),
    ],
    ids=[
        "all rows",
        "test rows",
        "scaled on all",
        "test each epoch",
        "learning curve",
        "scaled peek",
        "watched once open",
        "epochs tuned",
        "other initial weights",
        "too many",
    ],
)
def test_a_mistake_breaks_its_rule_alone(faults, work, opening, rule, task):
    assert list(faults(work, opening)) == [(rule, "fail", task)]
