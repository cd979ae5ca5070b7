import math

import pytest

from autograder.checks import credit, share_between
from autograder.model.errors import CourseError


@pytest.mark.parametrize(
    ("metric", "floor", "target", "share"),
    [
        (0.6, 0.5, 0.9, 0.25),
        (0.2, 0.5, 0.9, 0),
        (1, 0.5, 0.9, 1),
        (8, 9, 5, 0.25),
        (12, 9, 5, 0),
        (0, 9, 5, 1),
    ]
    + [(odd, floor, 1 - floor, 0) for odd in (math.nan, math.inf, -math.inf) for floor in (0, 1)],
)
def test_a_metric_is_scaled_in_either_direction(metric, floor, target, share):
    assert share_between(metric, floor, target) == pytest.approx(share)


@pytest.mark.parametrize("floor", [1, math.nan, math.inf])
def test_a_scale_with_no_length_is_the_authors_error(floor):
    with pytest.raises(CourseError, match="finite and differ"):
        share_between(0.5, floor, 1)


@pytest.mark.parametrize("share", [0.7 + 0.2 + 0.1, 0.1 * 3 / 0.3])
def test_rounding_neither_fails_nor_breaks_a_whole_share(share):
    assert share != 1 and credit(share).share == 1
