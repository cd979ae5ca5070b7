"""Notes for the marker of a written answer. They never change a score."""

import re
from collections.abc import Collection
from itertools import islice

import numpy as np

from autograder.judge.quoted_numbers import Quoted, quoted_numbers
from autograder.model.evidence import Array
from autograder.model.pasted_images import IMAGE

SMALL_COUNT = 20
YEARS = range(1900, 2101)
MOST_NUMBERS = 1000
MOST_NUMBER_NOTES = 10
NEAR = 0.25
"""A result within this share of a quoted number is named as what may have been meant."""

_NOT_PROSE = re.compile(
    r"```.*?```|\$\$.*?\$\$|^ {0,3}#{1,6} [^\n]*|^ {0,3}\|[^\n]*", re.DOTALL | re.MULTILINE
)
_ABBREVIATION = re.compile(r"\b(?:e\.g|i\.e|vs|cf|approx|ca|fig|eq|et al|resp|incl|w\.r\.t|i\.i\.d)\.", re.I)
_SENTENCE_END = re.compile(
    r"""[.!?]["'”’)*_]{0,3}(?:\s+|$)|[。！？]|\n[ \t]*\n|^[ \t]*(?:[-*+]|\d+[.)])[ \t]""", re.MULTILINE
)
_LINK = re.compile(r"\]\([^()\s]*\)|https?://\S+|\b\d{4}-\d\d-\d\d\b|^[ \t]*\d+[.)] ", re.MULTILINE)
_NAMES_A_THING = re.compile(
    r"\b(?:task|question|cell|figure|fig\.|table|section|chapter|page|seeds?|random_state|versions?|python"
    r"|numpy|pandas|scipy|scikit-learn|sklearn|matplotlib|seaborn|xgboost|(?:py)?torch)"
    r"(?:\s+(?:is|was|of))?[\s:=`*(]*$",
    re.IGNORECASE,
)
_CONFIDENCE_LEVEL = re.compile(r"(?:68|90|95|99)\s?\\?%\s*(?:CI|confidence|credible|bootstrap|interval|band)")


def count_sentences(text: str) -> int:
    """List items count as sentences. Headings, tables, images, code and displayed formulas do not."""
    prose = _ABBREVIATION.sub("", _NOT_PROSE.sub(" ", IMAGE.sub(" ", text)))
    return sum(bool(re.search(r"[^\W\d_]{2}", part)) for part in _SENTENCE_END.split(prose))


def length_note(text: str, asked: tuple[int, int]) -> str:
    count, (least, most) = count_sentences(text), asked
    verdict = "fewer than" if count < least else "more than" if count > most else "within"
    return f"{count} sentence{'' if count == 1 else 's'}, {verdict} the {least} to {most} asked for."


def image_notes(text: str) -> list[str]:
    images = [image for image in IMAGE.findall(text) if not image.endswith("]")]
    notes = ["The answer holds an image, whose words are not counted."] * bool(images)
    if not all("data:image/" in image for image in images):
        notes.append("An image is not stored in the notebook, or is too large, so it cannot be shown.")
    return notes


def number_notes(text: str, results: Array, given: Collection[float]) -> list[str]:
    """A note for each quoted number that is neither one of `results` nor `given`, as by the prompt."""
    text = _LINK.sub(" ", IMAGE.sub(" ", text))
    unmatched = {
        quoted.text: quoted
        for quoted in islice(quoted_numbers(text), MOST_NUMBERS)
        if _claims_a_result(quoted, text)
        and not any(size in given for size, _ in quoted.readings)
        and not quoted.matches(results)
    }
    notes = [_number_note(quoted, results) for quoted in list(unmatched.values())[:MOST_NUMBER_NOTES]]
    if len(unmatched) > len(notes):
        notes.append(f"{len(unmatched) - len(notes)} more quoted numbers match none of the results.")
    return notes


def _claims_a_result(quoted: Quoted, text: str) -> bool:
    if quoted.text.isdecimal() and (int(quoted.text) <= SMALL_COUNT or int(quoted.text) in YEARS):
        return False
    before = text[max(0, quoted.start - 30) : quoted.start]
    return not _NAMES_A_THING.search(before) and not _CONFIDENCE_LEVEL.match(text, quoted.start)


def _number_note(quoted: Quoted, results: Array) -> str:
    note = f"The answer quotes {quoted.text}, which matches none of this notebook's results"
    size = quoted.readings[-1][0]
    gaps = np.abs(np.abs(results) - size)
    if gaps.size and gaps.min() <= NEAR * size:
        note += f" (the nearest is {results[gaps.argmin()]:.4g})"
    return note + "."
