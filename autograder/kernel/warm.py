"""Work that every kernel would repeat, done once before they are forked."""

import importlib
import io
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def warm_up(modules: Iterable[str]) -> None:
    modules = list(modules)
    if not any(Path(os.environ["MPLCONFIGDIR"]).glob("fontlist*.json")):
        modules.append("matplotlib.font_manager")
    for module in modules:
        with suppress(ImportError):  # The notebook's own import will say what is missing.
            importlib.import_module(module)
    if "matplotlib.pyplot" in sys.modules:
        _draw_a_figure()
    if "sklearn.pipeline" in sys.modules and "pandas" in sys.modules:
        _search_a_table()


def _draw_a_figure() -> None:
    """The first figure loads the renderer, the PNG writer and the parser of mathematical text."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(3, 2), layout="constrained")
    axes = figure.subplots()
    axes.scatter([0, 1], [0, 1])
    axes.barh(["a", "b"], [1, 2], xerr=[0.1, 0.1])
    axes.set(xlabel="x", title="R$^2$")
    figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")


def _search_a_table() -> None:
    """scikit-learn and pandas import more as they are first used. Nothing random is drawn."""
    from pandas import DataFrame
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    table = DataFrame({"a": [0.0, 1, 3, 7], "b": [1, 0, 1, 2]})
    search = GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {}, cv=2).fit(table, table["a"])
    for shown in table, search:
        repr(shown)
        shown._repr_html_()
