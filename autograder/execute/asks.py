"""The asks of a run, and their answers.

Their inputs are secret until grades are published. So none enters the sandbox before the last cell and the
last public check have run, and from then on nothing but answers is taken from it.
"""

from dataclasses import dataclass

from autograder.execute.collector import Collector
from autograder.execute.connection import Checkpoint
from autograder.kernel.recorder.wire import OTTER_REPORT
from autograder.model.events import Snapshot
from autograder.model.evidence import Evidence
from autograder.model.questions import Ask


@dataclass(eq=False)
class TaskAsks:
    """The asks of one task's end. Their answers join the variables in its snapshot."""

    asks: dict[str, Ask]
    snapshot: Snapshot
    needs_checkpoint: bool
    """Whether more of the student's code runs before the asks do."""
    checkpoint: Checkpoint | None = None
    done: bool = False

    def fail(self, error: str) -> None:
        self.snapshot.errors |= dict.fromkeys(self.asks, error)
        self.done = True

    def take_answers(self, received: Collector, evidence: Evidence) -> None:
        """Moves the answers into `evidence`, and drops whatever else was received."""
        snapshots = received.evidence.events(Snapshot)
        received.evidence.log.events.clear()
        for key, array in received.evidence.arrays.items():
            evidence.arrays.setdefault(key, array)
        for found in snapshots:
            if OTTER_REPORT in found.values:
                report = {"values": {OTTER_REPORT: found.values[OTTER_REPORT]}, "errors": {}}
                evidence.log.events.append(self.snapshot.model_copy(update=report))
            elif self.asks.keys() == found.values.keys() | found.errors.keys():
                self.snapshot.values |= found.values
                self.snapshot.errors |= found.errors
                self.done = True
