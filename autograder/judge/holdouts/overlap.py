"""Finds rows that were meant to test a model, and trained it too."""

from dataclasses import dataclass

from autograder.analysis.steps import Fit, Prediction
from autograder.analysis.tracing.rows import Rows
from autograder.judge.holdouts.inferred import HoldOuts
from autograder.judge.holdouts.scorings import is_baseline


@dataclass
class TrainingOverlap:
    prediction: Prediction
    fit: Fit
    rows: Rows
    shared: int
    whole: bool
    """Whether the model was trained on every one of the rows."""
    scored: bool
    spared: bool
    """Whether other rows remain for a fair test."""
    fold: bool


def overlaps(inferred: HoldOuts) -> list[TrainingOverlap]:
    """A model that also has a fair score is left alone."""
    scorings, splits = inferred.scorings, inferred.flow.splits
    fair = {p.fit.state for p in inferred.scored_by if p.fit and not scorings.shared(p)}
    found: dict[tuple[bool, bool, bool], TrainingOverlap] = {}
    for p in scorings.traced:
        fit, rows = p.fit, p.rows
        if not (fit and fit.seen and rows) or fit.state in fair or is_baseline(fit):
            continue
        if fit.seen.within(rows) or not (shared := scorings.shared(p)):
            continue
        held = inferred.named(rows)
        if whole := not p.held_out and scorings.repeated(p) >= len(rows):
            if held is None or held.fold or not (held.reserved or held.gives_a_score):
                continue
            # They may be the training rows of another split, as when two halves swap roles.
            swapped = any(split.parts and split.parts[0].same_as(rows) for split in splits)
            if swapped or (not (scored := scorings.is_scored(p)) and held.predictions):
                continue
            # Validation rows may join the last fit, whose real test is on other rows.
            spared = bool(held.predictions) and inferred.is_validation(held)
        else:
            # Rows that no split set aside may be a training set of which the model got a part.
            split_off = any(part.same_as(rows) for split in splits for part in split.parts[1:])
            if fair and not split_off:
                continue
            scored = split_off or scorings.is_scored(p)
            spared = bool(held and any(o.labelled and not o.fold for o in inferred.kept_apart_from(held)))
        overlap = TrainingOverlap(p, fit, rows, shared, whole, scored, spared, bool(held and held.fold))
        if shared > found.setdefault((whole, scored, spared), overlap).shared:
            found[whole, scored, spared] = overlap
    return list(found.values())
