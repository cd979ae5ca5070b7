"""What the recorder reports. Tables, arrays and configurations are referred to by key."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from autograder.model.panels import Panel
from autograder.model.record import Record


class Stamped(Record):
    """The grader stamps each event with where it happened. The sandbox's own claim is ignored."""

    cell: int = 0
    task: str | None = None
    place: str = Field(default="", max_length=300)
    """The line of the student's modules that made the call, such as `knn.py, line 12`."""


class FitEvent(Stamped):
    kind: Literal["fit"] = "fit"
    id: str
    """The fitted state. The same settings, rows and `learned` give the same id."""
    role: Literal["model", "transformer", "search", "other"]
    """`model` is supervised. `other` is clustering, density estimation and the like."""
    config: str
    rows: str | None
    target: str | None = None
    via: list[str] = []
    """The fitted steps between `rows` and this estimator, and the fitted models that it draws on."""
    within: str | None = None
    """The search that made this fit."""
    continues: str | None = None
    """The state that further training started from."""
    steps: int = 0
    """Weight updates, where the notebook runs the training loop."""
    stateless: bool = False
    """Whether a transformer learned nothing from its rows."""
    learned: str | None = None
    """A digest of the result, where the settings and rows may not fix it, as with no seed."""
    own: bool = False
    """The class, or a class or function among its settings, is the student's. It may have read anything."""


class TransformEvent(Stamped):
    kind: Literal["transform"] = "transform"
    fit: str | None
    rows: str
    output: str
    via: list[str] = []


class PredictEvent(Stamped):
    kind: Literal["predict"] = "predict"
    fit: str | None
    """None for a model whose training was not seen."""
    model: str
    method: str
    rows: str | None
    target: str | None = None
    """The true values, where the call was a scoring."""
    output: str | None = None
    via: list[str] = []
    within: str | None = None
    steers: bool = False
    """The result decided how training went on, as in early stopping."""
    own: bool = False
    """A class of the student's made it."""


class ScoreEvent(Stamped):
    kind: Literal["score"] = "score"
    metric: str
    target: str | None
    predicted: str | None
    """The same key as the `output` of the prediction, if that was passed unchanged."""
    value: float | None = None


class SplitEvent(Stamped):
    """One division of a table: a hold-out, or one fold of a splitter."""

    kind: Literal["split"] = "split"
    splitter: str
    rows: str
    target: str | None = None
    parts: list[str]
    """Positions in `rows`, training part first."""
    within: str | None = None


class LoadEvent(Stamped):
    """A table as a reader or a data set function returned it."""

    kind: Literal["load"] = "load"
    name: str
    rows: str
    target: str | None = None


class WordsEvent(Stamped):
    """The words of a table's free texts, which the table itself holds only as checksums."""

    kind: Literal["words"] = "words"
    rows: str
    words: str
    """A table with a row for each of those."""


class SelectionEvent(Stamped):
    """The columns that a fitted feature selector keeps."""

    kind: Literal["selection"] = "selection"
    fit: str
    columns: list[int]
    ranked: bool = False
    """Whether they are all the columns, best first, by a selector's scores or a model's importances."""


class FigureEvent(Stamped):
    kind: Literal["figure"] = "figure"
    panels: list[Panel]


class Snapshot(Stamped):
    """Answers to a task's questions, taken as it ends. A name that does not exist is left out."""

    kind: Literal["snapshot"] = "snapshot"
    values: dict[str, JsonValue]
    errors: dict[str, str] = {}
    """What an `Ask` raised, by its key."""


class PublicCheck(Stamped):
    kind: Literal["public_check"] = "public_check"
    title: str
    passed: bool
    message: str = ""


class Gap(Stamped):
    """The record is not whole, so a person must look. `tampering` if the student's code seems the cause."""

    kind: Literal["gap"] = "gap"
    reason: str
    tampering: bool = False


Event = Annotated[
    FitEvent
    | TransformEvent
    | PredictEvent
    | ScoreEvent
    | SplitEvent
    | LoadEvent
    | WordsEvent
    | SelectionEvent
    | FigureEvent
    | Snapshot
    | PublicCheck
    | Gap,
    Field(discriminator="kind"),
]
