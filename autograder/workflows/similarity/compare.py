"""Compares the submissions that count in one gradebook."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from pydantic import BaseModel

from autograder.analysis.similarity.overlap import most_holders
from autograder.analysis.similarity.pairs import Amount, Comparison, Row, SimilarPair
from autograder.analysis.similarity.tokens import Passage
from autograder.authoring.marked_files import files_to_hand_in
from autograder.authoring.solution import student_notebook
from autograder.course.loader import load_course
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.book import Gradebook
from autograder.gradebook.students import Student
from autograder.intake.identity import group_key
from autograder.model.cells import Cell
from autograder.model.counting import counted
from autograder.model.errors import AutograderError
from autograder.model.pasted_images import without_images

FEWEST_SUBMISSIONS = 3
MAX_CHARACTERS = 200_000
"""Of one submission. The longest shipped solution has a fifth of that."""
MAX_PAIRS = 300
_PROSE_FILES = (".md", ".txt", ".tex", ".rst")


class Author(NamedTuple):
    """Whose a submission is. A group's is known by one of its members."""

    student: str
    names: str
    sections: list[str]


class Pair(BaseModel):
    first: Author
    second: Author
    code: Amount
    prose: Amount


class SimilarityReport(BaseModel):
    compared: int
    usual_above: int
    """What more submissions than this have is left out."""
    pairs: list[Pair]
    notes: list[str]
    """What was not compared."""


class CountedWork(NamedTuple):
    attempt: Attempt
    author: Author
    groups: frozenset[str]
    """Those of its authors. Members of one group may each have handed in a file."""


def counted_work(book: Gradebook) -> list[CountedWork]:
    """Each piece of work once, even if someone who left its group has kept a copy."""
    with book.transaction(write=False):
        students, attempts = book.students.all(), {one.id: one for one in book.attempts.all_counted()}
    authors: dict[tuple[str, str], list[Student]] = {}
    for student in students:
        if attempt := attempts.get(student.counted or 0):
            authors.setdefault((attempt.handed_in_by, attempt.sha256), []).append(student)
    return [
        CountedWork(
            attempts[own[0].counted or 0],
            Author(own[0].id, ", ".join(s.name or s.id for s in own), [s.section for s in own]),
            frozenset(group_key(s.group_name) for s in own if s.group_name and book.assignment.groups),
        )
        for own in authors.values()
    ]


class ClassComparison:
    def __init__(self, book: Gradebook) -> None:
        self._work: list[CountedWork] = []
        submissions, cut, handed_in = [], [], counted_work(book)
        for work in handed_in:
            if evidence := book.attempts.evidence(work.attempt):
                passages = list(_passages(evidence.log.cells))
                if sum(len(passage.text) for passage in passages) > MAX_CHARACTERS:
                    cut.append(work.author.names)
                self._work.append(work)
                submissions.append(list(_within_limit(passages)))
        self._notes = []
        if unread := len(handed_in) - len(submissions):
            self._notes.append(f"Left out {counted(unread, 'submission')} with no graded run to read.")
        if cut:
            self._notes.append(f"Compared only the first {MAX_CHARACTERS:,} characters of: {'; '.join(cut)}.")
        if len(submissions) < FEWEST_SUBMISSIONS:
            self._notes.append(f"It takes {FEWEST_SUBMISSIONS} submissions to tell what is usual in a class.")
        self._comparison = Comparison(submissions, _handout(book))

    @cached_property
    def _matches(self) -> list[SimilarPair]:
        found = self._comparison.matches()
        return [one for one in found if not self._work[one.first].groups & self._work[one.second].groups]

    def report(self) -> SimilarityReport:
        pairs = [
            Pair(first=self._work[first].author, second=self._work[second].author, code=code, prose=prose)
            for first, second, code, prose in self._matches[:MAX_PAIRS]
        ]
        notes = list(self._notes)
        if more := len(self._matches) - len(pairs):
            notes.append(f"Left out {counted(more, 'more pair')}, further down the ranking.")
        size = len(self._work)
        return SimilarityReport(compared=size, usual_above=most_holders(size), pairs=pairs, notes=notes)

    def sides(self) -> Iterator[list[Row]]:
        """For each of the report's pairs, their matching passages side by side."""
        return (self._comparison.side_by_side(one.first, one.second) for one in self._matches[:MAX_PAIRS])


def _passages(cells: Iterable[Cell]) -> Iterator[Passage]:
    for cell in cells:
        task = f", task {cell.task}" if cell.task else ""
        if cell.kind == "code":
            yield Passage(f"Cell {cell.number}{task}", cell.source, is_code=True)
        elif cell.kind == "markdown":
            yield Passage(f"Text{task}", without_images(cell.source), is_code=False)
        else:
            yield Passage(cell.path, cell.source, is_code=not cell.path.endswith(_PROSE_FILES))


def _within_limit(passages: Iterable[Passage]) -> Iterator[Passage]:
    room = MAX_CHARACTERS
    for passage in passages:
        if room > 0:
            yield passage._replace(text=passage.text[:room])
        room -= len(passage.text)


def _handout(book: Gradebook) -> list[Passage]:
    """Empty with no course at hand, as for an Otter zip. The handout is then what the whole class shares."""
    try:
        course = load_course(book.setup.source)
        assignment = course.assignment(book.assignment.id)
        notebook, files = student_notebook(course, assignment), files_to_hand_in(course, assignment)
    except AutograderError:
        return []
    cells = [
        Cell(kind="code" if c.cell_type == "code" else "markdown", source=c.source) for c in notebook.cells
    ]
    cells += [
        Cell(kind="file", path=path, source=data.decode(errors="replace")) for path, data in files.items()
    ]
    return list(_passages(cells))
