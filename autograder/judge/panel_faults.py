"""What keeps one drawn panel from being a required one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.course.panels import RequiredPanel, Shown
from autograder.judge.panel_data import Plotted, as_numbers, axes_showing, is_identity, quotes_all
from autograder.judge.panel_roc import has_swapped_labels, roc_axis, same_curves
from autograder.judge.paths import look_up
from autograder.model.evidence import Array
from autograder.model.panels import Panel

ShownVersions = list[tuple[Array, Array | None]]
"""The values to show and what they are paired with, for each state that the variables were seen in."""

_KINDS = {"points": "points", "line": "line", "bars": "bars", "field": "contours, mesh or image"}
_SCALES = {"log": "logarithmic", "linear": "linear"}


@dataclass(frozen=True)
class Shortfall:
    text: str
    """Completes "the panel ..."."""
    weight: int = 1
    """How strongly it suggests that this is not the panel meant, so that feedback names the closest."""


def versions_of(shown: Shown, snapshots: Sequence[Mapping[str, Any]]) -> ShownVersions:
    """Empty if the variables never held numbers. Names, as of categories, leave the values unpaired."""
    found = []
    for variables in snapshots:
        values = as_numbers(look_up(variables, shown.values))
        against = look_up(variables, shown.against) if shown.against else None
        if values is not None and (against is not None or not shown.against):
            found.append((values, as_numbers(against)))
    return found


def faults(
    required: RequiredPanel, data: list[ShownVersions], panel: Panel, drawn: list[Plotted]
) -> list[Shortfall]:
    """`data` holds the versions of each of `required.shows`."""
    if required.kind == "text":
        return list(_text_faults(required, data, panel))
    if not drawn:
        return [Shortfall("shows no data", 20)]
    found, value_axes = [], {"x", "y"}
    if required.kind != "any" and not any(series.kind == required.kind for series in drawn):
        found.append(Shortfall(f"has no {_KINDS[required.kind]}", 4))
    for shown, versions in zip(required.shows, data, strict=True):
        placed = [_placement(required, shown, drawn, values, against) for values, against in versions]
        axes = {axis for on, _ in placed for axis in on}
        value_axes = (value_axes & axes) or value_axes
        if not axes:
            pairing = f" against `{shown.against}`" if shown.against else ""
            found.append(Shortfall(f"does not show your `{shown.values}`{pairing}", 6))
        elif not any(on and wanted in (*on, None) for on, wanted in placed):
            found.append(Shortfall(f"has its axes swapped: `{shown.values}` is on the {min(axes)} axis", 2))
    if not found and has_swapped_labels(required, panel):
        found.append(
            Shortfall("has its axes swapped, or their labels: the false positive rate belongs on the x axis")
        )
    return [*found, *_label_faults(required, panel, value_axes), *_drawing_faults(required, panel, drawn)]


def _placement(
    required: RequiredPanel, shown: Shown, drawn: list[Plotted], values: Array, against: Array | None
) -> tuple[set[str], str | None]:
    """The axes along which `values` are drawn, and the one on which they belong, if that matters."""
    curves = [(values, against), *same_curves(values, against)]
    axes = next(filter(None, (axes_showing(drawn, *curve) for curve in curves)), set())
    return axes, shown.axis or roc_axis(required, shown, values, against)


def _text_faults(required: RequiredPanel, data: list[ShownVersions], panel: Panel) -> Iterator[Shortfall]:
    if not any(character.isdigit() for text in panel.texts for character in text):
        yield Shortfall("has no text with numbers", 20)
        return
    for shown, versions in zip(required.shows, data, strict=True):
        if not any(quotes_all(panel.texts, values) for values, _ in versions):
            yield Shortfall(f"does not give your `{shown.values}`", 6)


def _label_faults(required: RequiredPanel, panel: Panel, value_axes: set[str]) -> Iterator[Shortfall]:
    labelled = {axis for axis, label in (("x", panel.x_label), ("y", panel.y_label)) if label}
    missing = [axis for axis in "xy" if axis in required.labels and axis not in labelled]
    if missing:
        yield Shortfall(f"has no label on its {' or '.join(missing)} axis")
    elif "value" in required.labels and not value_axes & labelled:
        yield Shortfall("has no label on the axis of its values")


def _drawing_faults(required: RequiredPanel, panel: Panel, drawn: list[Plotted]) -> Iterator[Shortfall]:
    for axis, wanted, scale in (
        ("x", required.x_scale, panel.x_scale),
        ("y", required.y_scale, panel.y_scale),
    ):
        # A symmetric log axis is how people fit a zero on a log scale.
        if wanted and wanted != scale.removeprefix("sym"):
            yield Shortfall(f"needs a {_SCALES[wanted]} {axis} axis")
    curves = sum(series.kind == "line" for series in drawn)
    if curves < required.curves:
        yield Shortfall(f"has {curves} of the {required.curves} lines asked for", 2)
    if required.legend and not panel.legend:
        yield Shortfall("has no legend")
    if required.identity_line and not any(map(is_identity, drawn)):
        yield Shortfall("lacks the line y = x")
