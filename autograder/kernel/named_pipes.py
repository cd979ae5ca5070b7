"""`multiprocessing`'s connections over named pipes in the kernel's own folder, as it may open no socket."""

import errno
import os
import select
import tempfile
import uuid
import zlib
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

_NAME_LENGTH = 32
_ACCEPTED = b"+"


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
        while True:
            to_client, to_server = _pipes_named(os.read(self._names, _NAME_LENGTH).decode())
            with suppress(FileNotFoundError, ConnectionError), ExitStack() as opened:  # The client has ended.
                incoming = _open(to_server, os.O_RDONLY, opened)
                outgoing = _open(to_client, os.O_WRONLY, opened)
                os.write(outgoing, _ACCEPTED)
                opened.pop_all()
                return _TwoPipes(incoming, outgoing)

    def close(self) -> None:
        os.close(self._names)
        self._path.unlink(missing_ok=True)


def connect(address: Any) -> _TwoPipes:
    to_client, to_server = pipes = _pipes_named(name := uuid.uuid4().hex)
    with (
        suppress(FileNotFoundError, ConnectionError, BlockingIOError),
        ExitStack() as until_accepted,
        ExitStack() as opened,
    ):
        listener = _open(_pipe_at(address), os.O_WRONLY, until_accepted)
        os.set_blocking(listener, True)
        for pipe in pipes:
            os.mkfifo(pipe, 0o600)
            until_accepted.callback(pipe.unlink, missing_ok=True)
        _open(to_server, os.O_RDONLY, until_accepted)  # A pipe opens for writing only while it has a reader.
        incoming, outgoing = _open(to_client, os.O_RDONLY, opened), _open(to_server, os.O_WRONLY, opened)
        os.write(listener, name.encode())
        answer = select.poll()
        answer.register(incoming, select.POLLIN)
        answer.register(listener, select.POLLERR)  # The listener has closed.
        answer.poll()
        if os.read(incoming, len(_ACCEPTED)):
            opened.pop_all()
            return _TwoPipes(incoming, outgoing)
    raise ConnectionRefusedError(f"Nothing that the notebook started listens at {address!r}.")


def _open(pipe: Path, mode: int, opened: ExitStack) -> int:
    """It never waits for the other end, whose process may be terminated at any moment."""
    try:
        descriptor = os.open(pipe, mode | os.O_NONBLOCK)
    except OSError as error:
        if error.errno == errno.ENXIO:
            raise BrokenPipeError(f"Nothing reads {pipe}.") from None
        raise
    opened.callback(os.close, descriptor)
    return descriptor


def _pipe_at(address: Any) -> Path:
    """Of a host and a port, the port alone counts."""
    place = address[1] if isinstance(address, tuple) else address
    return Path(tempfile.gettempdir(), f"listener-{zlib.crc32(repr(place).encode()):x}")


def _pipes_named(name: str) -> tuple[Path, Path]:
    return Path(tempfile.gettempdir(), f"{name}-to-client"), Path(tempfile.gettempdir(), f"{name}-to-server")
