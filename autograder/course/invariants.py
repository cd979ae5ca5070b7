"""The config of the method's rules, and of the rows that they speak of."""

from pydantic import Field

from autograder.course.fields import ConfigSection, Names, TaskId, TaskIds
from autograder.course.panels import RequiredPanel


class CsvLayout(ConfigSection):
    """How the file is laid out. Each key is the `pandas.read_csv` argument that the notebook also needs."""

    sep: str = Field(default=",", min_length=1)
    """The separator, such as `";"` or `"\\t"`."""
    decimal: str = Field(default=".", min_length=1, max_length=1)
    """The decimal mark."""
    thousands: str | None = Field(default=None, min_length=1, max_length=1)
    """The mark between thousands."""
    skiprows: int = Field(default=0, ge=0)
    """The number of lines above the header."""
    na_values: Names = []
    """Other spellings of a missing value, such as `"?"`."""
    encoding: str = "utf-8"
    """The text encoding, such as `cp1252` or `utf-16`."""


class Dataset(ConfigSection):
    """The table whose rows the invariants follow. Give `file` or `variable`."""

    file: str | None = None
    """One of the assignment's `data`: a CSV, Parquet or .npz file, or a folder with one for each class."""
    test_file: str | None = None
    """The test rows of data that arrives split, with or without the target. No `partitions` are needed."""
    csv: CsvLayout = CsvLayout()
    """How a CSV file is laid out, if it is not plain CSV."""
    variable: str | None = None
    """A table that the notebook builds, read when the partitions' task ends."""
    where: dict[str, str | float] = {}
    """Keep only the rows with these column values."""
    target: str | None = None
    """The column to predict."""
    groups: Names = []
    """Rows that agree in these columns form a group, which a split must keep together."""
    time: str | None = None
    """The column that orders the rows in time. Without it, `time_order` uses the table's own order."""
    predictions: Names = []
    """With `test_file`: variables that hold predictions for its rows, where no graded check reads them."""

    @property
    def files(self) -> list[str]:
        return [name for name in (self.file, self.test_file) if name is not None]


class Partitions(ConfigSection):
    """The variables that hold each part: features then target, or one table or torch data set."""

    task: TaskId
    """The task that makes the split."""
    train: Names = Field(min_length=1, max_length=2)
    """The training or development rows."""
    validation: Names = Field(default=[], max_length=2)
    """The validation rows of a three-way split."""
    test: Names = Field(min_length=1, max_length=2)
    """The test rows."""
    predictions: Names = []
    """Variables that hold predictions for the test rows, where no graded check reads them."""

    @property
    def variables(self) -> dict[str, list[str]]:
        parts = {"train": self.train, "validation": self.validation, "test": self.test}
        return {part: names for part, names in parts.items() if names}


class Rule(ConfigSection):
    """Settings that every invariant has."""

    cost: float = Field(default=0.5, ge=0, le=1)
    """The share of a task's points lost in the task that first breaks the rule."""
    exempt: TaskIds = []
    """Tasks whose work the rule ignores."""


class SplitDisjoint(Rule):
    """The partitions share no rows or groups, and account for the data set."""

    complete: bool = True
    """Whether every row must be in a partition. Turn it off where students drop rows."""


class SearchBudget(Rule):
    """No more than a stated number of configurations is fitted."""

    limit: int = Field(ge=1)
    """The most distinct configurations on this assignment's data."""
    own_limits: dict[TaskId, int] = {}
    """Tasks with a budget of their own, which counts their fits on any data."""


class TestOnce(Rule):
    """One fitted model predicts the test rows, and not before a stated task."""

    __test__ = False  # pytest would collect it by its name

    opens: TaskId
    """The task that opens the test rows."""


class FigurePanels(Rule):
    """The required panels are drawn. Each task with a faulty panel pays the cost."""

    panels: list[RequiredPanel] = Field(min_length=1)
    """The required panels."""


class Invariants(ConfigSection):
    """The rules that apply. Write `{}` to turn one on with its defaults."""

    split_disjoint: SplitDisjoint | None = None
    """The partitions share no rows or groups, and account for the data set."""
    no_leakage: Rule | None = None
    """Held-out rows take no part in a fit that feeds a scored model."""
    search_budget: SearchBudget | None = None
    """No more than a stated number of configurations is fitted."""
    test_once: TestOnce | None = None
    """One fitted model predicts the test rows, and not before a stated task."""
    figure_panels: FigurePanels | None = None
    """The required panels are drawn, labelled, from the student's own data."""
    time_order: Rule | None = None
    """No split or fold trains on rows later than those that it is scored on."""
