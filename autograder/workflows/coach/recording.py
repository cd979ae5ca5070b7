"""Records each cell's run, and keeps the tables and arrays of the runs that are still needed."""

import time
from collections.abc import Callable, Collection, Iterable
from typing import Any

from autograder.execute.collector import Collector
from autograder.kernel.recorder import live
from autograder.kernel.recorder.core import digest
from autograder.model.events import Snapshot
from autograder.model.evidence import Evidence
from autograder.workflows.coach.history import CellRun
from autograder.workflows.coach.variables import is_table, is_tracked, names_used, value_digest

_TABLE_FIELDS = ("rows", "target", "output", "predicted", "words")


class Recording:
    def __init__(self, namespace: dict[str, Any], to_python: Callable[[str], str]) -> None:
        self.store = Evidence()
        """Tables, arrays and configurations. The events are with their runs."""
        self._namespace, self._to_python = namespace, to_python
        self._frames: list[bytes] = []
        self._before: dict[str, int] = {}
        self._started = 0.0
        live.attach(namespace)

    def start(self) -> None:
        self._frames, self._started = [], time.monotonic()
        self._before = {name: id(value) for name, value in list(self._namespace.items())}
        live.start_cell(self._frames.append, self.store.log.configs)

    def stop(self) -> None:
        live.end_cell([], self._namespace)

    def finish(self, run: CellRun, writers: dict[str, CellRun], asked: Collection[str]) -> set[str]:
        """Fills in what `run` did. Returns the names of the tables that it read."""
        run.seconds = time.monotonic() - self._started
        variables = {name: value for name, value in list(self._namespace.items()) if is_tracked(name, value)}
        read, bound = (
            names & variables.keys() for names in names_used(run.source, self._to_python, variables)
        )
        tables = {name for name in read | bound if is_table(variables[name])}
        # A cell that failed may not have got as far as its assignments.
        bound -= tables if run.error else set()
        bound |= {name for name, value in variables.items() if self._before.get(name) != id(value)}
        run.stored = live.end_cell(sorted((read | bound) & set(asked)), self._namespace)
        self._collect(run)
        run.ended = time.time()

        for name in writers.keys() - variables.keys():
            del writers[name]
        run.reads = {name: writers[name] for name in sorted(read) if name in writers}
        inputs = [writer.writes[name] for name, writer in run.reads.items()]
        made = digest(run.source, inputs, sorted(run.states))
        run.writes = {name: value_digest(variables[name]) or made for name in bound}
        for name in tables & run.reads.keys() - bound:
            if (now := value_digest(variables[name])) and now != writers[name].writes[name]:
                run.writes[name] = now
        return tables & read

    def _collect(self, run: CellRun) -> None:
        collector, log = Collector(), self.store.log
        collector.evidence, log.events = self.store, []
        collector.feed(b"".join(self._frames))
        self._frames = []
        run.stored = run.stored - log.configs.keys()
        for event in log.events:
            if isinstance(event, Snapshot):
                run.values = event.values
            else:
                run.events.append(event)
                run.stored.update(filter(None, (getattr(event, name, None) for name in _TABLE_FIELDS)))
        log.events = []

    def keep_only(self, runs: Iterable[CellRun]) -> None:
        log, keys = self.store.log, set[str | None]().union(*(run.stored for run in runs))
        log.tables = {key: table for key, table in log.tables.items() if key in keys}
        keys.update(key for table in log.tables.values() for key in (table.pool, table.index))
        log.pools = {name: blocks for name, blocks in log.pools.items() if name in keys}
        keys.update(*log.pools.values())
        # In place, since the judge's caches keep hold of this dictionary.
        for key in self.store.arrays.keys() - keys:
            del self.store.arrays[key]
        self.store = Evidence(log, self.store.arrays)
