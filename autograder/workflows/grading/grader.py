"""What grading a class needs from whatever runs and scores one notebook."""

from collections.abc import Mapping
from typing import Protocol

from nbformat import NotebookNode

from autograder.course.config import Assignment
from autograder.model.evidence import Evidence
from autograder.model.results import Result
from autograder.workflows.grading.recognition import Recognises


class Grader(Recognises, Protocol):
    """A way of grading a notebook. Threads share it."""

    assignment: Assignment

    @property
    def score_key(self) -> str:
        """Changes with anything that could change a result. It runs nothing."""

    def prepare(self) -> object:
        """Do what all submissions share. Raises `AutograderError` if none could be graded."""

    def run(self, notebook: NotebookNode, student: str, files: Mapping[str, bytes]) -> Evidence:
        """`files` are those that `file_rules` took, by their path from the notebook's folder.

        It may be called while `prepare` is under way, and waits for what it needs of that.
        """

    def run_key(self, evidence: Evidence) -> str:
        """Stored with the evidence. A notebook whose key has changed runs again."""

    def suffices(self, evidence: Evidence) -> bool:
        """Whether the evidence holds all that `judge` reads."""

    def judge(self, evidence: Evidence) -> Result: ...

    def rejudge(self, evidence: Evidence, before: Result, score_key: str) -> Result:
        """The same as `judge`. It may save time with `before`, this evidence's result under `score_key`."""
