"""The required panels are drawn, labelled, and show the student's own data."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from autograder.course.panels import RequiredPanel
from autograder.judge.panel_data import Plotted
from autograder.judge.panel_faults import Shortfall, ShownVersions, faults, versions_of
from autograder.judge.panel_unread import unread_figure
from autograder.judge.recorded_run import RecordedRun
from autograder.model.cells import Cell
from autograder.model.events import FigureEvent
from autograder.model.evidence import Array
from autograder.model.panels import Panel, Series
from autograder.model.results import Finding, Verdict

ID = "figure_panels"
ADVICE = "Draw each panel that the task asks for from your own variables, and label its axes."


@dataclass(frozen=True)
class _Drawing:
    """A panel as it stood at one time. A figure that is built in steps gives several with one id."""

    panel: Panel
    drawn: list[Plotted]
    cell: int
    task: str | None


@dataclass(frozen=True)
class _PanelMatch:
    drawing: _Drawing
    faults: list[Shortfall]

    @property
    def distance(self) -> int:
        return sum(fault.weight for fault in self.faults)


@dataclass
class _Wanted:
    required: RequiredPanel
    data: list[ShownVersions]
    match: _PanelMatch | None = None

    @property
    def met(self) -> bool:
        return self.match is not None and not self.match.faults


def check(run: RecordedRun) -> list[Finding]:
    if (rule := run.assignment.invariants.figure_panels) is None:
        return []
    order = run.assignment.task_ids
    tasks = [task for task in order if task not in rule.exempt and any(p.task == task for p in rule.panels)]
    needs = {task: _needs(run, task, rule.panels) for task in tasks}
    needs = {task: wanted for task, wanted in needs.items() if _was_reached(run, task, wanted)}
    drawings = _drawings(run)
    for task, wanted in needs.items():
        _assign([need for need in wanted if all(need.data)], [d for d in drawings if d.task == task])
    for task, wanted in needs.items():
        taken = {n.match.drawing.panel.id for each in needs.values() for n in each if n.match and n.met}
        _assign_unused(run, task, wanted, [d for d in drawings if d.panel.id not in taken])
    return [_finding(run, task, needs.get(task), rule.cost) for task in tasks]


def _needs(run: RecordedRun, task: str, panels: list[RequiredPanel]) -> list[_Wanted]:
    return [
        _Wanted(required, data)
        for required in panels
        if required.task == task
        for data in [[versions_of(shown, run.values(task)) for shown in required.shows]]
        for _ in range(required.count)
    ]


def _was_reached(run: RecordedRun, task: str, needs: list[_Wanted]) -> bool:
    """A task whose heading was deleted has no cells, but its variables show that the work was done."""
    if cells := _code_cells(run, task):
        return run.attempted(task) and any(cell.status != "not_run" for cell in cells)
    return not run.assignment.task(task).optional and all(need.data and all(need.data) for need in needs)


def _drawings(run: RecordedRun) -> list[_Drawing]:
    """A picture that a task draws twice, or that an earlier task left in a figure, is nothing new."""
    seen: set[tuple[str | None, str]] = set()
    drawings = []
    for figure in run.evidence.events(FigureEvent):
        for panel in figure.panels:
            content = panel.model_dump_json(exclude={"id"})
            keys = {(figure.task, content), (f"panel {panel.id}", content)}
            if seen.isdisjoint(keys) and not panel.unread:
                drawn = [_plotted(series, run.evidence.arrays) for series in panel.series]
                drawings.append(_Drawing(panel, drawn, figure.cell, figure.task))
            seen |= keys
    return drawings


def _plotted(series: Series, arrays: dict[str, Array]) -> Plotted:
    x, y = (np.ravel(arrays[key] if key else []).astype(float) for key in (series.x, series.y))
    whole = np.isfinite(x).all() and np.isfinite(y).all() and (series.kind == "field" or len(x) == len(y))
    return Plotted(series.kind, x, y) if whole else Plotted(series.kind, x[:0], y[:0])


def _assign(needs: list[_Wanted], drawings: list[_Drawing], exact: bool = False) -> None:
    """Give each need a panel of its own, meeting as many as can be and coming closest for the rest."""
    if not needs or not drawings:
        return
    distinct = {id(need.required): need for need in needs}
    matches = {key: _closest_states(need, drawings) for key, need in distinct.items()}
    table = [matches[id(need.required)] for need in needs]
    costs = [[match.distance + 1000 * bool(match.faults) for match in row] for row in table]
    for row, column in zip(*linear_sum_assignment(costs), strict=True):
        if not (exact and table[row][column].faults):
            needs[row].match = table[row][column]


def _assign_unused(run: RecordedRun, task: str, needs: list[_Wanted], unused: list[_Drawing]) -> None:
    """Another task's panel counts if its data proves what it is. An earlier one needs a deleted heading."""
    if _code_cells(run, task):
        order = run.assignment.task_ids
        unused = [drawing for drawing in unused if drawing.task in order[order.index(task) + 1 :]]
    _assign([need for need in needs if need.data and all(need.data) and not need.met], unused, exact=True)


