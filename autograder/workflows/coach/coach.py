"""Follows one kernel: records each cell, has the notebook judged, and keeps the notes up to date."""

import math
import time
import warnings
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any
from uuid import uuid4

from autograder.authoring.manifest import MANIFEST_NAME, read_manifest
from autograder.judge.holdouts.scorings import CELLS_AFTER
from autograder.model.events import FitEvent, PredictEvent
from autograder.model.evidence import Evidence, Log
from autograder.report.coach import Bundle, Note, status_bundle
from autograder.workflows.coach import front_end, notes
from autograder.workflows.coach.display import NoteDisplay
from autograder.workflows.coach.history import CellRun, History
from autograder.workflows.coach.layout import cell_without_id, lay_out, saved_cells
from autograder.workflows.coach.probing import BackgroundProbe
from autograder.workflows.coach.recording import Recording
from autograder.workflows.coach.rules import AssignmentRules, AuditRules, Judgement
from autograder.workflows.coach.saved import NotebookFinder, SavedNotebook
from autograder.workflows.coach.variables import is_table, is_tracked
from autograder.workflows.coach.working_notebook import WorkingNotebook

MOST_SECONDS = 5
"""Of processor time, for judging after a cell."""
MOST_VALUES = 2_000_000
"""In one table. A larger one takes seconds to trace."""
STARTED_LATE = Note(
    "info", "", "The coach did not see the cells that ran before this one. Run them again to include them."
)
TOO_LARGE = Note(
    "info",
    "",
    "This notebook is now too large to judge after every cell, so the coach shows no notes. "
    "`%autograder status` still gives its findings.",
)
NOT_PROBED = (
    "The coach could not follow how the test rows were predicted, so a leak there would not show here. "
    "`%autograder check` looks for one."
)


