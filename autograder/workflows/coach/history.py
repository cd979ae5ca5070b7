"""The last run of each cell, and the earlier runs whose values it rests on."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from weakref import WeakSet, WeakValueDictionary

from pydantic import JsonValue

from autograder.model.cells import CellError
from autograder.model.events import Event, FigureEvent, FitEvent, PredictEvent, ScoreEvent, TransformEvent


@dataclass(eq=False, kw_only=True)
class CellRun:
    cell: str
    """The same for every run of one cell."""
    source: str
    count: int
    """The number in brackets beside the cell."""
    error: CellError | None = None
    printed: str = ""
    seconds: float = 0
    ended: float = 0
    """By the clock that dates files."""
    events: list[Event] = field(default_factory=list)
    values: dict[str, JsonValue] = field(default_factory=dict)
    """The variables that the rules ask for, as it left them."""
    stored: set[str] = field(default_factory=set)
    """The keys of its tables and arrays."""
    writes: dict[str, str] = field(default_factory=dict)
    """A digest of each variable that it bound or changed, and of each fitted state that it made."""
    reads: dict[str, "CellRun"] = field(default_factory=dict, repr=False)
    """The run that wrote each variable or fitted state that it used."""
    serial: int = 0
    replaced_at: int = 0
    """The serial of the run that put an end to it. 0 while the notebook still holds its code."""

    @cached_property
    def states(self) -> set[str]:
        """The fitted states that it made."""
        return {event.id for event in self.events if isinstance(event, FitEvent)}


@dataclass
class Selection:
    """What the rules are to judge."""

    events: dict[CellRun, list[Event]]
    """Each run comes after those that it rests on."""
    counted: set[CellRun]
    """The rest are there only to explain values that are still in use."""
    leftovers: set[CellRun]
    """Replaced runs, and those that rest on one."""


class History:
    def __init__(self) -> None:
        self.current: dict[str, CellRun] = {}
        """By cell, in the order in which each was first run."""
        self.follows: dict[str, str | None] = {}
        """The cell that was run just before each one's first run."""
        self.alive: WeakSet[CellRun] = WeakSet()
        self.writers: dict[str, CellRun] = {}
        """By variable."""
        self.last: str | None = None
        self._fitters: WeakValueDictionary[str, CellRun] = WeakValueDictionary()
        self._serial = 0

    def add(self, run: CellRun, tables: set[str]) -> None:
        """`run` comes with its variables in `reads` and `writes`. Of those, `tables` hold rows."""
        run.serial = self._serial = self._serial + 1
        for name, writer in list(run.reads.items()):
            # A counter or a list that the cell itself extends does not make its last run a part of this one.
            if writer.cell == run.cell and name not in tables:
                del run.reads[name]
                run.reads.update({name: writer.reads[name]} if name in writer.reads else {})
        self.writers.update(dict.fromkeys(run.writes, run))
        self._link_states(run)
        sources = in_order([run])
        for earlier in [earlier for earlier in self.alive if earlier.cell == run.cell]:
            self._retire(earlier, is_replaced=not (earlier in sources and _repeats(run, earlier)))
        self.follows.setdefault(run.cell, self.last)
        self.current[run.cell], self.last = run, run.cell
        self.alive.add(run)
        self._relink()

    def remove(self, cells: Iterable[str]) -> None:
        if gone := self.current.keys() & set(cells):
            self._serial += 1
            for run in [run for run in self.alive if run.cell in gone]:
                self._retire(run, is_replaced=True)
                self.current.pop(run.cell, None)
            self._relink()

    def select(self, cells: list[CellRun]) -> Selection:
        """A run does not count once an edit has outdated what it used: it waits to be run again."""
        outdated_at: dict[CellRun, int] = {}
        for run in in_order(cells):
            outdated_at[run] = max([run.replaced_at, *(outdated_at[source] for source in run.reads.values())])
        counted = {run for run in cells if outdated_at[run] <= run.serial}
        runs = in_order([run for run in cells if run in counted])
        used = {name for run in runs for name in run.reads}
        events = {run: run.events if run in counted else _explaining(run.events, used) for run in runs}
        return Selection(events, counted, {run for run in runs if outdated_at[run]})

    def _link_states(self, run: CellRun) -> None:
        for event in run.events:
            if isinstance(event, FitEvent | PredictEvent | TransformEvent):
                for state in (*event.via, None if isinstance(event, FitEvent) else event.fit):
                    if state and state not in run.writes and (fitter := self._fitters.get(state)):
                        run.reads[state] = fitter
            if isinstance(event, FitEvent):
                run.writes[event.id], self._fitters[event.id] = event.id, run

    def _retire(self, run: CellRun, is_replaced: bool) -> None:
        run.replaced_at = self._serial * is_replaced
        run.values = {}

    def _relink(self) -> None:
        """A value that was made again just as it was outdates nothing."""
        runs = list(self.current.values())
        stale = [
            (r, name) for r in runs for name, by in r.reads.items() if self.current.get(by.cell) is not by
        ]
        makers = {
            written: run for run in sorted(runs, key=lambda r: r.serial) for written in run.writes.items()
        }
        for run, name in stale:
            written = name, run.reads[name].writes[name]
            same_cell = self.current.get(run.reads[name].cell)
            maker = same_cell if same_cell and written in same_cell.writes.items() else makers.get(written)
            if maker and run not in in_order([maker]):
                run.reads[name] = maker


def in_order(runs: list[CellRun]) -> dict[CellRun, None]:
    """The runs and all that they rest on, in the given order but for each coming after its sources."""
    done: dict[CellRun, None] = {}
    pending = runs[::-1]
    while pending:
        if sources := {source for source in pending[-1].reads.values() if source not in done}:
            pending += sorted(sources, key=lambda source: -source.serial)
        else:
            done.setdefault(pending.pop())
    return done


def _repeats(run: CellRun, earlier: CellRun) -> bool:
    """Whether a cell that worked on its own earlier result still does what it did then."""
    kept = set(earlier.source.splitlines()) <= set(run.source.splitlines())
    return kept or earlier.writes.items() <= run.writes.items()


def _explaining(events: list[Event], used: set[str]) -> list[Event]:
    """How a run made its tables, and the models of it that are still `used`."""
    return [
        event
        for event in events
        if not isinstance(event, PredictEvent | ScoreEvent | FigureEvent)
        if not isinstance(event, FitEvent) or event.role == "transformer" or event.id in used
    ]
