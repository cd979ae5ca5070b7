"""Reads an Otter autograder zip as data. Nothing in it is run here."""

import re
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from autograder.course.term import UNNAMED
from autograder.integrations.external.source import assignment_id
from autograder.integrations.otter.requirements import Requirements
from autograder.model import digests
from autograder.model.errors import CourseError

MAX_UNPACKED_MB = 2048
MAX_MEMBERS = 10_000
CONFIG = "otter_config.json"
_PACKAGE_LISTS: tuple[str, ...] = ("environment.yml", "requirements.txt")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError)


class OtterConfig(BaseModel):
    """The keys of `otter_config.json` that bear on a score. The rest, such as a token, is never kept."""

    assignment_name: str | None = Field(default=None, coerce_numbers_to_str=True)
    lang: str = "python"
    seed: int | None = None
    seed_variable: str | None = None
    points_possible: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    score_threshold: float | None = Field(default=None, allow_inf_nan=False)
    show_hidden: bool = False
    grade_from_log: bool = False
    plugins: list[str | dict[str, Any]] | None = None


@dataclass(frozen=True)
class OtterZip:
    path: Path
    config: OtterConfig
    requirements: Requirements
    members: dict[str, str]
    """The name in the zip of each file that a notebook finds, by its path in the working folder."""
    digest: str

    @property
    def tests(self) -> list[str]:
        """In the order in which Otter runs those that a notebook did not."""
        return sorted(name for name in self.members if re.fullmatch(r"tests/[^/.][^/]*\.py", name))

    @property
    def assignment_id(self) -> str:
        """`otter assign` calls the file NOTEBOOK-autograder_TIME.zip, and the time must not count."""
        name = self.config.assignment_name or self.path.stem.rpartition("-autograder")[0]
        return assignment_id(name) or UNNAMED

    def unpack(self, folder: Path) -> dict[str, Path]:
        try:
            with zipfile.ZipFile(self.path) as archive:
                return {name: Path(archive.extract(member, folder)) for name, member in self.members.items()}
        except _DAMAGE as error:
            raise CourseError(f"{self.path} cannot be unpacked: {error}") from error


def is_otter_zip(source: Path) -> bool:
    """Whether an argument or a gradebook's source names a zip, and not an assignment or a course."""
    return source.suffix.lower() == ".zip" and not source.is_dir()


def read_otter_zip(path: Path) -> OtterZip:
    if not path.is_file():
        raise CourseError(f"There is no file {path}.")
    try:
        with zipfile.ZipFile(path) as archive:
            names = _names(archive, path)
            config = _config(archive.read(names[CONFIG]), path)
            lists = {n: archive.read(names[n]) for n in _PACKAGE_LISTS if n in names}
    except _DAMAGE as error:
        raise CourseError(f"{path} cannot be read as a zip: {error}") from error
    _refuse_unsupported(config, list(names), path)
    members = {
        name.removeprefix("files/"): member
        for name, member in names.items()
        if name.startswith(("tests/", "files/")) and not name.startswith("files/tests/")
    }
    found = OtterZip(
        path, config, Requirements.read(lists, path), members, digests.files_digest({"zip": path})
    )
    if not found.tests:
        raise CourseError(f"{path} has no test files in tests/, so there is nothing to grade with.")
    return found


def _names(archive: zipfile.ZipFile, path: Path) -> dict[str, str]:
    """Members by their path below the config, since a zip that was opened and packed again gains a folder."""
    files = [member for member in archive.infolist() if not member.is_dir()]
    if len(files) > MAX_MEMBERS or sum(member.file_size for member in files) > MAX_UNPACKED_MB << 20:
        raise CourseError(f"{path} holds more than {MAX_MEMBERS:,} files or {MAX_UNPACKED_MB} MB, the limit.")
    names = [member.filename for member in files]
    for name in names:
        if (parsed := PureWindowsPath(name)).anchor or ".." in parsed.parts:
            raise CourseError(f"{path} holds {name!r}, a path that leads out of the archive.")
    configs = [name for name in names if PurePosixPath(name).name == CONFIG]
    if not configs:
        raise CourseError(
            f"{path} is not an Otter autograder zip: it has no {CONFIG}. Give the zip that `otter assign` "
            "or `otter generate` wrote first, and the submissions second."
        )
    top = min(configs, key=len).removesuffix(CONFIG)
    return {name.removeprefix(top): name for name in names if name.startswith(top)}


def _config(data: bytes, path: Path) -> OtterConfig:
    try:
        return OtterConfig.model_validate_json(data.decode("utf-8-sig", errors="replace"))
    except ValidationError as error:
        fault = error.errors()[0]
        where = ": ".join([str(path), CONFIG, *map(str, fault["loc"][:1])])
        raise CourseError(f"{where}: {fault['msg']}.") from error


def _refuse_unsupported(config: OtterConfig, names: list[str], path: Path) -> None:
    if config.lang.lower() != "python" or any(re.fullmatch(r"tests/.*\.[Rr]", name) for name in names):
        raise CourseError(f"{path} is for an R assignment, and only Python notebooks can be graded here.")
    if config.plugins:
        plugins = ", ".join(p if isinstance(p, str) else ", ".join(p) for p in config.plugins)
        raise CourseError(
            f"{path} uses Otter plugins ({plugins}). They run outside the notebook and can change scores, "
            "so they are not run here. Remove `plugins` from the config, and generate the zip again."
        )
    if config.grade_from_log:
        raise CourseError(
            f"{path} sets grade_from_log, which grades the pickled values that a student hands in. "
            "Notebooks are always run here. Remove that key from the config, and generate the zip again."
        )
