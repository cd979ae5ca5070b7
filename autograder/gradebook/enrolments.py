"""Which of a term's people each student of each gradebook is.

The term's roster goes to every gradebook, and what a gradebook learns of someone comes back to the term.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from autograder.gradebook.aliases import Aliases
from autograder.gradebook.book import Gradebook
from autograder.gradebook.database import GRADER, Database
from autograder.gradebook.students import IN_CLASS, Student, Students
from autograder.gradebook.term_groups import use_term_groups
from autograder.intake.identity import Identity
from autograder.model.errors import AutograderError

_LASTING = ("canvas", "sid", "login", "email", "alias", "name")
"""The kinds of alias that hold in every assignment. Moodle numbers its participants anew in each."""
_PEOPLE_VERSION = f"""SELECT sum({IN_CLASS}), sum(on_roster), sum(is_group), count(*),
    (SELECT count(*) || ' ' || max(rowid) FROM aliases) FROM students"""

AliasSet = set[tuple[str, str]]


@dataclass(frozen=True)
class _Known(Identity):
    """Someone as a gradebook or the term knows them."""

    known_as: frozenset[tuple[str, str]] = frozenset()

    @property
    def aliases(self) -> AliasSet:
        return set(self.known_as)


def _known(student: Student, aliases: AliasSet) -> _Known:
    lasting = frozenset(
        (kind, value)
        for kind, value in aliases
        if kind in _LASTING and not (kind == "canvas" and value.startswith("anon_"))
    )
    return _Known(student.id, student.name, student.email, section=student.section, known_as=lasting)


def _key(book: Gradebook) -> str:
    """A folder that is deleted and graded anew is another gradebook, whose ids may be other people's."""
    return f"{book.assignment.id} {book.setting('web_id')}"


def match_people(term: Database, people: Sequence[Identity]) -> list[str | None]:
    """Someone on the roster if possible. Someone else only if nobody on it fits as well."""
    unlisted = set(term.column("SELECT id FROM students WHERE NOT on_roster"))
    listed = Aliases(term, leaving_out=unlisted).match(people)
    others = Aliases(term).match(people) if None in listed else listed
    return [one or (other if other in unlisted else None) for one, other in zip(listed, others, strict=True)]


