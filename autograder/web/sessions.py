"""What the server remembers of each signed-in browser, so that every form is safe to send twice.

It is kept in memory, as it can hold links. After a restart, a form's stamp keeps it from acting again.
"""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import NamedTuple, TypeVar

from fastapi import Response
from fastapi.responses import RedirectResponse

MOST_FORMS = 500
MOST_HELD = 10
HELD_MINUTES = 30
Kind = TypeVar("Kind")


@dataclass(frozen=True)
class Flash:
    """What the next page says of a form that was accepted."""

    text: str = ""
    repeated: bool = False


class FormAccepted(RedirectResponse):
    """The answer to a form that was accepted."""

    def __init__(self, address: str, flash: Flash) -> None:
        super().__init__(address, HTTPStatus.SEE_OTHER)
        self.address, self.flash = address, flash


class Download(NamedTuple):
    name: str
    content: bytes


@dataclass
class BrowserSession:
    flash: Flash = Flash()
    _sending: threading.Lock = field(default_factory=threading.Lock)
    _accepted: dict[str, tuple[str, FormAccepted]] = field(default_factory=dict)
    _held: dict[str, tuple[float, object]] = field(default_factory=dict)

    def once(self, form: str, entries: str, change: Callable[[], Response]) -> Response:
        """Makes the change, unless these are the entries that were last accepted from this very form."""
        with self._sending:
            sent, done = self._accepted.get(form, ("", None))
            if done and sent == entries:
                self.flash = done.flash
                if form != next(reversed(self._accepted)):
                    text = "That form had been sent before, so it was not applied again."
                    self.flash = Flash(text, repeated=True)
                return FormAccepted(done.address, self.flash)
            response = change()
            if isinstance(response, FormAccepted):
                self.flash = response.flash
                self._accepted.pop(form, None)
                self._accepted = dict([*self._accepted.items(), (form, (entries, response))][-MOST_FORMS:])
            return response

    def take_flash(self) -> Flash:
        flash, self.flash = self.flash, Flash()
        return flash

    def hold(self, made: object) -> str:
        """Keeps what a form made for the address that it redirects to. Returns the key for that address."""
        key, until = secrets.token_hex(8), time.monotonic() + 60 * HELD_MINUTES
        self._held = dict([*self._held.items(), (key, (until, made))][-MOST_HELD:])
        return key

    def held(self, kind: type[Kind]) -> dict[str, Kind]:
        """By key, oldest first."""
        return {
            key: made
            for key, (until, made) in self._held.items()
            if time.monotonic() < until and isinstance(made, kind)
        }
