"""`multiprocessing`'s connections over named pipes in the kernel's own folder, as it may open no socket."""

import os
import tempfile
import uuid
import zlib
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

_NAME_LENGTH = 32


class _TwoPipes(Connection):
    def __init__(self, incoming: int, outgoing: int) -> None:
        self._outgoing = outgoing
        super().__init__(incoming)
        for descriptor in (incoming, outgoing):
            os.set_blocking(descriptor, True)

    def _send(self, data: bytes) -> None:
        super()._send(data, lambda _, rest: os.write(self._outgoing, rest))  # type: ignore[misc]

    def _close(self, close: Any = os.close) -> None:
        close(self._outgoing)
        super()._close()  # type: ignore[misc]


class Listener:
    """Each client makes a pipe for either direction, and writes their name to this one."""

    def __init__(self, address: Any, family: str, backlog: int = 1) -> None:
        self._address, self._last_accepted = address, None
        self._path = _pipe_at(address)
        self._path.unlink(missing_ok=True)  # A manager's process ends without closing its listener.
        os.mkfifo(self._path, 0o600)
        self._names = os.open(self._path, os.O_RDWR)

    def accept(self) -> _TwoPipes:
        to_client, to_server = _pipes_named(os.read(self._names, _NAME_LENGTH).decode())
        outgoing = os.open(to_client, os.O_WRONLY | os.O_NONBLOCK)
        return _TwoPipes(os.open(to_server, os.O_RDONLY), outgoing)

    def close(self) -> None:
        os.close(self._names)
        self._path.unlink(missing_ok=True)


def connect(address: Any) -> _TwoPipes:
    try:
        listener = os.open(_pipe_at(address), os.O_WRONLY | os.O_NONBLOCK)
    except OSError:
        raise ConnectionRefusedError(f"Nothing that the notebook started listens at {address!r}.") from None
    to_client, to_server = pipes = _pipes_named(name := uuid.uuid4().hex)
    try:
        for pipe in pipes:
            os.mkfifo(pipe, 0o600)
        incoming = os.open(to_client, os.O_RDONLY | os.O_NONBLOCK)
        os.write(listener, name.encode())
        return _TwoPipes(incoming, os.open(to_server, os.O_WRONLY))  # It opens once the server accepts.
    finally:
        os.close(listener)
        for pipe in pipes:
            pipe.unlink(missing_ok=True)


def _pipe_at(address: Any) -> Path:
    """Of a host and a port, the port alone counts."""
    place = address[1] if isinstance(address, tuple) else address
    return Path(tempfile.gettempdir(), f"listener-{zlib.crc32(repr(place).encode()):x}")


def _pipes_named(name: str) -> tuple[Path, Path]:
    return Path(tempfile.gettempdir(), f"{name}-to-client"), Path(tempfile.gettempdir(), f"{name}-to-server")
