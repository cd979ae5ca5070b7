"""Reports LightGBM's own interface. Its estimators are scikit-learn's kind."""

import sys
from functools import partial
from typing import Any

from autograder.kernel.recorder.calls import Call, inside, note_member, recording
from autograder.kernel.recorder.core import RECORDER
from autograder.kernel.recorder.encoding import DESCRIBERS, Encoder
from autograder.kernel.recorder.evaluation_sets import stops_early
from autograder.kernel.recorder.fingerprints import CONTENTS
from autograder.kernel.recorder.libraries import boosters
from autograder.kernel.recorder.patching import argument, arguments, when_imported, wrap
from autograder.kernel.recorder.reports import call_on, report_evaluation, report_fit
from autograder.kernel.recorder.states import STATES, saving


def install() -> None:
    when_imported("lightgbm", _patch)
    DESCRIBERS.append(_describe)
    CONTENTS["lightgbm.Booster"] = _trees


def _patch(lightgbm: Any) -> None:
    wrap(lightgbm.Dataset, "__init__", boosters.filled)
    wrap(lightgbm.Dataset, "subset", boosters.sliced)
    wrap(lightgbm, "train", _train, aliases=[sys.modules.get("lightgbm.sklearn", lightgbm)])
    wrap(lightgbm, "cv", partial(boosters.cv, "lightgbm.cv"))
    wrap(lightgbm.engine, "_make_n_folds", _made_folds)
    wrap(lightgbm.Booster, "predict", boosters.predict)
    wrap(lightgbm.Booster, "eval", _evaluate)
    wrap(lightgbm.Booster, "refit", _refit)
    for method in ("save_model", "model_to_string"):
        wrap(lightgbm.Booster, method, saving)


def _trees(booster: Any) -> dict[str, Any]:
    """Those up to the best round, as only they are saved and only they predict."""
    with inside(Call(opaque=True)):
        lines = booster.model_to_string().splitlines()
    return {"leaves": "".join(line for line in lines if line.startswith("leaf_value="))}


def _train(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not recording():
        note_member(booster := original(*args, **kwargs))  # `booster_` answers for its estimator
        return booster
    with inside(Call(opaque=True)):
        booster = original(*args, **kwargs)
    with RECORDER.guarded():
        given = arguments(original, args, kwargs)
        state = boosters.report_training(booster, given, given["train_set"])
        watched = given["valid_sets"] or []
        stops = stops_early({**given["params"], "callbacks": given["callbacks"]})
        for dataset in [watched] if hasattr(watched, "get_label") else watched:
            steers = stops and dataset is not given["train_set"]
            report_evaluation(booster, state, "eval_set", *boosters.tables_of(dataset), steers=steers)
    return booster


def _made_folds(original: Any, /, *args: Any, **kwargs: Any) -> Any:
    folds = original(*args, **kwargs)
    boosters.folds[:] = [(booster, booster.train_set, booster.valid_sets[-1]) for booster in folds.boosters]
    return folds


def _evaluate(original: Any, booster: Any, /, *args: Any, **kwargs: Any) -> Any:
    result = original(booster, *args, **kwargs)
    if recording():
        with RECORDER.guarded():
            tables = boosters.tables_of(argument(args, kwargs, 0, "data"))
            report_evaluation(booster, STATES.get(booster), "eval", *tables)
    return result


def _refit(original: Any, booster: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not recording():
        return original(booster, *args, **kwargs)
    with inside(Call(opaque=True)):
        refitted = original(booster, *args, **kwargs)
    with RECORDER.guarded():
        given = arguments(original, (booster, *args), kwargs)
        config = RECORDER.config(Encoder(fitted=False).object(booster, {"decay_rate": given["decay_rate"]}))
        report_fit([refitted], call_on(given["data"], given["label"]), config, continues=STATES.get(booster))
    return refitted


def _describe(value: Any, encode: Encoder) -> Any:
    if not (lightgbm := sys.modules.get("lightgbm")):
        return None
    if isinstance(value, lightgbm.Dataset):
        return encode.object(value, attributes={"features": boosters.matrix_of(value), "target": value.label})
    if isinstance(value, lightgbm.Booster) and encode.fitted:
        attributes = {"rounds": value.current_iteration(), "best_iteration": value.best_iteration}
        return encode.object(value, value.params, attributes, STATES.get(value))
    return None
