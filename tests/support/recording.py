"""Records code in this process, with no kernel, for quick tests of the recorder and the judge."""

import re
import textwrap

from autograder.execute.collector import Collector
from autograder.kernel import recorder
from autograder.model import evidence_file
from autograder.model.cells import Cell


def record(*sources, questions=None, namespace=None):
    """Run cells and return the evidence, as stored. `# Task N` starts a task, and `# %%` another cell."""
    cells = [
        part
        for source in sources
        for part in re.split(r"(?m)^(?=# Task \w+)|^# %%.*\n", textwrap.dedent(source))
        if part.strip()
    ]
    collector, questions = Collector(), questions or {}
    namespace = {"__name__": "__main__", **(namespace or {})}
    log = collector.evidence.log
    log.questions = questions
    task = None
    for number, source in enumerate(cells, 1):
        task = found[1] if (found := re.match(r"# Task (\w+)", source)) else task
        log.cells.append(Cell(kind="code", number=number, task=task, source=source, status="ok"))
    recorder.start(collector.feed)
    try:
        for cell, following in zip(log.cells, [*log.cells[1:], None], strict=True):
            collector.at(cell.number, cell.task)
            exec(cell.source, namespace)
            recorder.end_cell()
            if cell.task in questions and (following is None or following.task != cell.task):
                recorder.snapshot(questions[cell.task].model_dump(), namespace)
    finally:
        recorder.start(None)
    return evidence_file.loads(evidence_file.dumps(collector.evidence))
