"""Recognises a score that was worked out by hand, from the numbers that the notebook printed."""

import numpy as np

from autograder.judge.quoted_numbers import quoted_numbers
from autograder.model.evidence import Array, Evidence

MIN_DIGITS = 2
RECORDED_PRECISION = 1e-5


def usual_scores(truth: Array, output: Array) -> Array:
    """Accuracy and error rate, and for one column of outputs the squared and absolute errors and R²."""
    if len(output) != len(truth) or truth.ndim > 1 or not np.isfinite(truth).all():
        return np.empty(0)
    truth, output = truth.astype(float), output.astype(float)
    guesses = [output.argmax(axis=1)] if output.ndim > 1 else [output, output > 0.5, output > 0]
    accuracies = [(guess == truth).mean() for guess in guesses] * bool((truth == truth.round()).all())
    scores = [rate for accuracy in accuracies if accuracy > 0.2 for rate in (accuracy, 1 - accuracy)]
    if output.ndim == 1 and truth.var() > 0:
        squared = ((output - truth) ** 2).mean()
        scores += [squared, squared**0.5, np.abs(output - truth).mean(), 1 - squared / truth.var()]
    return np.array([score for score in scores if score > 0])


def was_printed(scores: Array, evidence: Evidence, cells: range) -> bool:
    near = (cell for cell in evidence.log.cells if cell.number in cells)
    text = " ".join(shown.data for cell in near for shown in cell.outputs if shown.kind == "text")
    numbers = [quoted for quoted in quoted_numbers(text) if "." in quoted.text]
    # Among the many numbers of a printed array, a short one may match by chance.
    needed = MIN_DIGITS + len(str(len(numbers))) - 1
    sizes = np.concatenate([scores, 100 * scores])
    return any(
        quoted.matches(sizes) or np.isclose(quoted.readings[0][0], sizes, RECORDED_PRECISION, 0).any()
        for quoted in numbers
        if sum(map(str.isdigit, quoted.text.lstrip("0."))) >= needed
    )
