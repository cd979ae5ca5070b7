"""Knows a student again by what a download, a roster or an LMS's sheet calls them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from autograder.gradebook.database import Database
from autograder.intake.identity import Identity, group_key, name_spellings, name_words, plain_id

_EXACT = ("file", "canvas", "moodle", "sid", "login", "email", "gradescope")
"""Surest first. The last changes when a student hands in again, so it tells no two people apart."""
# One sheet's `id` is another's login, or the name of a file.
_INTERCHANGEABLE = ("alias", "sid", "login", "email")
_LMS = ("canvas", "moodle")


class Aliases:
    def __init__(self, database: Database, leaving_out: Collection[str] = ()) -> None:
        self._db, self._left_out = database, set(leaving_out)

    def of(self, student: str) -> set[tuple[str, str]]:
        return {
            tuple(row) for row in self._db.rows("SELECT kind, value FROM aliases WHERE student = ?", student)
        }

    def all(self) -> defaultdict[str, set[tuple[str, str]]]:
        """By student."""
        found = defaultdict(set)
        for student, kind, value in self._db.rows("SELECT student, kind, value FROM aliases"):
            found[student].add((kind, value))
        return found

    def add(self, student: str, person: Identity) -> None:
        """Record other names for a student, so that later files find them."""
        if person.team:
            self._db.rows("DELETE FROM aliases WHERE student = ? AND kind = 'team'", student)
        self.put(student, person.aliases - self.of(student))

    def put(self, student: str, aliases: Iterable[tuple[str, str]]) -> None:
        for kind, value in aliases:
            self._db.put("aliases", kind=kind, value=value, student=student)

    def forget(self, student: str) -> None:
        self._db.rows("DELETE FROM aliases WHERE student = ?", student)

    def teams(self) -> dict[str, str]:
        """Moodle's submissions by `group_key`, as any may be a team's. A name that two have is left out."""
        query = """SELECT DISTINCT id, name FROM students JOIN aliases ON student = id
            WHERE kind = 'moodle' AND counted IS NOT NULL AND name != ''"""
        keys = {student: group_key(name) for student, name in self._db.rows(query)}
        counts = Counter(keys.values())
        return {key: student for student, key in keys.items() if key and counts[key] == 1}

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
            if kind == "moodle":
                found = {student for student in found if self._name_agrees(student, person)}
            if len(found) == 1 and not self._differs(min(found), person, _EXACT[:rank]):
                return min(found)
        return None

    def _name_agrees(self, student: str, person: Identity) -> bool:
        """Moodle numbers teams and participants apart, so its 7 may be either."""
        name, held = self._db.rows("SELECT name FROM students WHERE id = ?", student)[0][0], self.of(student)
        if not name or not person.name:
            # Blind marking hides a member's name, and never a team's.
            return not (person.team if name else person.name and "team" in dict(held))
        shorter, longer = sorted(map(set, map(name_words, (name, person.name))), key=len)
        spelled_alike = any(("name", spelling) in held for spelling in name_spellings(person.name))
        # Some sites add a login or a middle name.
        return spelled_alike or shorter == longer or (len(shorter) > 1 and shorter < longer)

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
        query = "SELECT student, kind FROM aliases WHERE value = ?"
        found = {row[0] for value in values for row in self._db.rows(query, value) if row[1] in kinds}
        return found - self._left_out

    def _differs(self, student: str, person: Identity, kinds: Collection[str] = _EXACT[:-1]) -> bool:
        """Whether they hold different ids of one kind, which makes them two people."""
        held, given = self.of(student), person.aliases
        shared = {kind for kind, _ in held} & {kind for kind, _ in given} & set(kinds)
        return bool(shared - {kind for kind, _ in held & given})