class Enrolments:
    def __init__(self, term: Database) -> None:
        self._db, self._people = term, Students(term)
        self._version: object = None

    def of(self, book: Gradebook) -> dict[str, str]:
        query = "SELECT student, person FROM enrolments WHERE book = ?"
        return dict(map(tuple, self._db.rows(query, _key(book))))

    def person_of(self, book: Gradebook, student: str) -> str | None:
        query = "SELECT person FROM enrolments WHERE book = ? AND student = ?"
        return next(iter(self._db.column(query, _key(book), student)), None)

    def student_in(self, book: Gradebook, person: str) -> str:
        if student := self._student_of(book, person):
            return student
        with self._db.transaction(), book.transaction():
            known = _known(self._people.get(person), self._people.aliases.of(person))
            return self._student_of(book, person) or self._add_student(book, known, on_roster=False)

    def follow(self, books: Sequence[Gradebook]) -> list[str]:
        """Call it in a transaction of the term's. Returns notes on where its groups were used."""
        # Taken first: a change that slips in after it is then seen next time, and never missed.
        version = (
            self._db.last_change(),
            [(_key(b), b.assignment.groups, *b.rows(_PEOPLE_VERSION)[0]) for b in books],
        )
        if version == self._version:
            return []
        moves: dict[str, set[str]] = defaultdict(set)
        for book in books:
            with book.transaction():
                self._take_in(book, moves)
        self._note_who_takes_part(books, moves)
        roster = [person for person in self._people.all() if person.on_roster]
        aliases, notes = self._people.aliases.all(), []
        for book in books:
            with book.transaction():
                self._hand_down(book, [_known(person, aliases[person.id]) for person in roster])
                students = {person: student for student, person in self.of(book).items()}
                notes += use_term_groups(book, {students[one.id]: one.group_name for one in roster})
        self._version = version
        return notes

    def join(
        self, books: Sequence[Gradebook], book: Gradebook, student: str, person: str, *, who: str
    ) -> None:
        with self._db.transaction():
            before = self.person_of(book, student)
            if before == person:
                return
            if before is None or self._people.get(before).on_roster:
                what = "a group" if before is None else f"{self._people.get(before).label}, on the roster"
                raise AutograderError(f"{student} is {what}. Only work that matches nobody can be joined.")
            with book.transaction():
                known = _known(book.students.get(student), book.students.aliases.of(student))
                if not self._enrol(book, student, self._people.get(person).id):
                    raise AutograderError(
                        f"{person} has other work in {book.assignment.id}. "
                        "If this should count in its place, override their total."
                    )
                book.log(who, f"Is {person} in the term", student=student)
            self._db.update("enrolments", {"book": _key(book), "student": student}, by_staff=True)
            self._people.describe(person, known, on_roster=False)
            self._db.log(who, f"Handed in {book.assignment.id} as {student}", student=person)
            self._note_who_takes_part(books, {before: {person}})

    def _student_of(self, book: Gradebook, person: str) -> str | None:
        query = "SELECT student FROM enrolments WHERE book = ? AND person = ?"
        return next(iter(self._db.column(query, _key(book), person)), None)

    def _take_in(self, book: Gradebook, moves: dict[str, set[str]]) -> None:
        """Gives each of its students a person. One who matched nobody on the roster is tried again."""
        aliases, enrolled = book.students.aliases.all(), self.of(book)
        students = {s.id: s for s in book.students.all(left_too=True) if s.id in aliases and not s.is_group}
        for gone in enrolled.keys() - students.keys():
            self._leave(book, gone)
        listed = {person.id for person in self._people.all() if person.on_roster}
        query = "SELECT student FROM enrolments WHERE book = ? AND by_staff"
        settled = set(self._db.column(query, _key(book)))
        settled |= {student for student, person in enrolled.items() if person in listed}
        theirs = self._people.aliases.all()
        known = {
            student: _known(details, aliases[student])
            for student, details in students.items()
            if student in enrolled or book.students.has(student)
        }
        news = {s for s in known if s not in enrolled or not known[s].known_as <= theirs[enrolled[s]]}
        open_ = [student for student in known if student not in settled and (listed or student in news)]
        for student, match in zip(open_, match_people(self._db, [known[s] for s in open_]), strict=True):
            before = enrolled.get(student)
            if before and match not in listed:
                others = Aliases(self._db, leaving_out=[before])
                match = others.by_id(known[student]) if student in news else None
            if not book.students.aliases.of(student):
                continue  # They have just given way to another student.
            if match and self._enrol(book, student, match):
                news.add(student)
                if before:
                    moves[before].add(match)
            elif not before:
                self._enrol(book, student, self._people.add(student))
        for student, person in self.of(book).items():
            newly_listed = students[student].on_roster and person not in listed
            if student in news or newly_listed:
                self._people.describe(person, known[student], on_roster=newly_listed)

    def _enrol(self, book: Gradebook, student: str, person: str) -> bool:
        """False if the person has other work in this gradebook. An entry with none gives way."""
        if (other := self._student_of(book, person)) and other != student:
            if not book.students.has_own_work(student):
                book.students.give_way(student, other)
                self._leave(book, student)
                return True
            if book.students.has_own_work(other):
                return False
            book.students.give_way(other, student)
        self._db.put("enrolments", book=_key(book), student=student, person=person)
        return True

    def _leave(self, book: Gradebook, student: str) -> None:
        self._db.rows("DELETE FROM enrolments WHERE book = ? AND student = ?", _key(book), student)

    def _note_who_takes_part(self, books: Sequence[Gradebook], moves: dict[str, set[str]]) -> None:
        """`moves` has the people to whom each person's work went."""
        taking_part: set[str] = set()
        for book in books:
            in_class = set(book.column(f"SELECT id FROM students WHERE {IN_CLASS}"))
            taking_part |= {person for student, person in self.of(book).items() if student in in_class}
        before = set(self._db.column("SELECT id FROM students WHERE takes_part"))
        for person in before ^ taking_part:
            self._db.update("students", person, takes_part=person in taking_part)
        for person in moves.keys() - taking_part:
            self._retire(person, books, moves[person])

    def _retire(self, person: str, books: Sequence[Gradebook], successors: Collection[str]) -> None:
        """Their link follows their work, unless that turned out to be several people's."""
        for book in books:
            if student := self._student_of(book, person):
                if len(successors) == 1:
                    self._enrol(book, student, min(successors))
                else:
                    book.students.aliases.forget(student)
                    self._leave(book, student)
        self._people.aliases.forget(person)
        if len(successors) == 1:
            self._people.pass_link(person, min(successors))
            self._db.log(GRADER, f"Was known as {person}", student=min(successors))

    def _hand_down(self, book: Gradebook, roster: Sequence[_Known]) -> None:
        students = {student.id: student for student in book.students.all(left_too=True)}
        enrolled = {person: students[student] for student, person in self.of(book).items()}
        aliases, changed = book.students.aliases.all(), 0
        for person in roster:
            if (student := enrolled.get(person.key)) is None:
                self._add_student(book, person, on_roster=True)
            elif _is_behind(student, aliases[student.id], person):
                book.students.describe(student.id, person, on_roster=True)
            else:
                continue
            changed += 1
        if changed:
            book.log(GRADER, f"Took over {changed} from the term's roster")

    def _add_student(self, book: Gradebook, person: _Known, *, on_roster: bool) -> str:
        student = book.students.add(person.key)
        book.students.describe(student, person, on_roster=on_roster)
        self._db.put("enrolments", book=_key(book), student=student, person=person.key)
        return student


def _is_behind(student: Student, aliases: AliasSet, person: _Known) -> bool:
    details = (person.name, student.name), (person.email, student.email), (person.section, student.section)
    differs = any(new and new != old for new, old in details)
    return differs or not student.on_roster or not person.known_as <= aliases
