"""Runs the command line in this process."""

from typer.testing import CliRunner

from autograder.cli import build_app


def autograder(*arguments):
    """The exit code, and what was printed with its spacing evened out. Errors are raised."""
    result = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    return result.exit_code, " ".join(result.output.split())
