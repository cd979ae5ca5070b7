"""A course folder: its config, and the way to each assignment's files."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder.course import consistency
from autograder.course.checks import Check, load_checks
from autograder.course.config import Assignment, Config
from autograder.course.data import download, unfolded, verified
from autograder.course.public import read_public_checks
from autograder.course.sealed import find_sealed
from autograder.course.yaml_file import choices, read_yaml
from autograder.model.errors import CourseError

CONFIG_NAME = "grading_config.yml"
_NEVER_RELEASED = ("solution.py", "solution.ipynb", "checks.py", "variants.yml")


@dataclass(frozen=True)
class Course:
    root: Path
    config: Config

    def assignment(self, assignment_id: str) -> Assignment:
        by_id = {assignment.id: assignment for assignment in self.config.assignments}
        if assignment_id not in by_id:
            raise CourseError(f"There is no assignment `{assignment_id}`. {choices(assignment_id, by_id)}")
        return by_id[assignment_id]

    def solution_dir(self, assignment: Assignment) -> Path:
        return self.root / "solutions" / assignment.id

    def release_dir(self, assignment: Assignment) -> Path:
        return self.root / "assignments" / assignment.id

    def dist_dir(self) -> Path:
        """Where built files go. It is made on first use, and tells Git to ignore it."""
        folder = self.root / "dist"
        folder.mkdir(exist_ok=True)
        if not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_text("*\n")
        return folder

    def bundled_data(self, assignment: Assignment) -> dict[str, Path]:
        """The data files that lie in the course folder, by their path in `data/`."""
        files = {}
        for name in assignment.data:
            if (file := self.config.data[name]).path:
                path = _file_inside(self.root, file.path, f"data.{name}.path", or_folder=True)
                if path.is_dir() and self._holds_answers(path):
                    raise CourseError(
                        f"{CONFIG_NAME}: data.{name}.path: students get all of `{file.path}`, so it can be "
                        "neither the course folder, nor in `solutions/` or `assignments/`."
                    )
                files[name] = verified(path, file)
        return unfolded(files)

    def _holds_answers(self, folder: Path) -> bool:
        inside = folder.relative_to(self.root.resolve()).parts
        return not inside or inside[0] in ("solutions", "assignments", "dist")

    def check_dataset(self, assignment: Assignment) -> None:
        """Raises `CourseError` if it is misdeclared. One that must be downloaded is left for `verify`."""
        from autograder.course.dataset import load_dataset  # pandas is slow to import

        names = assignment.dataset.files if assignment.dataset else []
        if names and all(self.config.data[name].path for name in names):
            load_dataset(assignment, self.bundled_data(assignment))

    def data_files(self, assignment: Assignment) -> dict[str, Path]:
        """All of its data files by their path in `data/`, downloaded where they must be."""
        remote = {name: file for name in assignment.data if (file := self.config.data[name]).url}
        return self.bundled_data(assignment) | {name: download(name, file) for name, file in remote.items()}

    def listed_files(self, assignment: Assignment) -> dict[str, Path]:
        """The files under `release`, by their path beside the notebook."""
        folder, key = self.solution_dir(assignment), f"assignments[{assignment.id}].release"
        files = {Path(name).as_posix(): _file_inside(folder, name, key) for name in assignment.release}
        secrets = [folder / name for name in _NEVER_RELEASED if (folder / name).exists()]
        for name, path in files.items():
            if any(path.samefile(secret) for secret in secrets):
                raise CourseError(f"{CONFIG_NAME}: {key}: `{name}` holds answers, so it cannot be released.")
        return files

    def files(self, assignment: Assignment) -> dict[str, Path]:
        """What a running notebook finds in its working folder, by its path there."""
        data = {f"data/{name}": path for name, path in self.data_files(assignment).items()}
        return data | self.listed_files(assignment)

    def checks(self, assignment: Assignment) -> list[Check]:
        folder = self.solution_dir(assignment)
        sealed = partial(find_sealed, self.root / CONFIG_NAME, self.config, folder)
        return load_checks(folder / "checks.py", assignment, sealed)

    def public_checks(self, assignment: Assignment) -> str:
        """The source of `public_checks.py`. It is empty when there is no such file."""
        return read_public_checks(self.solution_dir(assignment) / "public_checks.py", assignment)


def find_config(path: Path | None) -> Path | None:
    """`path` is the course folder or its config. Without it: the working folder, or the nearest above."""
    if path is None:
        candidates = [folder / CONFIG_NAME for folder in (Path.cwd(), *Path.cwd().parents)]
    else:
        candidates = [path if path.is_file() else path / CONFIG_NAME]
    return next(filter(Path.is_file, candidates), None)


def load_course(path: Path | None = None) -> Course:
    if config := find_config(path):
        return Course(config.parent.resolve(), read_yaml(config, Config, consistency.problems))
    raise CourseError(
        f"There is no {CONFIG_NAME} in {path or 'this folder or any above it'}. "
        "Name the course folder with --course, or start one with `autograder init`."
    )


def _file_inside(folder: Path, name: str, key: str, or_folder: bool = False) -> Path:
    path = (folder / name).resolve()
    if not path.is_relative_to(folder.resolve()):
        raise CourseError(f"{CONFIG_NAME}: {key}: `{name}` is a link that leaves {folder}. Copy the file in.")
    if path.is_dir() and not or_folder:
        raise CourseError(f"{CONFIG_NAME}: {key}: `{name}` is a folder. Name each file.")
    if not path.exists():
        raise CourseError(f"{CONFIG_NAME}: {key}: there is no file {folder / name}.")
    return path
