"""Comments that markers keep for reuse, by task."""

from autograder.gradebook.database import Database


class SavedComments:
    def __init__(self, database: Database) -> None:
        self._db = database

    def of(self, task: str) -> dict[int, str]:
        rows = self._db.rows("SELECT id, text FROM web_comments WHERE task = ? ORDER BY id", task)
        return dict(map(tuple, rows))

    def add(self, task: str, text: str, *, who: str) -> None:
        with self._db.transaction():
            if text and text not in self.of(task).values():
                self._db.put("web_comments", task=task, text=text)
                self._db.log(who, f"Kept a comment for reuse in task {task}: {text}")

    def remove(self, task: str, comment: int, *, who: str) -> None:
        """Marks that used it keep their words."""
        with self._db.transaction():
            if text := self.of(task).get(comment):
                self._db.rows("DELETE FROM web_comments WHERE id = ?", comment)
                self._db.log(who, f"Removed a reusable comment from task {task}: {text}")
