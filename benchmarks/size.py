"""What recording and judging add on large data and in torch loops: `python -m benchmarks.size [SHARE] [ROW]`.

Each side is a fresh process, which imports the libraries and then runs the cells. The graded side also takes
the snapshots, checks every frame, judges, and packs the evidence. Reading and indexing the data set, with the
solution's judging, is timed apart, since a class shares it. SHARE scales the number of rows.
"""

import contextlib
import copy
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from autograder.course.checks import questions_for
from autograder.course.config import Assignment, Limits
from autograder.execute.collector import Collector
from autograder.execute.room import record_bytes, with_room
from autograder.judge.judge import Judge
from autograder.kernel import recorder
from autograder.model import evidence_file
from autograder.model.cells import Cell
from autograder.workflows.probe.assignment import Prober
from benchmarks.timing import THREAD_LIMITS

MEMORY_BYTES = 6 << 30
IMPORTS = """
import numpy as np, pandas as pd, torch
from sklearn.linear_model import Ridge
from sklearn.metrics import accuracy_score, mean_squared_error
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
torch.optim.Adam(nn.Linear(1, 1).parameters())
torch.manual_seed(0)
"""
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=1 / 7, random_state=0)"
READ_TABLE = f"table = pd.read_csv('table.csv')\nX, y = table.drop(columns='y'), table['y']\n{SPLIT}"
TRAIN = """
model = nn.Sequential({layers})
optimiser = torch.optim.Adam(model.parameters())
rows = TensorDataset(torch.tensor(np.asarray(X_train), dtype=torch.float32), torch.tensor(np.asarray({y})))
for epoch in range({epochs}):
    for batch, truth in DataLoader(rows, batch_size={batch}, shuffle=True):
        optimiser.zero_grad()
        nn.functional.{loss}(model({given}), truth).backward()
        optimiser.step()
"""
SMALL = {
    "layers": "nn.Linear(30, 32), nn.ReLU(), nn.Linear(32, 1)",
    "y": "y_train.to_frame(), 'float32'",
    "loss": "mse_loss",
    "batch": 32,
}
SCALED = "torch.tensor(scaler.transform({}.numpy()))"
TEST_SMALL = """
rows = torch.tensor(X_test.to_numpy('float32'))
error = mean_squared_error(y_test, model({}).detach().numpy())
"""


def write_table(size: int) -> str:
    random = np.random.default_rng(0)
    values = (random.normal(size=(size, 30)) * random.uniform(1, 50, 30) + random.uniform(0, 99, 30)).round(4)
    target = (values @ random.normal(size=30) / 100 + random.normal(size=size)).round(4)
    header = ",".join([*(f"x{at}" for at in range(30)), "y"])
    np.savetxt("table.csv", np.c_[values, target], "%.4f", ",", header=header, comments="")
    return "table.csv"


def write_images(size: int) -> str:
    """About a fifth of the pixels are inked, and the border is blank, as in scanned digits."""
    random = np.random.default_rng(0)
    labels, pixels = random.integers(0, 10, size), np.zeros((size, 28, 28), np.uint8)
    ink = random.random((10, 22, 22), np.float32)[labels] * random.random((size, 22, 22), np.float32) > 0.3
    pixels[:, 3:25, 3:25] = ink * random.integers(1, 256, ink.shape, np.uint8)
    np.savez_compressed("images.npz", x=pixels, y=labels)
    return "images.npz"


@dataclass(frozen=True)
class Work:
    write: Callable[[int], str]
    size: int
    tasks: tuple[str, str, str]


def search(size: int, candidates: int) -> Work:
    loop = f"""
models = [make_pipeline(StandardScaler(), Ridge(alpha)) for alpha in range(1, {candidates} + 1)]
model = max(models, key=lambda model: cross_val_score(model, X_train, y_train).mean()).fit(X_train, y_train)
"""
    return Work(
        write_table, size, (READ_TABLE, loop, "error = mean_squared_error(y_test, model.predict(X_test))")
    )


ROWS = {
    "100-fits": search(2_000, 20),
    "1000-fits": search(2_000, 200),
    "100-long-fits": search(20_000, 20),
    "images": Work(
        write_images,
        70_000,
        (
            "stored = np.load('images.npz')\n"
            f"X, y = stored['x'].astype('float32') / 255, stored['y']\n{SPLIT}",
            TRAIN.format(
                layers="nn.Flatten(), nn.Linear(784, 128), nn.ReLU(), nn.Linear(128, 10)",
                y="y_train",
                epochs=3,
                batch=64,
                loss="cross_entropy",
                given="batch",
            ),
            "digits = model(torch.tensor(X_test)).argmax(1)\naccuracy = accuracy_score(y_test, digits)",
        ),
    ),
    "table": Work(
        write_table,
        1_000_000,
        (
            READ_TABLE,
            "scaler = StandardScaler()\nmodel = Ridge().fit(scaler.fit_transform(X_train), y_train)",
            "error = mean_squared_error(y_test, model.predict(scaler.transform(X_test)))",
        ),
    ),
    "small-batches": Work(
        write_table,
        5_000,
        (READ_TABLE, TRAIN.format(**SMALL, epochs=40, given="batch"), TEST_SMALL.format("rows")),
    ),
    "scaled-batches": Work(
        write_table,
        5_000,
        (
            READ_TABLE,
            "scaler = StandardScaler().fit(X_train.to_numpy('float32'))"
            + TRAIN.format(**SMALL, epochs=30, given=SCALED.format("batch")),
            TEST_SMALL.format(SCALED.format("rows")),
        ),
    ),
}


