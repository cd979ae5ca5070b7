"""Each time that the scores were published, since they were last withdrawn."""

from datetime import datetime

from autograder.gradebook.database import Database, now


class Publications:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, latest_attempt: int, *, who: str) -> None:
        with self._db.transaction():
            self._db.put("publications", at=now(), through=latest_attempt)
            self._db.log(who, "Published the scores")

    def withdraw(self, *, who: str) -> None:
        with self._db.transaction():
            self._db.rows("DELETE FROM publications")
            self._db.log(who, "Withdrew the scores")

    def first_with(self, attempt: int | None) -> datetime | None:
        """When the attempt with this id was published, if it is. With no attempt, when anything first was."""
        query = """SELECT min(at) FROM publications
            WHERE through >= coalesce((SELECT copy_of FROM attempts WHERE id = ?1), ?1, 0)"""
        ((at,),) = self._db.rows(query, attempt)
        return datetime.fromisoformat(at) if at else None

    def latest_attempt(self) -> int:
        return int(self._db.rows("SELECT coalesce(max(through), 0) FROM publications")[0][0])
