"""The one program in a container. It runs one job with the ordinary executor, and sends back the evidence."""

import os
import queue
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO

from autograder.execute import Executor
from autograder.execute.container.wire import JobMessage, WorkerVersions, receive, send
from autograder.execute.fit_cache.cache import FitCache, FitCacheBuilder
from autograder.kernel.frames import Kind
from autograder.model.errors import AutograderError
from autograder.model.evidence_file import dumps


class Host:
    """The grader, at the other end of the streams."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._messages: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def next(self) -> bytes:
        return self._messages.get()

    def send(self, kind: Kind, data: bytes) -> None:
        send(self._outgoing, kind, data)

    def _listen(self) -> None:
        try:
            while message := receive(self._incoming):
                self._messages.put(message[1])
        finally:
            os._exit(0)  # The grader has its answer, or has gone. The container ends with this process.


class HostFitCache(FitCache):
    def __init__(self, host: Host) -> None:
        self._host = host

    def get(self, key: bytes) -> bytes:
        self._host.send(Kind.FIT_CACHE, key)
        return self._host.next()[len(key) :]


class HostFitCacheBuilder(HostFitCache, FitCacheBuilder):
    def add(self, key: bytes, entry: bytes) -> None:
        self._host.send(Kind.FIT_CACHE, key + entry)


def main() -> None:
    from autograder.kernel.libc import make_private

    make_private()  # The notebook has the same user id, and must not reach these streams through /proc.
    host = Host(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    host.send(Kind.MESSAGE, WorkerVersions.of_this_machine().model_dump_json().encode())
    message = JobMessage.model_validate_json(host.next())
    caches = {"read": HostFitCache(host), "fill": HostFitCacheBuilder(host)}
    try:
        with (
            Executor(preload=message.preload, alone=True) as executor,
            tempfile.TemporaryDirectory() as folder,
        ):
            files = {name: Path(folder, str(position)) for position, name in enumerate(message.files)}
            for path in files.values():
                path.write_bytes(host.next())
            evidence = executor.run(message.job(files, caches.get(message.fit_cache)))
    except AutograderError as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    host.send(Kind.EVIDENCE, dumps(evidence, compress=False))
    host.next()


if __name__ == "__main__":
    main()
