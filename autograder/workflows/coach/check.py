"""`%autograder check`: the command line's own check or audit of the saved notebook, in another process."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from autograder.execute.launcher import python_command
from autograder.model.errors import AutograderError
from autograder.report.coach import Bundle, report_bundle
from autograder.workflows.coach.coach import Coach
from autograder.workflows.coach.rules import AssignmentRules

NOT_FOUND = (
    "No saved notebook with these cells was found. Save it, or name it: `%autograder check NAME.ipynb`."
)


def check(coach: Coach, named: str) -> Bundle:
    document = None if named else coach.ask_for_notebook()
    rules, remarks = coach.rules, list[str]()
    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        folder = rules.folder if isinstance(rules, AssignmentRules) else Path.cwd()
        if document:
            # Beside the files that it reads.
            path = folder / f".{scratch.name}.ipynb"
            cleanup.callback(path.unlink, missing_ok=True)
            path.write_text(json.dumps(document), encoding="utf-8")
        elif named:
            if not (path := Path(named).absolute()).is_file():
                raise AutograderError(f"There is no file `{named}` in {Path.cwd()}.")
        elif coach.saved and coach.saved.path:
            path, remarks = coach.saved.path, _unsaved(coach)
        else:
            raise AutograderError(NOT_FOUND)
        if rules.assignment:
            text = _run(["check", str(path)], folder)
        else:
            # It is the student's own notebook, which this kernel runs unconfined too.
            text = _run(["audit", str(path), "--sandbox", "none", "--out", str(scratch)], folder)
        lines = [line.rstrip() for line in text.splitlines() if scratch.name not in line]
    remarks.append("Cells are counted from the top here, and not by the numbers in brackets.")
    return report_bundle("the notebook" if document else path.name, "\n".join(lines).strip(), remarks)


def _unsaved(coach: Coach) -> list[str]:
    sources = coach.saved.sources if coach.saved else set()
    runs = [cell.run for cell in coach.notebook().cells if cell.run and "%autograder" not in cell.source]
    cells = ", ".join(f"[{run.count}]" for run in runs if run.source.strip() not in sources)
    return [f"The saved notebook differs from what ran in {cells}. Save, and check again."] * bool(cells)


def _run(arguments: list[str], folder: Path) -> str:
    with subprocess.Popen(
        [*python_command("autograder"), *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONUTF8": "1", "COLUMNS": "100", "TERM": "dumb", "NO_COLOR": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            return process.communicate()[0]
        except KeyboardInterrupt:
            # Interrupted once, it ends its own kernel and removes its folder.
            process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
            process.communicate()
            raise
