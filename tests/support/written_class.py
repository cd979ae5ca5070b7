"""A class whose members each write the same lab themselves, and ways to copy from one of them.

Each step has a few usual ways, the first far likelier than the last. A student also explores the data in
their own way, and words their own answer. Nothing here is ever run.
"""

import random
import re

from autograder.gradebook.attempts import GradedAttempt, keep_evidence
from autograder.intake.identity import Identity
from autograder.model.cells import Cell
from autograder.model.evidence import Evidence, Log
from autograder.model.results import Result

SETUP = """\
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import KFold, cross_val_score, train_test_split

table = pd.read_csv("data/homes.csv")
table.head()"""
STEPS = [
    [
        'X, y = table.drop(columns="price"), table["price"]',
        'X = table.drop("price", axis=1)\ny = table.price',
        '$a = [$b for $b in table.columns if $b != "price"]\nX, y = table[$a], table["price"]',
        "$a = table.to_numpy()\nX = $a[:, :-1]\ny = $a[:, -1]\nassert len(X) == len(y)",
    ],
    [
        "X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=0)",
        "$a = np.random.default_rng(0).permutation(len(X))\n$b = int(0.8 * len(X))\n"
        "X_train, X_test = X.iloc[$a[:$b]], X.iloc[$a[$b:]]\n"
        "y_train, y_test = y.iloc[$a[:$b]], y.iloc[$a[$b:]]",
        "X_test = X.sample(frac=0.2, random_state=0)\nX_train = X.drop(X_test.index)\n"
        "y_train, y_test = y[X_train.index], y[X_test.index]",
    ],
    [
        "def scale($a):\n    return ($a - X_train.mean()) / X_train.std()",
        "def scale($a):\n    $b = np.mean(X_train, axis=0)\n    $c = np.std(X_train, axis=0)\n"
        "    return ($a - $b) / $c",
        "def scale($a):\n    $b = $a.copy()\n    for $c in $b.columns:\n"
        "        $b[$c] = ($b[$c] - X_train[$c].mean()) / X_train[$c].std()\n    return $b",
    ],
    [
        "def gradient($a, $b, $c):\n    return 2 * $a.T @ ($a @ $c - $b) / len($b)",
        "def gradient($a, $b, $c):\n    $d = np.dot($a, $c) - $b\n"
        "    return 2 / $a.shape[0] * np.dot($a.T, $d)",
        "def gradient($a, $b, $c):\n    $d = np.zeros_like($c)\n    for i in range(len($b)):\n"
        "        $d += 2 * ($a[i].dot($c) - $b[i]) * $a[i]\n    return $d / len($b)",
        'def gradient($a, $b, $c):\n    return 2 * np.einsum("ij,i->j", $a, $a.dot($c) - $b) / $b.size',
    ],
    [
        "$a = np.zeros(X_train.shape[1])\nfor _ in range(500):\n"
        "    $a -= 0.1 * gradient(X_train, y_train, $a)",
        "$a, $b = np.zeros(X.shape[1]), []\nfor $c in range(500):\n"
        "    $a = $a - 0.1 * gradient(X_train, y_train, $a)\n"
        "    $b.append(np.mean((X_train @ $a - y_train) ** 2))",
        "$a, $b = np.zeros(len(X.columns)), 0\nwhile $b < 500:\n    $c = gradient(X_train, y_train, $a)\n"
        "    if np.linalg.norm($c) < 1e-6:\n        break\n    $a -= 0.1 * $c\n    $b += 1",
    ],
    [
        "errors = []\nfor $a in ALPHAS:\n"
        '    $b = cross_val_score(Ridge($a), X_train, y_train, cv=5, scoring="neg_mean_squared_error")\n'
        "    errors.append(-$b.mean())",
        "errors = [-np.mean(cross_val_score(Ridge(alpha=$a), X_train, y_train, cv=KFold(5),\n"
        '    scoring="neg_mean_squared_error")) for $a in ALPHAS]',
        "errors = np.zeros(len(ALPHAS))\nfor $a, $b in KFold(5).split(X_train):\n"
        "    for $c, $d in enumerate(ALPHAS):\n"
        "        model = Ridge(alpha=$d).fit(X_train.iloc[$a], y_train.iloc[$a])\n"
        "        errors[$c] += mean_squared_error(y_train.iloc[$b], model.predict(X_train.iloc[$b])) / 5",
    ],
    [
        'plt.plot(ALPHAS, errors)\nplt.xscale("log")\nplt.xlabel("alpha")\nplt.ylabel("MSE")\nplt.show()',
        '$a, $b = plt.subplots()\n$b.semilogx(ALPHAS, errors, "o-")\n$b.set_xlabel("alpha")\n'
        '$b.set_ylabel("MSE")',
        'pd.Series(errors, index=ALPHAS).plot(logx=True, xlabel="alpha", ylabel="MSE", grid=True)',
    ],
    [
        "model = Ridge(alpha=ALPHAS[np.argmin(errors)]).fit(X_train, y_train)\n"
        "test_error = mean_squared_error(y_test, model.predict(X_test))",
        "$a = min(zip(errors, ALPHAS))[1]\nmodel = Ridge($a)\nmodel.fit(X_train, y_train)\n"
        "$b = model.predict(X_test)\ntest_error = ((y_test - $b) ** 2).mean()",
    ],
]
QUESTION = "Say which penalty you chose and why, and what error a buyer should expect from it on a new home."
FORCED_ANSWER = "The test rows are held out so that the error is measured on rows that the model never saw."
_COLUMNS = ["area", "rooms", "age", "floor", "price", "garden", "distance", "tax"]
_LOOKS = [
    'print(table["{column}"].{summary}(), table["{other}"].{summary}())',
    'table.groupby("{column}")["{other}"].{summary}().plot(kind="{kind}", title="{title}")',
    'plt.hist(table["{column}"], bins={number}, alpha=0.{number})\nplt.title("{title}")',
    '$a = table[table["{column}"] > {number}]\nprint("{title}", $a["{other}"].{summary}())',
    'for $a in ["{column}", "{other}"]:\n    print(f"{title} {{$a}}", round(table[$a].{summary}(), 2))',
    'plt.scatter(table.{column}, table.{other}, s={number})\nplt.xlabel("{title}")',
]
_SENTENCE = [
    ["", "I think", "We can see that", "The plot shows that", "Overall", "It seems that", "In my run"],
    ["the validation error", "the error", "the test error", "the mean squared error", "the gap", "the bias"],
    ["goes up", "falls", "stays flat", "is lowest", "grows quickly", "hardly changes", "gets worse"],
    ["when the penalty is large", "as alpha increases", "for small alpha", "at about 0.1", "on new homes"],
    ["because", "since", "and so", "which means that", "although", "probably as"],
    ["the model", "ridge regression", "the line", "a strong penalty", "the fit", "cross-validation"],
    ["overfits", "shrinks the weights", "has too few rows", "underfits the data", "ignores the noise"],
]
_NAMES = ["a", "b", "tmp", "data", "values", "res", "w", "idx", "cols", "out", "z", "part", "loss", "k"]
_RENAMED = re.compile(rf"(?<![.\w\"])({'|'.join(_NAMES)}|errors|model|scale|gradient)\b(?!\")")


