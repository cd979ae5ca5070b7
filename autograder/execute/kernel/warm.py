"""Work that every kernel would repeat, done once before they are forked."""

import importlib
import io
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def warm_up(modules: Iterable[str]) -> None:
    modules = ["autograder.checks", *modules]
    if not any(Path(os.environ["MPLCONFIGDIR"]).glob("fontlist*.json")):
        modules.append("matplotlib.font_manager")
    for module in modules:
        with suppress(ImportError):  # The notebook's own import will say what is missing.
            importlib.import_module(module)
    if "matplotlib.pyplot" in sys.modules:
        _draw_a_figure()


def _draw_a_figure() -> None:
    """The first figure loads the renderer, the PNG writer and the parser of mathematical text."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(1, 1))
    figure.text(0, 0, "R$^2$")
    figure.savefig(io.BytesIO(), format="png")
