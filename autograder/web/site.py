"""What all requests to one server share."""

from dataclasses import dataclass, field

from autograder.gradebook.access import Access
from autograder.gradebook.book import Gradebook
from autograder.gradebook.term import Term
from autograder.model.digests import digest
from autograder.web.marking import Presence
from autograder.web.rate_limit import RateLimit
from autograder.web.sessions import BrowserSession
from autograder.workflows.grading.background import BackgroundGrader
from autograder.workflows.grading.queue import GradingQueue
from autograder.workflows.similarity.background import Similarity

ASSIGNMENT_PREFIX = "/a/{assignment_id}"
"""In a term, what an assignment's addresses start with. Those of one that is served alone have no prefix."""


@dataclass
class ServedAssignment:
    book: Gradebook
    queue: GradingQueue
    base: str
    """What its addresses start with."""
    presence: Presence = field(default_factory=Presence)
    similarity: Similarity = field(default_factory=Similarity)

    @property
    def state(self) -> str:
        """Differs whenever the staff's view of it would. A regrade that moves no score leaves no history."""
        book, queue = self.book, self.queue
        grading = len(book.attempts.outstanding()), queue.regrading, queue.problem
        return digest(book.last_change(), grading, queue.course.version, queue.course.problem)


class Site:
    def __init__(self, term: Term, grader: BackgroundGrader, url: str | None = None) -> None:
        """`url` is the address that people reach it at, where a proxy hides that from the server."""
        self.term, self.grader, self.url = term, grader, url
        self.access = Access(term)
        self.rate_limit = RateLimit()
        self.sessions: dict[str, BrowserSession] = {}
        self._served: dict[Gradebook, ServedAssignment] = {}
        _ = self.assignments  # Their files are followed from now on, and not from the first request.

    @property
    def assignments(self) -> dict[str, ServedAssignment]:
        """By id, in the course's order."""
        books = self.term.books
        for name, book in books.items():
            if book not in self._served:
                base = "" if self.term.alone else ASSIGNMENT_PREFIX.format(assignment_id=name)
                self._served.setdefault(book, ServedAssignment(book, self.grader.queue(book), base))
        return {name: self._served[book] for name, book in books.items()}