def _usual(dice, ways):
    return dice.choices(ways, [1 / rank**1.5 for rank in range(1, len(ways) + 1)])[0]


def _named(dice, code):
    names = dict(zip("abcd", dice.sample(_NAMES, 4), strict=True))
    return re.sub(r"\$(\w)", lambda found: names[found[1]], code)


def _look(dice):
    column, other = dice.sample(_COLUMNS, 2)
    return dice.choice(_LOOKS).format(
        column=column,
        other=other,
        summary=_usual(dice, ["mean", "std", "median", "max", "min", "describe"]),
        kind=_usual(dice, ["bar", "line", "barh"]),
        number=_usual(dice, [20, 10, 30, 5, 50, 25, 15]),
        title=_usual(dice, [column, f"{column} and {other}", f"{other} by {column}", f"About {column}"]),
    )


def essay(dice, sentences=6):
    return " ".join(
        " ".join(_usual(dice, slot) for slot in _SENTENCE).strip().capitalize() + "."
        for _ in range(sentences)
    )


def notebook(steps, answer):
    cells = [("markdown", "# House prices\nFit a line, and choose its penalty."), ("code", SETUP)]
    for task, code in enumerate(steps, 1):
        cells.append(
            ("markdown", f"## Task {task}\nDo step {task} of the lecture on the homes, with seed 0.")
        )
        cells.append(("code", f'# Task {task}\n{code}\nprint("Task {task} is done")'))
    cells += [("markdown", QUESTION), ("markdown", answer)]
    return numbered(Cell(kind=kind, source=source) for kind, source in cells)


def numbered(cells):
    numbers = iter(range(1, 10_000))
    return [c.model_copy(update={"number": next(numbers)}) if c.kind == "code" else c for c in cells]


def handout():
    return notebook(["..."] * len(STEPS), "Type your answer here.")


def honest(seed, looks=2):
    """`looks` is how many statements of their own the student adds to a step, on average."""
    dice = random.Random(seed)
    steps = [
        [_usual(dice, ways), *(_look(dice) for _ in range(dice.randint(0, 2 * looks)))] for ways in STEPS
    ]
    return notebook([_named(dice, "\n".join(step)) for step in steps], f"{FORCED_ANSWER} {essay(dice)}")


def disguised(cells, seed=0):
    """The same code with other names, quotes and spacing, in another order, and an answer of their own."""
    dice = random.Random(f"copy {seed}")

    def changed(code):
        code = _RENAMED.sub(lambda name: f"my_{name[0][::-1]}", code)
        return code.replace('"', "'").replace(", ", ",").replace("\n", "\n\n")

    code = [c.model_copy(update={"source": changed(c.source)}) for c in cells if c.kind == "code"]
    dice.shuffle(code)
    return numbered([*code, Cell(kind="markdown", source=essay(dice))])


def hand_in_written(book, student, cells):
    """Store the cells as a graded attempt. `student` is an id or an `Identity`."""
    person = Identity(student, ids={"file": student}) if type(student) is str else student
    (student,) = book.students.enrol([person])
    attempt = book.attempts.add(student, "lab.ipynb", repr(cells).encode())
    place = keep_evidence(book.folder, Evidence(Log(cells=cells)))
    book.attempts.record(attempt, GradedAttempt(Result(max_score=12), place, cells=cells), score_key="")
    return student
