"""Finds the notebooks to audit and the data beside them, and runs them."""

from collections.abc import Iterator
from pathlib import Path

from joblib import cpu_count
from nbformat import NotebookNode

from autograder.audit.audit import Audit, audit
from autograder.course.config import Limits
from autograder.errors import AutograderError
from autograder.evidence.model import Evidence
from autograder.execute import Job, libraries_used
from autograder.gradebook.book import Setup
from autograder.grading.opening import make_executor
from autograder.grading.workers import in_threads
from autograder.intake.notebook import Unreadable, read_notebook

DATA_SUFFIXES = {".csv", ".tsv", ".txt", ".data", ".dat", ".json", ".xlsx", ".parquet", ".npy", ".npz", ".py"}
MAX_DATA_MB = 2048


def find_notebooks(path: Path) -> dict[str, Path]:
    """By their path in the folder, less the suffix."""
    if path.is_file():
        return {path.stem: path}
    if not path.is_dir():
        raise AutograderError(f"{path} does not exist.")
    found = {name[:-6]: file for name, file in _files(path).items() if name.lower().endswith(".ipynb")}
    if not found:
        raise AutograderError(f"{path} holds no .ipynb file.")
    return found


def audit_notebooks(
    notebooks: dict[str, Path], data: Path | None, limits: Limits, sandbox: str | None, workers: int | None
) -> Iterator[tuple[Audit, Evidence | None]]:
    if data and not data.is_dir():
        raise AutograderError(f"--data names a folder, and {data} is not one.")
    readable = (
        notebook for file in notebooks.values() if not isinstance(notebook := _read(file, limits), str)
    )
    folders = sorted({file.parent for file in notebooks.values()})
    with make_executor(Setup(source=Path(), sandbox=sandbox), libraries_used(readable), folders) as executor:

        def run(name: str) -> tuple[Audit, Evidence | None]:
            notebook = _read(notebooks[name], limits)
            if isinstance(notebook, str):
                return Audit(notebook=name, status="unreadable", complete=False, notes=[notebook]), None
            files = _data_files(notebook, notebooks[name].parent, data)
            evidence = executor.run(Job(notebook=notebook, files=files, limits=limits))
            return audit(evidence, name), evidence

        yield from (done for _, done in in_threads(run, iter(notebooks), workers or cpu_count()))


def _read(file: Path, limits: Limits) -> NotebookNode | str:
    """The notebook, or why it cannot be read."""
    try:
        if file.stat().st_size > limits.upload_mb << 20:
            return f"The file is larger than {limits.upload_mb} MB."
        return read_notebook(file.read_bytes())
    except (Unreadable, OSError) as error:
        return str(error)


def _data_files(notebook: NotebookNode, beside: Path, data: Path | None) -> dict[str, Path]:
    """All of `--data` at `data/`. Other files go in only if the code names them, and only at that name."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    given = _files(data) if data else {}
    near = {file.name: file for file in beside.iterdir() if _is_plain(file)}
    if not (beside / "data").is_symlink():
        near |= {f"data/{name}": file for name, file in _files(beside / "data").items()}
    named = {
        name: file
        for name, file in (near | given).items()
        if (name in given or file.suffix.lower() in DATA_SUFFIXES)
        and (
            f"import {file.stem}" in code or f"from {file.stem} " in code
            if file.suffix == ".py"
            else file.name in code
        )
    }
    files = named | {f"data/{name}": file for name, file in given.items()}
    if sum(file.stat().st_size for file in files.values()) > MAX_DATA_MB << 20:
        raise AutograderError(f"The data is larger than {MAX_DATA_MB} MB. Give --data a smaller folder.")
    return files


def _files(folder: Path) -> dict[str, Path]:
    paths = ((file.relative_to(folder), file) for file in sorted(folder.rglob("*")) if _is_plain(file))
    return {
        name.as_posix(): file
        for name, file in paths
        if not any(p.startswith((".", "__MACOSX")) for p in name.parts)
    }


def _is_plain(file: Path) -> bool:
    return file.is_file() and not file.is_symlink() and not file.name.startswith(".")
