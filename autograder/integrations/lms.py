"""Intake's readers, with the adapter of each LMS."""

from autograder.intake.layout import open_layout
from autograder.intake.people import read_roster, read_times

__all__ = ["open_layout", "read_roster", "read_times"]
