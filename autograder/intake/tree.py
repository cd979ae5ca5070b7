"""The files in a folder or a zip, read one at a time. Nothing is ever unpacked to disk."""

import io
import lzma
import os
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO

from autograder.intake.text import decode
from autograder.model.notebook import Unreadable

LEAVES = "Its path leads out of the archive."
LINK = "It is a link, and links are not followed."
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "node_modules", "site-packages"}
CHECKPOINTS = ".ipynb_checkpoints"
_UTF8_NAMES = 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)


@dataclass(frozen=True)
class Entry:
    """A file in a folder or a zip."""

    parts: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes]]
    refusal: str = ""
    upload_order: int = 0
    """Higher for a later upload, where the LMS numbers them."""
    uploaded_as: str = ""
    """What the student called it, where a download or a shared folder has put their name in front."""

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def own_name(self) -> str:
        return self.uploaded_as or self.name

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    def read(self, limit_mb: int) -> bytes:
        if self.refusal:
            raise Unreadable(self.refusal)
        if self.size > limit_mb << 20:
            raise Unreadable(f"It is larger than the limit of {limit_mb} MB.")
        try:
            with self.open() as file:
                return file.read(self.size + 1)
        except _DAMAGE as error:
            raise Unreadable("It cannot be read: it is damaged, encrypted or not permitted.") from error


def folder_entries(root: Path, skip: Callable[[Path], bool], above: tuple[str, ...] = ()) -> Iterator[Entry]:
    """An empty or closed folder is one refused entry, so that its student is not lost."""
    try:
        paths, problem = sorted(root.iterdir()), "The folder is empty."
    except OSError as error:
        paths, problem = [], f"The folder cannot be read: {error.strerror}."
    if above and not paths:
        yield Entry((*above, ""), 0, io.BytesIO, problem)
    for path in paths:
        entry = file_entry(path, above)
        if _is_clutter(entry.name):
            continue
        if path.is_symlink() or not path.is_dir():
            yield entry
        elif not skip(path):
            yield from folder_entries(path, skip, entry.parts)


def file_entry(path: Path, above: tuple[str, ...] = ()) -> Entry:
    status = path.lstat()
    refusal = LINK if path.is_symlink() else "" if path.is_file() else "It is not an ordinary file."
    return Entry((*above, _text(os.fsencode(path.name))), status.st_size, lambda: path.open("rb"), refusal)


def open_zip(file: IO[bytes] | Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except _DAMAGE as error:
        raise Unreadable("It is not a whole zip archive. The transfer may have stopped half way.") from error


def zip_entries(archive: zipfile.ZipFile, above: tuple[str, ...] = ()) -> Iterator[Entry]:
    for member in archive.infolist():
        name = member.filename if member.flag_bits & _UTF8_NAMES else _text(member.filename.encode("cp437"))
        # Windows rules read both kinds of slash, and know drives.
        path = PureWindowsPath(unicodedata.normalize("NFC", name))
        parts = tuple(part for part in path.parts if part not in ("..", path.anchor))
        leaves = parts != path.parts
        if not parts or name.endswith(("/", "\\")) or (not leaves and any(map(_is_clutter, parts))):
            continue
        refusal = LEAVES if leaves else LINK if stat.S_ISLNK(member.external_attr >> 16) else ""
        yield Entry((*above, *parts), member.file_size, partial(archive.open, member), refusal)


def _is_clutter(name: str) -> bool:
    hidden = name.startswith((".", "~$")) and name != CHECKPOINTS
    return hidden or name.casefold() in _CLUTTER


def _text(name: bytes) -> str:
    return unicodedata.normalize("NFC", decode(name, "cp437") or "_")
