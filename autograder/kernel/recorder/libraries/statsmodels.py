"""Reports statsmodels' regressions, from arrays or from a formula. Models of time series are left out.

Only the student's own calls count: summaries, tests and other libraries' trend lines fit models too.
"""

import inspect
import re
import sys
from functools import partial
from typing import Any

from autograder.kernel.recorder.calls import recording
from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.encoding import DESCRIBERS, Encoder
from autograder.kernel.recorder.fingerprints import CONTENTS, fingerprint
from autograder.kernel.recorder.matrix import from_polars
from autograder.kernel.recorder.patching import (
    is_wrapper,
    when_imported,
    wrap,
)
from autograder.kernel.recorder.reports import call_on, report_fit, report_prediction, run_and_report
from autograder.kernel.recorder.states import STATES
from autograder.kernel.recorder.student_code import is_own, is_own_namespace

FITS = ("fit", "fit_regularized", "fit_constrained")
PREDICTIONS = ("predict", "get_prediction")
SETTINGS = ("q", "alpha", "L1_wt", "refit", "constraints")
"""The arguments of a fit that change the model. The rest choose the solver, or the standard errors."""
RESULTS = ("params", "bse", "pvalues", "rsquared", "rsquared_adj", "aic", "bic", "nobs")


def install() -> None:
    when_imported("statsmodels.base.model", _patch)
    when_imported("statsmodels.base.wrapper", lambda wrapper: DESCRIBERS.append(partial(_describe, wrapper)))
    CONTENTS["statsmodels.Results"] = lambda results: {"params": results.params}


def _patch(module: Any) -> None:
    # A class is patched when first used. `from_formula` is left alone, as it counts stack frames.
    wrap(module.Model, "__init__", partial(_constructing, FITS))
    wrap(module.Results, "__init__", partial(_constructing, PREDICTIONS))


def _constructing(
    methods: tuple[str, ...],
    original: Any,
    made: Any,
    /,
    *args: Any,
    **kwargs: Any,
) -> None:
    for owner in type(made).__mro__:
        for method in vars(owner).keys() & methods:
            if inspect.isfunction(member := vars(owner)[method]) and not (
                is_wrapper(member) or is_own(owner)
            ):
                wrap(owner, method, partial(_call, method))
    original(made, *args, **kwargs)


def _call(method: str, original: Any, owner: Any, /, *args: Any, **kwargs: Any) -> Any:
    model = owner if method in FITS else owner.model
    is_series = any(base.__module__.startswith("statsmodels.tsa") for base in type(model).__mro__)
    is_students = is_own_namespace(sys._getframe(2).f_globals)  # above our wrapper
    if recording() and is_students and not is_series and getattr(model.data, "orig_exog", None) is not None:
        report = _fitted if method in FITS else partial(_predicted, method)
        return run_and_report(report, original, owner, *args, **kwargs)
    return original(owner, *args, **kwargs)


def _fitted(results: Any, given: dict[str, Any]) -> None:
    model, settings = given["self"], {name: given[name] for name in SETTINGS if name in given}
    family = getattr(model, "family", getattr(model, "M", None))
    parts = {"family": family, "link": getattr(family, "link", None)}
    settings |= {name: type(part).__name__ for name, part in parts.items() if part is not None}
    config = RECORDER.config(Encoder(fitted=False).object(model, settings))
    inner = getattr(results, "_results", results)
    # A formula may call any function of the notebook's.
    own = is_own(type(model)) or "(" in re.sub(r"\b(C|Q)\(", "", str(getattr(model, "formula", "")))
    report_fit(
        [inner], call_on(_fitted_rows(model), model.endog), config, learned=fingerprint(inner), own=own
    )


def _predicted(method: str, result: Any, given: dict[str, Any]) -> None:
    model, data = given["self"].model, given.get("exog")
    call = call_on(_fitted_rows(model) if data is None else _formula_columns(model, data))
    output = result if method == "predict" else getattr(result, "predicted", None)
    report_prediction(call, model, STATES.get(given["self"]), "predict", output)


def _fitted_rows(model: Any) -> Any:
    """With a formula, the columns that it names, less the rows that were dropped for their gaps."""
    data = model.data
    rows = _formula_columns(model, getattr(data, "frame", None))
    if hasattr(rows, "iloc") and (dropped := getattr(data, "missing_row_idx", None)):
        rows = rows.iloc[sorted(set(range(len(rows))) - set(dropped))]
    if rows is not None and len(rows) == len(model.endog):
        return rows
    return data.orig_exog


def _formula_columns(model: Any, table: Any) -> Any:
    formula, table = getattr(model, "formula", None), from_polars(table)
    if not isinstance(formula, str) or not hasattr(table, "columns"):
        return table
    terms = formula.partition("~")[2]
    named = [name for name in table.columns if re.search(rf"(?<!\w){re.escape(str(name))}(?!\w)", terms)]
    return table[named] if named else None


def _describe(wrapper: Any, value: Any, encode: Encoder) -> Any:
    if not isinstance(value, wrapper.ResultsWrapper):
        return None
    attributes = {name: getattr(value, name) for name in RESULTS if hasattr(value, name)}
    return encode.object(value, attributes=attributes, fit=STATES.get(value._results))
