"""The result of the probe: running a notebook again with its test rows changed."""

from typing import Literal

from autograder.model.record import Record

Outcome = Literal["recorded", "unchanged", "moved", "no_predictions", "undecided"]


class Probe(Record):
    """The grader writes it from its own runs. Nothing in it comes from the sandbox as it stands."""

    outcome: Outcome
    """`recorded`: the record decides. `no_predictions`: none was found, and nothing else moved."""
    message: str = ""
    cell: int | None = None
    task: str | None = None
    """With `cell`, where the change first shows."""
    runs: int = 0
    key: str = ""
    """A digest of the settings that it rests on. With other settings, the notebook is probed again."""
