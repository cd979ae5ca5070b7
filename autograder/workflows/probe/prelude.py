"""Tells a kernel what one of the probe's runs must repeat, report and change."""

import json

from autograder.model.events import SplitEvent
from autograder.model.evidence import Evidence

MAX_POSITIONS = 2_000_000
_REPEATED = (
    "train_test_split",
    "ShuffleSplit",
    "StratifiedShuffleSplit",
    "StratifiedKFold",
    "StratifiedGroupKFold",
)


def prelude(
    first: Evidence | None,
    last_cell: int = 0,
    sizes: tuple[int, int] | None = None,
    load: object = None,
    figures: bool = False,
) -> str:
    """The splits that the `first` run made up to `last_cell` are made again. See `kernel.probe.start`."""
    splits, positions = [], 0
    for event in first.log.events if first else ():
        if first and isinstance(event, SplitEvent) and event.splitter in _REPEATED and not event.within:
            parts = [first.arrays[part] for part in event.parts]
            positions += sum(map(len, parts))
            if event.cell <= last_cell and len(parts) == 2 and positions <= MAX_POSITIONS:
                splits.append((event.splitter, *(part.tolist() for part in parts)))
    # As one text, since compiling a long literal takes far more memory.
    arguments = repr(json.dumps([splits, sizes, load, figures]))
    return f"import json\nfrom autograder.kernel.probe import start\nstart(*json.loads({arguments}))"
