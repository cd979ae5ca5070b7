"""What the zip tells the grader on Gradescope."""

from typing import Literal

from pydantic import BaseModel

from autograder.course.config import Config
from autograder.integrations.gradescope.visibility import Visibility

SETTINGS, SOLUTION_RUN, COURSE = "settings.json", "solution-run.zip", "course"


class BundleSettings(BaseModel):
    format: Literal[1] = 1
    config: Config
    """The course, cut down to one assignment."""
    visibility: Visibility
    """Of the scores and the graded checks."""
    wall_seconds: float
    """How long the notebook may run by the clock."""
