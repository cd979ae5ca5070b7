"""Tells whether a prediction was scored by hand, from the numbers that the notebook printed."""

import numpy as np

from autograder.evidence.model import Array
from autograder.judge.quoted_numbers import quoted_numbers
from autograder.judge.steps import Prediction

CELLS_AFTER = 2


def was_scored(prediction: Prediction) -> bool:
    if prediction.scored:
        return True
    truth, output = _truth(prediction), prediction.output
    if truth is None or output is None or truth.ndim > 1:
        return False
    cells = prediction.evidence.log.cells
    near = (cell for cell in cells if 0 <= (cell.number or -1) - prediction.cell <= CELLS_AFTER)
    text = " ".join(shown.data for cell in near for shown in cell.outputs if shown.kind == "text")
    scores = np.array(_usual_scores(truth.astype(float), output.astype(float)))
    return any("." in quoted.text and quoted.matches(scores) for quoted in quoted_numbers(text))


def _truth(prediction: Prediction) -> Array | None:
    fit, rows = prediction.fit, prediction.rows
    if fit is None or fit.rows is None or rows is None or fit.y is None or len(fit.y) != len(fit.rows):
        return None
    if fit.table == prediction.table:
        return fit.y
    known = np.full((len(rows.classes), *fit.y.shape[1:]), np.nan)
    known[fit.rows.positions] = fit.y
    return np.asarray(known[rows.positions])


def _usual_scores(truth: Array, output: Array) -> list[float]:
    if len(output) != len(truth):
        return []
    guesses = [output.argmax(axis=1)] if output.ndim > 1 else [output, output > 0.5, output > 0]
    accuracies = [float((guess == truth).mean()) for guess in guesses]
    scores = [*accuracies, *(1 - accuracy for accuracy in accuracies)]
    if output.ndim == 1 and truth.var() > 0:
        squared = float(((output - truth) ** 2).mean())
        scores += [
            squared,
            squared**0.5,
            float(np.abs(output - truth).mean()),
            1 - squared / float(truth.var()),
        ]
    return [score * scale for score in scores for scale in (1, 100) if score > 0]
