"""What all requests to one server share."""

from dataclasses import dataclass, field
from functools import cached_property

from autograder.gradebook.access import Access
from autograder.gradebook.book import Gradebook
from autograder.gradebook.grade_cache import GradeCache
from autograder.web.marking import Presence
from autograder.web.sessions import Session
from autograder.workflows.grading.background import BackgroundGrader
from autograder.workflows.handout import Handout


@dataclass
class Site:
    book: Gradebook
    access: Access
    grader: BackgroundGrader
    url: str | None = None
    """The address that people reach it at, where a proxy hides that from the server."""
    handout: Handout = field(default_factory=Handout)
    presence: Presence = field(default_factory=Presence)
    sessions: dict[str, Session] = field(default_factory=dict)

    @cached_property
    def cache(self) -> GradeCache:
        return GradeCache(self.book)
