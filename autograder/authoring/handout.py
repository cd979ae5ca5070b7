"""The zip to hand out: the released folder, a wheel of the grader, and how to start."""

import importlib.metadata
import re
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from nbformat import NotebookNode
from packaging.requirements import Requirement

from autograder.authoring.marked_files import files_to_hand_in
from autograder.authoring.solution import solution_code
from autograder.course.config import Assignment
from autograder.course.loader import Course
from autograder.execute.requirements import library
from autograder.execute.wheel import build_wheel
from autograder.model.archive import zip_bytes

_START_HERE = """\
# {title}

1. Unzip everything, and open a terminal in this folder. Install what you need into the Python
   (3.11 or later) that your Jupyter uses:

       {install}
{on_macos}
2. Work in `{id}.ipynb`. Replace each `...` marked TODO, and each answer placeholder.{in_files}
   If a cell breaks a rule of method, a note appears under it. The note is advice, and is not graded.

3. Save the notebook, then run it from the top as the grader will:

       autograder check {id}.ipynb

4. Make the file to hand in:

       autograder package

In Colab, open the notebook and upload the zip in the Files pane. Then run this in a new first cell,
which you can leave in when you hand in:

    !unzip -n {id}.zip
    %cd {id}
    !{install}

There, `grader.check` works as usual. To hand in, download the notebook as an .ipynb file.{with_files}
"""

_ON_MACOS = """
   On macOS, {library} also needs the OpenMP library: `brew install libomp`.
"""
_NEED_LIBOMP = {"xgboost": "XGBoost", "lightgbm": "LightGBM"}

_distributions = cache(importlib.metadata.packages_distributions)


def write_handout(course: Course, assignment: Assignment, files: Mapping[str, bytes]) -> Path:
    wheel_name, wheel = build_wheel()
    install = " ".join(["python -m pip install", wheel_name, *extra_packages(course, assignment)])
    imported = imported_modules(solution_code(course, assignment))
    on_macos = "".join(
        _ON_MACOS.format(library=name) for module, name in _NEED_LIBOMP.items() if module in imported
    )
    names = ", ".join(f"`{name}`" for name in files_to_hand_in(course, assignment))
    guide = _START_HERE.format(
        title=assignment.title,
        id=assignment.id,
        install=install,
        on_macos=on_macos,
        in_files=names
        and f"\n   Do the same in {names}. After a change there, restart the notebook's kernel.",
        with_files=names and f"\nDownload {names} from the Files pane too, and hand in all of them together.",
    )
    contents = {"START-HERE.md": guide.encode(), **files, wheel_name: wheel}
    path = course.dist_dir() / f"{assignment.id}.zip"
    path.write_bytes(zip_bytes({f"{assignment.id}/{name}": content for name, content in contents.items()}))
    return path


def imported_modules(notebook: NotebookNode) -> set[str]:
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    return set(re.findall(r"(?m)^\s*(?:import|from(?= +[\w.]+ +import\b))\s+(\w+)", code))


def packages_of(modules: set[str]) -> set[str]:
    """A build for one platform, such as a CPU-only one, would not install for every student."""
    return {library(_distributions()[module][0]) for module in modules & _distributions().keys()}


def extra_packages(course: Course, assignment: Assignment) -> list[str]:
    """What the solution imports that the grader does not bring, less the packages of optional tasks."""
    imported = imported_modules(solution_code(course, assignment))
    imported -= {name for task in assignment.tasks for name in task.requires}
    imported -= {Path(name).parts[0].removesuffix(".py") for name in assignment.release}
    imported -= {"autograder", "IPython", "mpl_toolkits", *sys.stdlib_module_names}
    ours = map(Requirement, importlib.metadata.requires("autograder") or [])
    brought = {library(requirement.name) for requirement in ours if "extra" not in str(requirement.marker)}
    packages = packages_of(imported)
    if any(name.lower().endswith((".parquet", ".pq")) for name in assignment.data):
        packages.add("pyarrow")  # pandas imports it.
    return sorted(packages - brought)
