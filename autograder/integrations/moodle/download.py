"""The names in a Moodle download."""

from autograder.intake.lms import moodle_person

__all__ = ["moodle_person"]
