"""Reports LightGBM's own interface. Its estimators are scikit-learn's kind."""

from functools import partial
from typing import Any

from autograder.kernel.recorder.calls import Call, inside
from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.encoding import DESCRIBERS, Encoder
from autograder.kernel.recorder.evaluation_sets import stops_early
from autograder.kernel.recorder.fingerprints import CONTENTS
from autograder.kernel.recorder.libraries import boosters
from autograder.kernel.recorder.patching import when_imported, wrap
from autograder.kernel.recorder.reports import call_on, report_evaluation, report_fit, run_and_report
from autograder.kernel.recorder.states import STATES, saving


def install() -> None:
    when_imported("lightgbm", _patch)
    CONTENTS["lightgbm.Booster"] = _trees


def _patch(lightgbm: Any) -> None:
    DESCRIBERS.append(partial(_describe, lightgbm))
    wrap(lightgbm.Dataset, "__init__", boosters.filled)
    wrap(lightgbm.Dataset, "subset", boosters.sliced)
    wrap(lightgbm, "train", partial(boosters.train, _trained), [getattr(lightgbm, "sklearn", lightgbm)])
    wrap(lightgbm, "cv", partial(boosters.cv, "lightgbm.cv"))
    wrap(lightgbm.engine, "_make_n_folds", _made_folds)
    wrap(lightgbm.Booster, "predict", partial(run_and_report, partial(boosters.predicted, "predict")))
    wrap(lightgbm.Booster, "eval", partial(run_and_report, _evaluated))
    wrap(lightgbm.Booster, "refit", partial(run_and_report, _refitted))
    for method in ("save_model", "model_to_string"):
        wrap(lightgbm.Booster, method, saving)


def _trees(booster: Any) -> dict[str, Any]:
    """Those up to the best round, as only they are saved and only they predict."""
    with inside(Call(opaque=True)):
        lines = booster.model_to_string().splitlines()
    return {"leaves": "".join(line for line in lines if line.startswith("leaf_value="))}


def _trained(booster: Any, given: dict[str, Any]) -> None:
    state = boosters.report_training(booster, given, given["train_set"])
    watched = given["valid_sets"] or []
    stops = stops_early({**given["params"], "callbacks": given["callbacks"]})
    for dataset in [watched] if hasattr(watched, "get_label") else watched:
        steers = stops and dataset is not given["train_set"]
        report_evaluation(booster, state, "eval_set", *boosters.tables_of(dataset), steers=steers)


def _made_folds(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    folds = original(*args, **kwargs)
    boosters.folds[:] = [(booster, booster.train_set, booster.valid_sets[-1]) for booster in folds.boosters]
    return folds


def _evaluated(_: Any, given: dict[str, Any]) -> None:
    report_evaluation(given["self"], STATES.get(given["self"]), "eval", *boosters.tables_of(given["data"]))


def _refitted(booster: Any, given: dict[str, Any]) -> None:
    config = RECORDER.config(Encoder(fitted=False).object(booster, {"decay_rate": given["decay_rate"]}))
    report_fit([booster], call_on(given["data"], given["label"]), config, continues=STATES.get(given["self"]))


def _describe(lightgbm: Any, value: Any, encode: Encoder) -> Any:
    if isinstance(value, lightgbm.Dataset):
        return encode.object(value, attributes={"features": boosters.matrix_of(value), "target": value.label})
    if isinstance(value, lightgbm.Booster) and encode.fitted:
        attributes = {"rounds": value.current_iteration(), "best_iteration": value.best_iteration}
        return encode.object(value, value.params, attributes, STATES.get(value))
    return None
