"""Numbers as people write them, held against results at the precision that they were written with."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from autograder.model.evidence import Array

_NUMBER = re.compile(
    r"""(?<![A-Za-z\d_.^\\])
    (?P<digits>\d{1,15}(?:[.,]\d{1,20}){0,20}|\.\d{1,20})(?!\d)
    (?:[eE](?P<power>[-+−]?\d{1,2})(?!\d)
      |\s?(?:[x×*·]|\\times|\\cdot)\s?10\^[{(]?(?P<tens>[-+−]?\d{1,2})[})]?)?
    (?P<percent>\s?(?:\\?%|per\s?cent|pp\b))?""",
    re.VERBOSE,
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")


@dataclass(frozen=True)
class Quoted:
    text: str
    start: int
    readings: tuple[tuple[float, float], ...]
    """What it may mean, each as a size and the unit of its last digit. `1,128` has two readings."""

    def matches(self, results: Array) -> bool:
        """Whether it is one of `results`, rounded or cut short. Signs aside: scorers negate errors."""
        sizes = np.abs(results)
        return any(
            bool(np.any((sizes >= size - unit * 0.500001) & (sizes < size + unit * 0.999999)))
            for size, unit in self.readings
        )


def quoted_numbers(text: str) -> Iterator[Quoted]:
    """Every number in `text`. A version such as 1.9.1 is not one."""
    for found in _NUMBER.finditer(text):
        spellings = _spellings(found["digits"])
        power = int((found["power"] or found["tens"] or "0").replace("−", "-"))
        scales = [10.0**power, *([10.0 ** (power - 2)] if found["percent"] else [])]
        readings = tuple((float(s) * scale, _unit(s) * scale) for s in spellings for scale in scales)
        if readings:
            yield Quoted(found[0], found.start(), readings)


def numbers_in(text: str) -> list[float]:
    return [size for quoted in quoted_numbers(text) for size, _ in quoted.readings]


def _spellings(digits: str) -> list[str]:
    """A comma may part thousands, start the decimals or part a list."""
    spellings = [digits.replace(",", "")] if _THOUSANDS.fullmatch(digits) else []
    if digits.count(",") + digits.count(".") <= 1:
        spellings.append(digits.replace(",", "."))
    if "," in digits and not spellings:
        spellings = [part for part in digits.split(",") if part.count(".") <= 1]
    return spellings


def _unit(spelling: str) -> float:
    if "." in spelling:
        return 10.0 ** -len(spelling.partition(".")[2])
    # "520" may well be 518, but "100" is not taken to stand for 190.
    zeros = len(spelling) - len(spelling.rstrip("0"))
    return 10.0 ** max(0, min(zeros, len(spelling) - 2))
