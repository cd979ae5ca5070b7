"""Knows a student again by what a download, a roster or an LMS's sheet calls them."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from autograder.gradebook.database import Database
from autograder.intake.identity import Identity, name_spellings, plain_id

_EXACT = ("file", "canvas", "moodle", "sid", "login", "email", "gradescope")
"""Surest first. The last changes when a student hands in again, so it tells no two people apart."""
# One sheet's `id` is another's login, or the name of a file.
_INTERCHANGEABLE = ("alias", "sid", "login", "email")
_LMS = ("canvas", "moodle")


class Aliases:
    def __init__(self, database: Database) -> None:
        self._db = database

    def of(self, student: str) -> set[tuple[str, str]]:
        return {
            tuple(row) for row in self._db.rows("SELECT kind, value FROM handles WHERE student = ?", student)
        }

    def add(self, student: str, person: Identity) -> None:
        """Record other names for a student, so that later files find them."""
        for kind, value in person.aliases - self.of(student):
            self._db.put("handles", kind=kind, value=value, student=student)

    def called(self, text: str) -> set[str]:
        """Everyone whom a person could mean by this id, address or name."""
        by_id = self._having([plain_id(text)], _INTERCHANGEABLE) or self._having([plain_id(text)], _LMS)
        return by_id or self._having(name_spellings(text), ["name"])

    def match(self, people: Sequence[Identity]) -> list[str | None]:
        """Each person's id here. An id decides; a likeness only if it fits one person on each side."""
        with self._db.transaction(write=False):
            found = [self.by_id(person) for person in people]
            claimed = set(found)
            guesses = [
                set() if known else self._lookalikes(person) - claimed
                for person, known in zip(people, found, strict=True)
            ]
        # The same person may stand on several rows.
        distinct = {frozenset(person.aliases): guess for person, guess in zip(people, guesses, strict=True)}
        rivals = Counter(student for guess in distinct.values() for student in guess)
        return [
            min(guess) if len(guess) == 1 and rivals[min(guess)] == 1 else known
            for known, guess in zip(found, guesses, strict=True)
        ]

    def by_id(self, person: Identity) -> str | None:
        given = dict(person.aliases)
        for rank, kind in enumerate(_EXACT):
            found = self._having([given[kind]], [kind]) if kind in given else set()
            if len(found) == 1 and not self._differs(min(found), person, _EXACT[:rank]):
                return min(found)
        return None

    def _lookalikes(self, person: Identity) -> set[str]:
        """Students with one of these ids under another heading, or with this name."""

        def given(*kinds: str) -> list[str]:
            return [value for kind, value in person.aliases if kind in kinds]

        def crossing(*kinds: str) -> set[str]:
            return self._having(given(*kinds), ["sid"]) | self._having(given("sid"), kinds)

        namesakes = self._having(given("name"), ["name"])
        for found in (
            self._having(given(*_INTERCHANGEABLE), _INTERCHANGEABLE),
            namesakes & crossing(*_LMS),
            namesakes,
            # Moodle's numbers are small enough to equal another's id by chance.
            crossing("canvas") if given("name") else crossing(*_LMS),
        ):
            if possible := {student for student in found if not self._differs(student, person)}:
                return possible
        return set()

    def _having(self, values: Iterable[str], kinds: Collection[str]) -> set[str]:
        query = "SELECT student, kind FROM handles WHERE value = ?"
        return {row[0] for value in values for row in self._db.rows(query, value) if row[1] in kinds}

    def _differs(self, student: str, person: Identity, kinds: Collection[str] = _EXACT[:-1]) -> bool:
        """Whether they hold different ids of one kind, which makes them two people."""
        held, given = self.of(student), person.aliases
        shared = {kind for kind, _ in held} & {kind for kind, _ in given} & set(kinds)
        return bool(shared - {kind for kind, _ in held & given})
