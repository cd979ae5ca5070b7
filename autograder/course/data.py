"""Finds data files by their checksum, and the files of a data folder."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from autograder.course.config import DataFile
from autograder.model.digests import file_sha256
from autograder.model.errors import CourseError

MIRROR_VARIABLE = "AUTOGRADER_DATA"
_CONNECT_SECONDS, _READ_SECONDS = 5, 30
MAX_FOLDER_FILES = 10_000
_LITTER = {"__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini"}


class DataUnavailable(CourseError):
    """A data file is neither at hand nor to be downloaded."""


def unfolded(entries: Mapping[str, Path]) -> dict[str, Path]:
    """The same entries, with each folder's files in its place."""
    files: dict[str, Path] = {}
    for name, path in entries.items():
        inside = _folder_files(path) if path.is_dir() else None
        files |= {name: path} if inside is None else {f"{name}/{part}": file for part, file in inside.items()}
    return files


def _folder_files(folder: Path) -> dict[str, Path]:
    """By their path in it, less the hidden ones that a file manager or an editor leaves."""
    files = {}
    for path in folder.rglob("*"):
        inside = path.relative_to(folder)
        if any(part.startswith(".") or part in _LITTER for part in inside.parts):
            continue
        if path.is_symlink():
            raise CourseError(f"{path} is a link, which a data folder cannot hold. Copy the file in.")
        if path.is_file():
            files[inside.as_posix()] = path
        if len(files) > MAX_FOLDER_FILES:
            raise CourseError(
                f"{folder} holds more than {MAX_FOLDER_FILES:,} files, the limit of a data folder. "
                "Pack them into one .npz, Parquet or CSV file."
            )
    if not files:
        raise CourseError(f"The data folder {folder} holds no file.")
    return dict(sorted(files.items()))


def _checksum(path: Path) -> str:
    """A folder's is that of what `sha256sum` prints for its files, in the order of their paths."""
    if path.is_dir():
        lines = (f"{_checksum(file)}  {name}\n" for name, file in _folder_files(path).items())
        return hashlib.sha256("".join(lines).encode()).hexdigest()
    return file_sha256(path)


def verified(path: Path, file: DataFile) -> Path:
    if file.sha256 and (found := _checksum(path)) != file.sha256:
        raise CourseError(f"{path} has the SHA-256 {found}, but the config says {file.sha256}.")
    return path


def download(name: str, file: DataFile, folders: Sequence[Path] = ()) -> Path:
    """The file from `AUTOGRADER_DATA` or one of `folders`, else from the cache or the network."""
    mirror = [Path(folder).expanduser()] if (folder := os.environ.get(MIRROR_VARIABLE)) else []
    copies = [folder / name for folder in (*mirror, *folders) if (folder / name).is_file()]
    for copy in copies:
        if _checksum(copy) == file.sha256:
            return copy.resolve()

    import pooch

    pooch.get_logger().setLevel("WARNING")
    cache = pooch.os_cache("autograder") / "data" / str(file.sha256)
    downloader = pooch.HTTPDownloader(timeout=(_CONNECT_SECONDS, _READ_SECONDS))
    try:
        return Path(pooch.retrieve(file.url, f"sha256:{file.sha256}", name, cache, downloader=downloader))
    except (OSError, ValueError) as error:
        if isinstance(error, OSError):
            response = getattr(error, "response", None)
            cause = type(error).__name__ if response is None else f"HTTP {response.status_code}"
        else:
            cause = "the file there has another checksum"
        rejected = "".join(f" {copy} is not that file: its checksum differs." for copy in copies)
        raise DataUnavailable(
            f"{name} could not be downloaded from {file.url} ({cause}). Put a copy with the SHA-256 "
            f"{file.sha256} in a folder, and set {MIRROR_VARIABLE} to that folder.{rejected}"
        ) from error