def measure(row: str, share: float) -> str:
    """A line of the table that `main` prints."""
    size = int(ROWS[row].size * share)
    with tempfile.TemporaryDirectory() as folder:
        with contextlib.chdir(folder):
            file = ROWS[row].write(size)
        plain, graded = (_in_a_process(row, str(Path(folder, file)), side) for side in ("plain", "graded"))
    added = [graded["run"] / plain["run"] - 1, graded["judging"] / plain["run"]]
    return (
        f"| {row}, {size:,} rows | {plain['run']:.1f} s | {added[0]:+.0%} | {added[1]:+.0%} "
        f"| {graded['reading']:.1f} s | {graded['bytes'] / 1e6:.1f} MB "
        f"| {plain['memory']:.1f} / {graded['memory']:.1f} GB | {graded['verdicts']} |"
    )


def _in_a_process(*arguments: str) -> Any:
    command = [sys.executable, "-m", "benchmarks.size", "--side", *arguments]
    done = subprocess.run(command, env=os.environ | THREAD_LIMITS, check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


def _assignment(file: str) -> Assignment:
    return Assignment.model_validate(
        {
            "id": "size",
            "title": "Size",
            "data": [file],
            "tasks": [{"id": task, "title": "Step", "points": 1} for task in (1, 2, 3)],
            "dataset": {"file": file, "target": "y", "predictions": ["digits"]},
            "partitions": {"task": 1, "train": ["X_train", "y_train"], "test": ["X_test", "y_test"]},
            "invariants": {
                "split_disjoint": {},
                "no_leakage": {},
                "search_budget": {"limit": 200},
                "test_once": {"opens": 3},
            },
        }
    )


def _side(work: Work, path: Path, graded: bool) -> dict[str, Any]:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    assignment, collector = (
        _assignment(path.name),
        Collector(room := record_bytes(with_room(Limits(), [path]))),
    )
    questions, namespace = questions_for(assignment), {"__name__": "__main__"}
    if graded:
        recorder.prepare()
    exec(IMPORTS, namespace)
    started = time.process_time()
    if graded:
        recorder.RECORDER.room = room
        recorder.start(collector.feed)
    for number, source in enumerate(work.tasks, 1):
        task = str(number)
        collector.evidence.log.cells.append(Cell(kind="code", number=number, task=task, source=source))
        collector.at(number, task)
        with contextlib.chdir(path.parent):
            exec(source, namespace)
        if graded:
            recorder.end_cell()
            recorder.snapshot(questions[task].model_dump(mode="json"), namespace)
    found: dict[str, Any] = {"run": time.process_time() - started}
    if graded:
        recorder.start(None)
        namespace.clear()
        found |= _judged(assignment, path, collector)
    return found | {"memory": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6}


def _judged(assignment: Assignment, path: Path, collector: Collector) -> dict[str, Any]:
    started = time.process_time()
    judge = Judge(assignment, {path.name: path})
    # As the solution's run does for a class. Its traces are dropped, as for a student with another seed.
    solution = copy.deepcopy(collector.evidence)
    judge.pack(solution)
    judge(solution)
    if data := judge.recorded(solution).data:
        data.origin.shared.clear()
    del solution
    read = time.process_time()
    is_explained = Prober(judge, lambda _: collector.evidence).suffices(collector.evidence)
    judge.pack(collector.evidence)
    verdicts = {finding.status for finding in judge(collector.evidence).invariants}
    size = len(evidence_file.dumps(collector.evidence))
    return {
        "reading": read - started,
        "judging": time.process_time() - read,
        "bytes": size,
        "verdicts": ", ".join(sorted(verdicts)) + ", after a probe" * (not is_explained),
    }


def main(share: str = "1", *rows: str) -> None:
    print("| Work | Plain | Recording | Judging | Once a class | Evidence | Memory | Verdicts |")
    print("|---" * 8 + "|")
    for row in rows or ROWS:
        print(measure(row, float(share)), flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--side"]:
        print(json.dumps(_side(ROWS[sys.argv[2]], Path(sys.argv[3]), sys.argv[4] == "graded")))
    else:
        main(*sys.argv[1:])
