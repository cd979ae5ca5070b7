"""The command line. Each module here holds the `commands` of one role and imports the rest lazily."""

import gc
import importlib
import io
import pkgutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from autograder import __version__
from autograder.model.errors import AutograderError, ExitCode

OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""At Python's default, collecting garbage takes much of the time of importing, and of reading evidence."""

CourseOption = Annotated[
    Path | None,
    typer.Option("--course", help="The folder with grading_config.yml. Default: here, or the nearest above."),
]


def _show_version(asked: bool) -> None:
    if asked:
        print(f"autograder {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Grade machine-learning notebooks by what the code did."""


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_root)
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            app.add_typer(importlib.import_module(f"{__name__}.{module.name}").commands)
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Piped on Windows, it cannot hold every character.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(0.001)  # Kernels wait for the grader's answers while another thread judges.
    # nbformat imports jsonschema, which does without this. It takes a second to load, and is never used.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        build_app()(prog_name="autograder")
    except AutograderError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(ExitCode.BAD_INPUT)
    finally:
        gc.freeze()  # Or Python would go through all the libraries' objects as it exits.
