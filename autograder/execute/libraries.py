"""The libraries that are imported once, before kernels are forked."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nbformat import NotebookNode

_SKLEARN = (
    "compose datasets decomposition dummy ensemble impute inspection linear_model metrics model_selection "
    "neighbors neural_network pipeline preprocessing svm tree gaussian_process"
)

# The parent is not confined, so a notebook may choose among these but never name a module of its own.
PRELOADABLE = {
    "numpy": ["numpy", "numpy.random"],
    "pandas": ["pandas", "pandas.io.formats.html"],
    "scipy": ["scipy.stats", "scipy.optimize"],
    "sklearn": [f"sklearn.{module}" for module in _SKLEARN.split()],
    "matplotlib": ["matplotlib.pyplot"],
    "seaborn": ["matplotlib.pyplot", "seaborn"],
    "xgboost": ["xgboost"],
    "lightgbm": ["lightgbm"],
    "statsmodels": ["statsmodels.api"],
    "imblearn": ["imblearn"],
    "torch": ["torch", "torch._dynamo"],  # The first optimiser imports _dynamo, which takes over a second.
    "ipywidgets": ["ipywidgets"],
    "otter-grader": ["autograder.kernel.otter_tests"],  # No import spells this, so only an Otter zip asks.
}

_IMPORT = re.compile(r"^[ \t]*(?:import|from)[ \t].*", re.M)


def libraries_used(notebooks: Iterable["NotebookNode"]) -> list[str]:
    """What to give `Executor(preload=...)` for notebooks like these."""
    sources = (cell.source for notebook in notebooks for cell in notebook.cells if cell.cell_type == "code")
    words = {word for source in sources for word in re.findall(r"\w+", " ".join(_IMPORT.findall(source)))}
    return [library for library in PRELOADABLE if library in words]


def modules_of(libraries: Iterable[str]) -> list[str]:
    wanted = {library.partition(".")[0] for library in libraries}
    return [module for library, modules in PRELOADABLE.items() if library in wanted for module in modules]
