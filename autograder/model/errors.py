"""Errors that the command line reports without a traceback, and its exit codes."""

from enum import IntEnum


class ExitCode(IntEnum):
    OK = 0
    FOUND_FAULTS = 1
    BAD_INPUT = 2


class AutograderError(Exception):
    """Something the user can put right. The message names the cause and the remedy."""


class CourseError(AutograderError):
    """A fault in the config, a solution, its checks or its data."""


class CheckMisuse(CourseError):
    """A wrong call to a helper of `autograder.checks`. The caller's file and line are added to it."""


class WrongAnswer(AssertionError):
    """A helper of `autograder.checks` fails the check. The message is feedback, as that of an `assert` is."""


class CannotRun(AutograderError):
    """No notebook can run here, so going on to the next is no use."""


class Refused(Exception):
    """What a student asked for was not done. The message is written for them."""
