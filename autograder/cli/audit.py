"""The command for notebooks that belong to no assignment."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.ta import Sandbox, Workers
from autograder.model.errors import AutograderError, ExitCode

commands = typer.Typer()


@commands.command(rich_help_panel="Anyone")
def audit(
    path: Annotated[Path, typer.Argument(metavar="NOTEBOOK_OR_FOLDER", help="What to audit.")],
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The files that the notebooks read.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the HTML reports.")] = Path(
        "audit"
    ),
    cell_seconds: Annotated[float, typer.Option(min=1, help="Time for one cell.")] = 300,
    workers: Workers = None,
    sandbox: Sandbox = None,
) -> None:
    """Run any notebook in the sandbox and report on its method. Exits with 1 if a rule is broken."""
    from autograder.course.config import Limits
    from autograder.workflows.audit import output
    from autograder.workflows.audit.running import audit_notebooks, find_notebooks

    limits = Limits(
        cell_seconds=cell_seconds, notebook_seconds=6 * cell_seconds, memory_mb=8192, disk_mb=1024
    )
    audits = []
    for found, evidence in audit_notebooks(find_notebooks(path), data, limits, sandbox, workers):
        if evidence is None and path.is_file():
            raise AutograderError(f"{path} cannot be read. {found.notes[0]}")
        page = output.write_page(found, evidence, out)
        audits.append(found)
        if not as_json:
            output.show(found, page)
    if as_json:
        print(output.as_json(audits, of_folder=path.is_dir()))
    elif path.is_dir():
        output.show_tally(audits)
    if any(found.failed for found in audits):
        raise typer.Exit(ExitCode.FOUND_FAULTS)
    if any(found.status != "audited" for found in audits):
        raise typer.Exit(ExitCode.BAD_INPUT)
