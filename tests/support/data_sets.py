"""Small made-up data sets of each kind, and a way to judge a few lines of method on them in this process."""

import textwrap
from contextlib import chdir

import numpy as np
import pandas as pd

from autograder.course.checks import questions_for
from autograder.course.config import Assignment
from autograder.judge.judge import Judge
from tests.support.method import IMPORTS
from tests.support.recording import record

START = IMPORTS.partition("features =")[0] + (
    "import re, string\nfrom pathlib import Path\nfrom sklearn.feature_extraction.text import *\n"
    "from sklearn.linear_model import RidgeClassifier\nfrom sklearn.naive_bayes import MultinomialNB\n"
)


def reviews(size=160, seed=0, vocabulary=400):
    """With capitals, punctuation, digits, stop words, repeated texts and a few very short ones."""
    rng = np.random.default_rng(seed)
    syllables = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
    words = ["".join(rng.choice(syllables, rng.integers(2, 5))) for _ in range(vocabulary)]
    common = ["the", "and", "was", "isn't", "well-made", "Café", "10/10", "of", "a"]
    labels, texts = rng.integers(0, 2, size), []
    for label in labels:
        chosen = [
            *rng.choice(words[label::2], 4),
            *rng.choice(words, rng.integers(1, 9)),
            *rng.choice(common, 3),
        ]
        ends = rng.choice(["", "", "", ",", "s", "ing"], len(chosen))
        sentence = " ".join(map("".join, zip(rng.permutation(chosen), ends, strict=True)))
        texts.append(sentence.capitalize() + rng.choice([".", "!", "?!"]))
    texts[5], texts[-3], texts[9], texts[-9] = "The!", "The.", texts[-1], "10/10"
    return pd.DataFrame({"text": texts, "stars": rng.integers(1, 6, size), "label": labels})


def images(size=200, shape=(12, 12), seed=0):
    """Mostly black, with a border that is always black, as scanned digits are."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 3, size)
    ink = rng.random((3, *shape))[labels] * rng.random((size, *shape)) > 0.3
    pixels = (ink * rng.integers(1, 300, ink.shape)).clip(0, 255).astype(np.uint8)
    pixels[:, 0] = 0
    return pixels, labels


def assignment_on(dataset, partitions=False):
    split = {"task": 1, "train": ["X_train", "y_train"], "test": ["X_test", "y_test"]}
    return Assignment.model_validate(
        {
            "id": "lab",
            "title": "Lab",
            "data": [dataset[key] for key in ("file", "test_file") if key in dataset],
            "tasks": [{"id": n, "title": f"Step {n}", "points": 10} for n in (1, 2, 3)],
            "dataset": dataset,
            "partitions": split if partitions else None,
            "invariants": {
                "split_disjoint": {},
                "no_leakage": {},
                "search_budget": {"limit": 4},
                "test_once": {"opens": 3},
            },
        }
    )


def judge_in(folder, assignment):
    return Judge(assignment, {name: folder / name for name in assignment.data})


def run_in(folder, assignment, *tasks):
    cells = [f"# Task {n}\n{textwrap.dedent(code)}" for n, code in enumerate(tasks, 1)]
    with chdir(folder):
        return record(START, *cells, questions=questions_for(assignment))


def faults_in(folder, assignment, *tasks):
    """The findings that are not a pass, as `id status task`."""
    judge = judge_in(folder, assignment)
    findings = judge.findings(judge.recorded(run_in(folder, assignment, *tasks)))
    return {f"{f.id} {f.status} {f.task}" for f in findings if f.status != "pass"}
