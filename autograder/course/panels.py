"""The config of a required figure panel."""

from typing import Annotated, Literal

from pydantic import Field

from autograder.course.fields import ANY_CASE, ConfigSection, TaskId


class Shown(ConfigSection):
    """Data of the student's own that a panel must show. `a.b` is attribute, key or column `b` of `a`."""

    values: str
    """The variable whose numbers are drawn, in any order."""
    against: str | None = None
    """The variable that they are paired with on the other axis."""
    axis: Annotated[Literal["x", "y"], ANY_CASE] | None = None
    """The axis along which they must run. Default: either, but a ROC curve must be the right way round."""


class RequiredPanel(ConfigSection):
    """One set of axes that a task must draw."""

    task: TaskId
    """The task that draws it."""
    name: str
    """What feedback calls it, such as `parity plot`."""
    count: int = Field(default=1, ge=1)
    """How many such panels. Colour bars and twin axes are not panels of their own."""
    kind: Annotated[Literal["any", "points", "line", "bars", "field", "text"], ANY_CASE] = "any"
    """What it holds. `field` is a contour plot, mesh or image; `text` is a panel of numbers in words."""
    shows: list[Shown] = []
    """The student's own data that it must show."""
    labels: list[Annotated[Literal["x", "y", "value"], ANY_CASE]] = ["x", "y"]
    """The axes that need a label. `value` is the axis along which the data in `shows` runs."""
    x_scale: Annotated[Literal["linear", "log"], ANY_CASE] | None = None
    """The scale of the x axis, if it matters."""
    y_scale: Annotated[Literal["linear", "log"], ANY_CASE] | None = None
    """The scale of the y axis, if it matters."""
    curves: int = Field(default=0, ge=0)
    """The least number of lines, reference lines included."""
    legend: bool = False
    """Whether it, or its figure, needs a legend."""
    identity_line: bool = False
    """Whether it needs the line y = x."""
