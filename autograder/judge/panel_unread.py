"""Whether a task made a figure that the grader could not read. That is for a person, and never a fail."""

import ast
import re
from collections.abc import Iterator

from autograder.judge.recorded_run import RecordedRun
from autograder.model.cells import Cell
from autograder.model.events import FigureEvent
from autograder.model.python_source import statements_in

_MISSING_LIBRARY = re.compile(
    r"No module named '(altair|bokeh|bqplot|holoviews|hvplot|lets_plot|plotly|plotnine|pygal|seaborn)\b"
)


def unread_figure(run: RecordedRun, task: str) -> tuple[int, str] | None:
    """The cell, and what it did."""
    host = run.task_holding(task)
    for figure in run.evidence.events(FigureEvent):
        for panel in figure.panels:
            if panel.unread and figure.task == host:
                return figure.cell, f"made {panel.unread}"
    code = [cell for cell in run.evidence.log.cells if cell.kind == "code"]
    errors = " ".join(cell.error.message for cell in code if cell.error)
    for library in _MISSING_LIBRARY.findall(errors):
        names = {name for cell in code for name in _imported_names(cell, library)}
        for cell in code:
            if cell.task == host and cell.error and not names.isdisjoint(_used_names(cell)):
                return cell.number or 0, f"draws with {library}"
    return None


def _imported_names(cell: Cell, library: str) -> Iterator[str]:
    for node in _nodes(cell):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                if (getattr(node, "module", None) or alias.name).partition(".")[0] == library:
                    yield alias.asname or alias.name.partition(".")[0]


def _used_names(cell: Cell) -> set[str]:
    return {node.id for node in _nodes(cell) if isinstance(node, ast.Name)}


def _nodes(cell: Cell) -> list[ast.AST]:
    statements = statements_in(re.sub(r"(?m)^[%!].*", "", cell.source)) or []
    return [node for statement in statements for node in ast.walk(statement)]
