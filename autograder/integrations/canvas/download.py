"""The names in a Canvas download."""

from autograder.intake.lms import canvas_name

__all__ = ["canvas_name"]
