"""Regrade requests: a thread between one student and the staff about one task or finding."""

from datetime import datetime

from pydantic import BaseModel

from autograder.gradebook.database import Database, now
from autograder.model.errors import AutograderError


class Message(BaseModel):
    who: str
    by_staff: bool
    at: datetime
    text: str


class Thread(BaseModel):
    id: int
    student: str
    subject: str
    label: str
    """The subject in words, as it was when the student first asked."""
    open: bool
    messages: list[Message]
    """Oldest first."""


class RegradeRequests:
    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, request: int) -> Thread:
        for thread in self._threads("id = ?", request):
            return thread
        raise AutograderError(f"There is no regrade request {request}.")

    def of(self, student: str) -> list[Thread]:
        return self._threads("student = ?", student)

    def all(self, *, open_only: bool = False) -> list[Thread]:
        """Oldest first."""
        return self._threads("open OR NOT ?", open_only)

    def start(self, student: str, subject: str, label: str) -> int:
        return self._db.put("requests", student=student, subject=subject, label=label, open=True)

    def add_message(self, request: int, text: str, *, who: str, by_staff: bool, leave_open: bool) -> Thread:
        with self._db.transaction():
            thread = self.get(request)
            self._db.put("request_messages", request=request, who=who, by_staff=by_staff, at=now(), text=text)
            self._db.update("requests", request, open=leave_open)
            verb = "Asked for a regrade" if not by_staff else "Replied" if leave_open else "Answered"
            what = f"{verb} (request {request}, {thread.label}): {text}"
            self._db.log(who, what, student=thread.student)
            return self.get(request)

    def _threads(self, where: str, value: object) -> list[Thread]:
        with self._db.transaction(write=False):
            rows = self._db.rows(f"SELECT * FROM requests WHERE {where} ORDER BY id", value)
            messages = self._db.rows(
                f"""SELECT * FROM request_messages
                WHERE request IN (SELECT id FROM requests WHERE {where}) ORDER BY id""",
                value,
            )
        threads = {row["id"]: Thread(**row, messages=[]) for row in rows}
        for message in messages:
            threads[message["request"]].messages.append(Message(**message))
        return list(threads.values())
