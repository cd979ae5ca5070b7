"""A figure's panels, whichever library drew them."""

from typing import Literal

from autograder.model.record import Record


class Series(Record):
    kind: Literal["points", "line", "bars", "band", "field"]
    x: str | None = None
    y: str | None = None
    label: str = ""


class Panel(Record):
    id: str = ""
    """The same when a figure is described again, so that one panel cannot count twice."""
    title: str = ""
    x_label: str = ""
    y_label: str = ""
    x_scale: str = "linear"
    y_scale: str = "linear"
    legend: bool = False
    series: list[Series] = []
    texts: list[str] = []
    unread: str = ""
    """What was drawn, such as `an image`, if its contents could not be read."""
