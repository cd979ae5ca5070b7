"""What all requests to one server share."""

from dataclasses import dataclass, field
from functools import cached_property

from autograder.gradebook.book import Gradebook
from autograder.web.access import Access
from autograder.web.handout import Handout
from autograder.web.marking import Presence
from autograder.web.roll import Roll
from autograder.web.worker import Worker


@dataclass
class Site:
    book: Gradebook
    access: Access
    worker: Worker
    url: str | None = None
    """The address that people reach it at, where a proxy hides that from the server."""
    handout: Handout = field(default_factory=Handout)
    presence: Presence = field(default_factory=Presence)
    flashes: dict[str, str] = field(default_factory=dict)
    """A line for each session's next page, to say what its last form did."""

    @cached_property
    def roll(self) -> Roll:
        return Roll(self.book)
