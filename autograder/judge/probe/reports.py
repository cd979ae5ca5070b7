"""What a kernel reports in one of the probe's runs: its random numbers, and its variables cell by cell."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace

import numpy as np

from autograder.analysis.probe.vectors import as_rows, beats_guessing, decides, is_among, leaves, usual_scores
from autograder.analysis.probe.verdict import ProbeRun, Watched
from autograder.judge.holdouts.printed import was_printed
from autograder.kernel.recorder.wire import RANDOM_STATE, VARIABLES
from autograder.model.events import ScoreEvent, Snapshot
from autograder.model.evidence import Array, Evidence
from autograder.model.values import Values

MAX_NUMBERS = 60
CELLS_TO_A_SCORE = 3
_LOCAL_GENERATOR = re.compile(r"^[ \t]+.*\b(RandomState|Random|Generator)\(", re.MULTILINE)


class Reports:
    def __init__(self, evidence: Evidence) -> None:
        """Takes the reports out of the evidence, which then reads like that of any run."""
        self.evidence = evidence
        self.random_states: dict[int, str] = {}
        self.variables: dict[tuple[str, int], Watched] = {}
        """By path, and the cell that gave it this value."""
        kept = []
        for event in evidence.log.events:
            if isinstance(event, Snapshot) and RANDOM_STATE in event.values:
                self.random_states[event.cell] = str(event.values[RANDOM_STATE])
                encoded = event.values.get(VARIABLES)
                for path, array in leaves(
                    Values(encoded, evidence.arrays) if isinstance(encoded, dict) else {}
                ):
                    self.variables[path, event.cell] = Watched(array, event.cell, event.task)
            else:
                kept.append(event)
        evidence.log.events = kept

    def probe_run(self) -> ProbeRun:
        failed = {cell.number for cell in self.evidence.log.cells if cell.number and cell.status != "ok"}
        hides = any(
            _LOCAL_GENERATOR.search(cell.source) for cell in self.evidence.log.cells if cell.kind == "code"
        )
        return ProbeRun(failed_cells=failed, random_states=self.random_states, hides_generators=hides)

    def as_of(self, path: str, cell: int) -> Array | None:
        versions = [
            (at, value) for (name, at), value in self.variables.items() if name == path and at <= cell
        ]
        return versions[-1][1].values if versions else None

    def vectors(self, size: int) -> dict[Hashable, Watched]:
        """Each variable of this length, and each such argument of a metric."""
        found: dict[Hashable, Watched] = {key: watched for key, watched, _ in self._arguments(size)}
        for key, watched in self.variables.items():
            if (values := as_rows(watched.values, size)) is not None:
                found[key] = replace(watched, values=values)
        return found

    def scored(self, truth: Array) -> dict[Hashable, Watched]:
        """The vectors that the notebook itself scored as predictions of these labels."""
        measured = {
            key
            for key, _, other in self._arguments(len(truth))
            if np.array_equal(other.ravel(), truth.astype(np.float32))
        }
        return {
            key: watched
            for key, watched in self.vectors(len(truth)).items()
            if (key in measured or key in self.variables) and beats_guessing(truth, watched.values)
            if key in measured or self._is_reported(usual_scores(truth, watched.values), watched.cell)
        }

    def behind(self, labels: Watched, truth: Array) -> dict[Hashable, Watched]:
        """The first scores from which these class labels follow. They show a change that flips no label."""
        values = labels.values[:, 0]
        # Without a single error, the residuals would decide the labels too.
        pairs = np.unique(np.column_stack([values, truth]), axis=0)
        if np.isfinite(truth).any() and len(pairs) == len(np.unique(values)):
            return {}
        for key, watched in self.vectors(len(values)).items():
            if key in self.variables and watched.cell <= labels.cell:
                if np.array_equal(watched.values, labels.values):
                    break
                if decides(watched.values, values):
                    return {key: watched}
        return {}

    def _is_reported(self, scores: Array, cell: int) -> bool:
        later = (v.values for v in self.variables.values() if v.cell >= cell and v.values.size <= MAX_NUMBERS)
        return any(is_among(numbers, scores).any() for numbers in later) or was_printed(
            scores, self.evidence, range(cell, cell + CELLS_TO_A_SCORE)
        )

    def _arguments(self, size: int) -> Iterator[tuple[Hashable, Watched, Array]]:
        """Either argument of each metric, with the other: people give them in both orders."""
        evidence, calls = self.evidence, Counter[int]()
        for event in evidence.events(ScoreEvent):
            pair = [
                evidence.table(key)
                for key in (event.predicted, event.target)
                if key and evidence.length(key) == size
            ]
            if len(pair) == 2:
                calls[event.cell] += 1
                for side in (0, 1):
                    yield (
                        (event.cell, calls[event.cell], side),
                        Watched(pair[side], event.cell, event.task),
                        pair[1 - side],
                    )
