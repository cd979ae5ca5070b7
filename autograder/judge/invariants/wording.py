"""Phrases that the findings share."""

from autograder.judge.steps import Fitting, Influence


def deed(influence: Influence, rows: str) -> str:
    """Such as "Cell 3 fitted StandardScaler on all 226 test rows"."""
    if isinstance(influence, Fitting):
        return f"Cell {influence.cell} fitted {influence.name} on {rows}"
    return f"The values in cell {influence.cell} come from {influence.name}, with the statistics of {rows}"
