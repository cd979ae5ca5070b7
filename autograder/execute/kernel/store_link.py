"""The kernel's way to the store of the solution's fits: one exact key at a time."""

from autograder.execute.kernel.link import Link


class StoreLink:
    def __init__(self, link: Link) -> None:
        self._link = link

    def ask(self, key: bytes) -> bytes:
        if not self._link.send_to_store(key):
            return b""
        # An interrupted request may have left its reply behind.
        while not (reply := self._link.store_replies.get()).startswith(key):
            pass
        return reply[len(key) :]

    def offer(self, key: bytes, entry: bytes) -> None:
        self._link.send_to_store(key + entry)
