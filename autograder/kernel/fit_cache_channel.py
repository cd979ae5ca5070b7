"""The kernel's way to the cache of the solution's fits: one exact key at a time."""

from autograder.kernel.stream import GraderStream


class FitCacheChannel:
    def __init__(self, stream: GraderStream) -> None:
        self._stream = stream

    def ask(self, key: bytes) -> bytes:
        if not self._stream.send_to_fit_cache(key):
            return b""
        # An interrupted request may have left its reply behind.
        while not (reply := self._stream.fit_cache_replies.get()).startswith(key):
            pass
        return reply[len(key) :]

    def offer(self, key: bytes, entry: bytes) -> None:
        self._stream.send_to_fit_cache(key + entry)