def _code_cells(run: RecordedRun, task: str) -> list[Cell]:
    return [cell for cell in run.evidence.log.cells if cell.task == task and cell.kind == "code"]


def _closest_states(need: _Wanted, drawings: list[_Drawing]) -> list[_PanelMatch]:
    """For each panel, the state of it that comes closest to the need."""
    best: dict[str, _PanelMatch] = {}
    for drawing in drawings:
        match = _PanelMatch(drawing, faults(need.required, need.data, drawing.panel, drawing.drawn))
        if match.distance <= best.get(drawing.panel.id, match).distance:
            best[drawing.panel.id] = match
    return list(best.values())


def _finding(run: RecordedRun, task: str, needs: list[_Wanted] | None, cost: float) -> Finding:
    def found(status: Verdict, message: str, cell: int | None = None) -> Finding:
        share, advice = 0 if status == "pass" else cost, ADVICE if status == "fail" else ""
        return Finding(id=ID, status=status, message=message, cell=cell, task=task, cost=share, advice=advice)

    if needs is None:
        return found("not_run", f"Task {task} was not reached, so its figure was not looked for.")
    cells = _code_cells(run, task)
    if unmet := [need for need in needs if all(need.data) and not need.met]:
        stopped = next((cell.number for cell in cells if cell.status != "ok"), None)
        sentences = list(dict.fromkeys(_fault_sentence(need, needs) for need in unmet))
        if stopped and not all(need.match for need in unmet):
            sentences.append(f"Cell {stopped} did not run to its end.")
        last = next((cell.number for cell in reversed(cells)), None)
        cell = unmet[0].match.drawing.cell if unmet[0].match else stopped or last
        if unread := unread_figure(run, task):
            names = " and the ".join(dict.fromkeys(need.required.name for need in unmet))
            message = (
                f"Cell {unread[0]} {unread[1]}, which the grader cannot read. A person checks the {names}."
            )
            return found("review", message, unread[0])
        return found("fail", " ".join(sentences), cell)
    for need in needs:
        for shown, versions in zip(need.required.shows, need.data, strict=True):
            if not versions:
                names = " and ".join(f"`{name}`" for name in (shown.values, shown.against) if name)
                message = f"The {need.required.name} could not be judged without numbers in {names}."
                return found("not_run", message)
    drawn = {need.required.name: need.match.drawing.cell for need in needs if need.match}
    message = " ".join(f"Cell {cell} drew the {name}." for name, cell in drawn.items())
    return found("pass", message, next(iter(drawn.values())))


def _fault_sentence(need: _Wanted, needs: list[_Wanted]) -> str:
    required = need.required
    if need.match:
        *others, last = (fault.text for fault in need.match.faults)
        wrong = f"{', '.join(others)} and {last}" if others else last
        return f"In cell {need.match.drawing.cell}, the panel closest to the {required.name} {wrong}."
    drawn = sum(other.match is not None for other in needs if other.required is required)
    if drawn:
        return f"Task {required.task} drew {drawn} of the {required.count} panels for the {required.name}."
    return f"Task {required.task} drew no panel for the {required.name}."
