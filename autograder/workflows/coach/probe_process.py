"""The process that probes for the coach: a notebook on standard input, and the probe's result as JSON out."""

import os
import sys
import tempfile
from pathlib import Path

from autograder.authoring.manifest import read_manifest
from autograder.execute import Executor, libraries_used
from autograder.model.notebook import read_notebook
from autograder.workflows.student.check import run_and_probe
from autograder.workflows.student.progress import Work


def main() -> None:
    folder, content = Path.cwd(), sys.stdin.buffer.read()
    notebook = read_notebook(content)
    manifest = read_manifest(folder).model_copy(update={"downloads": {}})
    os.nice(10)  # The student's own cells come first.
    # Nobody asked for these runs, so they must not reach the student's files or the network.
    with (
        tempfile.TemporaryDirectory() as scratch,
        Executor("landlock", libraries_used([notebook])) as executor,
    ):
        (path := Path(scratch, "notebook.ipynb")).write_bytes(content)
        _, evidence = run_and_probe(Work(path, content, notebook, folder, manifest), executor)
    assert evidence.log.probe
    print(evidence.log.probe.model_dump_json())


if __name__ == "__main__":
    main()
