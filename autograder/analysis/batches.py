"""Joins the transforms of a loop over batches, which cost too much to follow one by one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from autograder.model.events import TransformEvent
from autograder.model.evidence import Array, Evidence

MIN_BATCHES = 32
LARGEST_BATCH = 1024

Numbered = tuple[int, TransformEvent]


@dataclass
class Batches:
    """What one transformer was given and put out in a loop, with each row once."""

    events: list[Numbered]
    given: Array
    output: Array
    places: list[Array]
    """For each event, the places of its rows."""


def joined_batches(evidence: Evidence, transforms: Iterable[Numbered]) -> Iterator[Batches | Numbered]:
    """`transforms` follow one another. Those that are no batches of a loop come back as they are."""
    transforms, tables = list(transforms), evidence.log.tables
    groups: dict[object, list[Numbered]] = defaultdict(list)
    for order, event in transforms if len(transforms) >= MIN_BATCHES else ():
        given, output, size = tables[event.rows], tables[event.output], evidence.length(event.rows)
        if not (given.index and output.index) or not size == evidence.length(event.output) <= LARGEST_BATCH:
            groups[order].append((order, event))
        elif event.rows != event.output:
            groups[event.cell, event.fit, *event.via, given.pool, output.pool].append((order, event))
    if all(len(group) < MIN_BATCHES for group in groups.values()):
        yield from transforms
        return
    for group in groups.values():
        yield from [_joined(evidence, group)] if len(group) >= MIN_BATCHES else group


def _joined(evidence: Evidence, events: list[Numbered]) -> Batches:
    tables, first = evidence.log.tables, events[0][1]
    given = [evidence.arrays[tables[event.rows].index or ""] for _, event in events]
    output = [evidence.arrays[tables[event.output].index or ""] for _, event in events]
    pairs = np.concatenate(given).astype(np.int64) << 32 | np.concatenate(output).astype(np.int64)
    distinct, places = np.unique(pairs, return_inverse=True)
    ends = np.cumsum([len(index) for index in given]).tolist()
    return Batches(
        events,
        evidence.pool(tables[first.rows].pool)[distinct >> 32],
        evidence.pool(tables[first.output].pool)[distinct & 0xFFFFFFFF],
        [places[start:end] for start, end in zip([0, *ends], ends, strict=False)],
    )
