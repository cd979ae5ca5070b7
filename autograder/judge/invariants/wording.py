"""Phrases that the findings share."""

from autograder.analysis.steps import Fit, Influence


def deed(influence: Influence, rows: str) -> str:
    """Such as "Cell 3 fitted StandardScaler on all 226 test rows"."""
    if isinstance(influence, Fit):
        return f"Cell {influence.cell} fitted {influence.name} on {rows}"
    return f"The values in cell {influence.cell} come from {influence.name}, with the statistics of {rows}"
