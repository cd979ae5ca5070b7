"""An assignment on its way from another grader's format to ours."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from autograder.course.config import RubricItem


@dataclass(frozen=True)
class NativeCell:
    kind: Literal["code", "markdown"]
    source: str
    """With native markers."""
    is_work: bool = False
    """Whether it holds a solution or a model answer."""


@dataclass(eq=False)
class SourceTest:
    __test__ = False  # pytest would collect it by its name

    name: str
    points: float
    code: str
    visible: str
    """What students were given of it."""
    gives_credit: bool = False
    """Whether a number that it ends on is its score."""
    runs_whole: bool = False
    """Whether it must compare in the student's process, as its values cannot be compared outside."""
    obstacle: str = ""
    """Why it cannot be a graded check."""


@dataclass(eq=False)
class ImportedSection:
    """Cells, and what gives points for them."""

    name: str
    title: str
    cells: list[NativeCell]
    tests: list[SourceTest] = field(default_factory=list)
    rubric: list[RubricItem] = field(default_factory=list)
    guide: str = ""

    @property
    def points(self) -> float:
        return round(sum(t.points for t in self.tests) + sum(item.points for item in self.rubric), 6)

    @property
    def has_code_work(self) -> bool:
        return any(cell.is_work and cell.kind == "code" for cell in self.cells)

    @property
    def checked(self) -> list[SourceTest]:
        """Its graded checks. A native task has either these or a rubric."""
        return [] if self.rubric else [test for test in self.tests if test.points and not test.obstacle]


@dataclass
class Conversion:
    id: str
    title: str
    sections: list[ImportedSection]
    files: dict[str, Path]
    """To hand out, by their path beside the notebook."""
    cell_seconds: float
    notes: list[str] = field(default_factory=list)
    """What needs a person."""
    setup: list[NativeCell] = field(default_factory=list)
    """The cells above the first task."""
