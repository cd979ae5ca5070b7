"""Another documented home of the helpers in `autograder.checks`."""

from autograder.checks.validation import *  # noqa: F403