class Coach:
    def __init__(self, shell: Any, on_probed: Callable[[], None]) -> None:
        """`on_probed` is called in another thread, and is to bring about a call of `after_probe`."""
        self._shell, self.probe = shell, BackgroundProbe(on_probed)
        self.display, self.history = NoteDisplay(shell), History()
        self.saved: SavedNotebook | None = None
        self._recording = Recording(shell.user_ns, shell.transform_cell)
        self._finder = NotebookFinder(hint := front_end.notebook_hint(shell))
        self._folder = hint.parent if hint else Path.cwd()
        self._handed_over: SavedNotebook | None = None
        self._released: AssignmentRules | None = None
        self._judged: tuple[object, Judgement] = (None, Judgement())
        self._too_many_events, self._is_paused = math.inf, False
        self._fitted: set[Hashable] = set()
        self._tested: set[Hashable] = set()
        self._has_advised = False
        if any(is_tracked(name, value) and is_table(value) for name, value in list(shell.user_ns.items())):
            self.display.say(STARTED_LATE)

    @property
    def rules(self) -> AssignmentRules | AuditRules:
        """Those of the released folder that the notebook is in, unless it is some other notebook."""
        folders = (folder for folder in (self._folder, Path.cwd()) if (folder / MANIFEST_NAME).is_file())
        if self._released is None and (folder := next(folders, None)):
            self._released = AssignmentRules(read_manifest(folder), folder)
        if self._released and (self.saved is None or self.saved.is_for(self._released.assignment)):
            return self._released
        return AuditRules()

    def before_cell(self) -> None:
        self._recording.start()

    def stop(self) -> None:
        self._recording.stop()

    def after_cell(self, run: CellRun) -> None:
        try:
            self._record(run)
        finally:
            self.stop()
        notebook = self.notebook()
        judgement = self._judgement(notebook)
        self.display.show(
            notes.noted_findings(judgement, notebook, self.rules.assignment), run.cell, self.history.current
        )
        for budget in judgement.budgets:
            if notebook.numbers.get(run) in budget.cells:
                self.display.say(notes.budget_note(budget))
        self._advise(judgement)
        self._start_probe(notebook, judgement)
        if self.probe.is_running:
            self.display.reserve(run.cell)
        else:
            self.display.release()

    def after_probe(self) -> None:
        notebook = self.notebook()
        judgement = self._judgement(notebook)
        self.display.show_late(notes.noted_findings(judgement, notebook, self.rules.assignment))
        self._start_probe(notebook, judgement)  # Cells may have been added meanwhile.

    def notebook(self) -> WorkingNotebook:
        cells = saved_cells(self.saved, self.history.current.values()) if self.saved else []
        if self.saved:
            # A cell that ran before the notebook was saved, and is not in it, has been deleted.
            unsaved = set(self.history.current.values()) - {cell.run for cell in cells}
            self.history.remove(run.cell for run in unsaved if run.ended < self.saved.time)
        return WorkingNotebook(lay_out(cells, self.history, self.rules.assignment), self.history)

    def look_for_notebook(self) -> None:
        self.saved = self._finder.find(self.history.current.values(), self._handed_over)

    def ask_for_notebook(self) -> dict[str, Any] | None:
        """Also returns the notebook, if the front end has to hand it over."""
        if document := front_end.colab_notebook(self._shell):
            self._handed_over = SavedNotebook.of(document, None, time.time())
        self.look_for_notebook()
        return document

    def conclusion(self, notebook: WorkingNotebook) -> Judgement:
        """What the rules find if the notebook ends here. It waits for the probe."""
        while True:
            self.probe.wait()
            judgement = self._judge(self._evidence(notebook, finished=True), finished=True)
            self._start_probe(notebook, judgement)
            if not self.probe.is_running:
                return judgement

    def status(self) -> Bundle:
        self.ask_for_notebook()
        notebook, rules = self.notebook(), self.rules
        judgement = self.conclusion(notebook)

        remarks = ["These are the verdicts if the notebook ends here."]
        remarks += [notes.budget_note(budget).message for budget in judgement.budgets if budget.spent]
        if notebook.waiting:
            cells = ", ".join(f"[{run.count}]" for run in notebook.waiting)
            remarks.append(f"Left out until run again, since what they used has changed: {cells}.")
        if notebook.selection.leftovers:
            remarks.append("Some values come from code that has since changed. Run the cells from the top.")
        if judgement.needs_probe and self.probe.result(notebook) is None:
            remarks.append(NOT_PROBED)
        if isinstance(rules, AssignmentRules) and rules.missing_data:
            remarks.append(f"The rules cannot be applied without `{rules.missing_data[0]}`.")
        counts = {number: run.count for number, run in notebook.runs.items()}
        findings = [notes.for_status(finding, notebook) for finding in judgement.findings]
        return status_bundle(rules.assignment, findings, judgement.timeline, counts, remarks)

    def _record(self, run: CellRun) -> None:
        history = self.history
        asked = {name for questions in self.rules.questions.values() for name in questions.names}
        tables = self._recording.finish(run, history.writers, asked)
        history.remove(front_end.deleted_cells(self._shell))
        run.cell = front_end.cell_id(self._shell) or ""
        self.saved = self._finder.find([*history.current.values(), run], self._handed_over)
        run.cell = run.cell or cell_without_id(run, history.current.values(), self.saved) or uuid4().hex
        history.add(run, tables)
        self._recording.keep_only(history.alive)

    def _judgement(self, notebook: WorkingNotebook) -> Judgement:
        """Most cells change nothing that the rules look at."""
        log = (evidence := self._evidence(notebook, finished=False)).log
        signature = self.rules.assignment, _what_rules_read(log)
        if signature == self._judged[0]:
            return self._judged[1]
        tables = (event.rows for event in log.events if isinstance(event, FitEvent) and event.rows)
        is_large = any(evidence.length(key) * evidence.width(key) > MOST_VALUES for key in set(tables))
        if is_large or len(log.events) >= self._too_many_events:
            if not self._is_paused:
                self.display.say(TOO_LARGE)
            self._is_paused = True
            return Judgement()
        started = time.thread_time()
        self._judged, self._is_paused = (signature, self._judge(evidence, finished=False)), False
        if time.thread_time() - started > MOST_SECONDS:
            self._too_many_events = len(log.events)
        return self._judged[1]

    def _evidence(self, notebook: WorkingNotebook, finished: bool) -> Evidence:
        evidence = notebook.evidence(self._recording.store, self.rules.questions, finished)
        evidence.log.probe = self.probe.result(notebook)
        return evidence

    def _start_probe(self, notebook: WorkingNotebook, judgement: Judgement) -> None:
        if judgement.needs_probe and isinstance(self.rules, AssignmentRules):
            self.probe.start(notebook, self.rules.folder)

    def _judge(self, evidence: Evidence, finished: bool) -> Judgement:
        with warnings.catch_warnings(action="ignore"):
            return self.rules.judge(evidence, finished)

    def _advise(self, judgement: Judgement) -> None:
        """A tested model that was edited away leaves no trace for the grader, but its score was seen."""
        if not self._has_advised and self._tested - judgement.fitted and judgement.fitted - self._fitted:
            self._has_advised = True
            self.display.say(notes.TEST_SEEN)
        if not self._has_advised:
            self._fitted |= judgement.fitted
            # To put a broken rule right, the model may have to change.
            if not any(finding.status == "fail" for finding in judgement.findings):
                self._tested |= judgement.tested


def _what_rules_read(log: Log) -> object:
    predicted = {event.cell for event in log.events if isinstance(event, PredictEvent) and not event.target}
    may_print_a_score = {(number or 0) + after for number in predicted for after in range(CELLS_AFTER + 1)}
    return (
        {(cell.task, cell.status) for cell in log.cells if cell.kind == "code"},
        [cell.outputs for cell in log.cells if cell.outputs and cell.number in may_print_a_score],
        [(event, event.cell, event.task) for event in log.events],
        log.probe,
    )
