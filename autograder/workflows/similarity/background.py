"""Keeps the server's latest comparison of a class, and makes a new one when the submissions have changed.

It is made in a process of its own, since in a thread it would take turns with every other request.
"""

import logging
import subprocess
import sys
import threading
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from autograder.analysis.similarity.pairs import Row
from autograder.gradebook.book import Gradebook
from autograder.workflows.similarity.compare import Pair, SimilarityReport, counted_work

_ROWS = TypeAdapter(list[Row])
_log = logging.getLogger(__name__)


class ComparisonProgress(NamedTuple):
    report: SimilarityReport | None
    """The last that was finished. While another is under way, it may be out of date."""
    under_way: bool
    failed: bool


class Similarity:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._progress = ComparisonProgress(None, under_way=False, failed=False)
        self._compared: object = None
        self._pairs: dict[tuple[str, str], tuple[Pair, bytes]] = {}

    def progress(self, book: Gradebook) -> ComparisonProgress:
        """It never waits. A failure is told once, and the next call tries again."""
        work = [(one.attempt.evidence, one.author, one.groups) for one in counted_work(book)]
        with self._lock:
            progress = self._progress
            if progress.failed:
                self._progress, self._compared = progress._replace(failed=False), None
            elif not progress.under_way and work != self._compared:
                self._progress = progress = progress._replace(under_way=True)
                self._compared = work
                threading.Thread(target=self._compare, args=[book.folder], daemon=True).start()
            return progress

    def side_by_side(self, first: str, second: str) -> tuple[Pair, list[Row]] | None:
        """None if the last comparison does not list this pair."""
        found = self._pairs.get((first, second))
        return (found[0], _ROWS.validate_json(found[1])) if found else None

    def _compare(self, folder: Path) -> None:
        command = [sys.executable, "-P", "-m", "autograder.workflows.similarity", str(folder)]
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True)
            first_line, *sides = done.stdout.splitlines()
            report = SimilarityReport.model_validate_json(first_line)
            self._pairs = {
                (pair.first.student, pair.second.student): (pair, rows)
                for pair, rows in zip(report.pairs, sides, strict=True)
            }
            finished = ComparisonProgress(report, under_way=False, failed=False)
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            _log.error("The submissions could not be compared: %s", error)
            finished = ComparisonProgress(self._progress.report, under_way=False, failed=True)
        with self._lock:
            self._progress = finished
