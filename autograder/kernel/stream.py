"""The kernel's end of the stream to the grader."""

import json
import mmap
import os
import queue
import random
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import IO, Any

from autograder.kernel.frames import MAX_PAYLOAD, Kind, read_frame, write_frame

_UNINTERRUPTIBLE = (__name__, "autograder.kernel.recorder.core")
"""Half a frame from these modules would look like tampering."""


class GraderStream:
    def __init__(self, incoming: int, outgoing: int) -> None:
        self._readers: list[IO[bytes]] = []
        self._writer = os.fdopen(outgoing, "wb")
        self._start(os.fdopen(incoming, "rb"))

    def _start(self, reader: IO[bytes]) -> None:
        # A checkpoint keeps the kernel's reader, as closing it would wait for a thread that is not there.
        self._readers.append(reader)
        self._checkpoints: dict[int, IO[bytes]] = {}
        self._pid = os.getpid()
        self._lock = threading.RLock()
        self._requests: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        self._fit_cache_replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._at_rest = threading.Event()
        self._at_rest.set()
        self._working = False
        # A forked child must not write between the parent's frames, so it leaves its one report here.
        self._left_by_child = mmap.mmap(-1, 256)
        threading.Thread(target=self._listen, daemon=True).start()

    def next_request(self) -> dict[str, Any]:
        return self._requests.get()

    def fork_checkpoint(self) -> int:
        """Returns the checkpoint's process id. In the checkpoint it returns 0, once that is resumed."""
        incoming, outgoing = os.pipe()
        reader, writer = os.fdopen(incoming, "rb"), os.fdopen(outgoing, "wb")
        state = random.getstate()  # Python seeds it anew in a fork.
        with warnings.catch_warnings(action="ignore"):  # The thread that Python warns of is the listener.
            pid = os.fork()
        if pid:
            reader.close()
            self._checkpoints[pid] = writer
            return pid
        random.setstate(state)
        for pipe in (writer, *self._checkpoints.values()):
            pipe.close()
        reader.peek(1)
        self._start(reader)
        return 0

    @property
    def in_forked_child(self) -> bool:
        return os.getpid() != self._pid

    def send_message(self, kind: str, content: dict[str, Any], request: str) -> None:
        payload = json.dumps({"type": kind, "content": content, "request": request}, default=str).encode()
        if len(payload) <= MAX_PAYLOAD and not self.in_forked_child:
            with self._lock:
                write_frame(self._writer, Kind.MESSAGE, payload)
            self._stop_if_asked()

    def send_evidence(self, data: bytes) -> None:
        if self.in_forked_child:
            self._left_by_child[1 : 1 + len(data)] = data
            self._left_by_child[0] = len(data)
            return
        with self._lock:
            for start in range(0, len(data), MAX_PAYLOAD):
                write_frame(self._writer, Kind.EVIDENCE, data[start : start + MAX_PAYLOAD])
        self._stop_if_asked()

    def ask(self, key: bytes) -> bytes:
        """The fit cache's entry, or nothing."""
        if self.in_forked_child:
            return b""
        self.offer(key, b"")
        # An interrupted request may have left its reply behind.
        while not (reply := self._fit_cache_replies.get()).startswith(key):
            pass
        return reply[len(key) :]

    def offer(self, key: bytes, entry: bytes) -> None:
        if not self.in_forked_child:
            with self._lock:
                write_frame(self._writer, Kind.FIT_CACHE, key + entry)

    def forward_child_evidence(self) -> None:
        if length := self._left_by_child[0]:
            self._left_by_child[0] = 0
            self.send_evidence(self._left_by_child[1 : 1 + length])

    def _listen(self) -> None:
        resumed: IO[bytes] | None = None
        try:
            while frame := read_frame(self._readers[-1]):
                kind, payload = frame
                if kind == Kind.RESUME:
                    self._lock.acquire()  # For good: the checkpoint now writes in this process's place.
                    resumed = self._checkpoints[int(payload)]
                elif resumed:
                    with suppress(OSError):  # The grader sees for itself that a checkpoint has ended.
                        write_frame(resumed, kind, payload)
                elif kind == Kind.INTERRUPT:
                    self._interrupt()
                elif kind == Kind.FIT_CACHE:
                    self._fit_cache_replies.put(payload)
                else:
                    self._requests.put(json.loads(payload))
        finally:
            os._exit(1)  # The grader has gone.

    def _interrupt(self) -> None:
        """Signals the main thread until it is at a point where it can stop."""
        if self._working:
            self._at_rest.clear()
        while self._working and not self._at_rest.is_set():
            if sys.platform == "win32":
                signal.raise_signal(signal.SIGINT)
            else:
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
            self._at_rest.wait(0.05)

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        while frame:
            if frame.f_globals.get("__name__") in _UNINTERRUPTIBLE:
                return
            frame = frame.f_back
        self._at_rest.set()
        if self._working:
            raise KeyboardInterrupt

    def _stop_if_asked(self) -> None:
        """A loop that sends all the time lets the listener run only while it sends, so no signal would do."""
        if (
            self._working
            and not self._at_rest.is_set()
            and threading.current_thread() is threading.main_thread()
        ):
            self._at_rest.set()
            raise KeyboardInterrupt

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        signal.signal(signal.SIGINT, self._on_signal)  # The last cell may have set its own.
        self._working = True
        try:
            yield
        finally:
            self._working = False
            self._at_rest.set()
