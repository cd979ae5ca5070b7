"""Canvas's bulk download: each file is named `NAME[_LATE]_USER_ATTACHMENT_` and then as it was uploaded."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from math import dist
from statistics import median

from autograder.gradebook.book import Gradebook
from autograder.intake.identity import Identity
from autograder.intake.layout import OTTER_STAMP
from autograder.intake.platform import Delivery, Platform
from autograder.intake.sheets import Sheet, SheetRow
from autograder.intake.tree import Entry
from autograder.integrations.canvas.sheet import ANONYMOUS, canvas_people

# Canvas keeps Unicode's marks and joiners in a name, which `\w` does not match.
_WORD = r"[\w\x80-\U0010ffff]"
_FILE = r"_(?: (?P<attachment>[1-9][0-9]*)_(?=.) | (?=(?:text|link)\.html$) ) (?P<own>.*)"
_USER = r"(?P<late>_late)? _(?P<user>[1-9][0-9]*)"
_ANONYMOUS, _NAMED, _NUMBERED = (
    re.compile(pattern, re.IGNORECASE | re.VERBOSE)
    for pattern in (
        rf"(?P<late>late_)? (?P<name>) anon_(?P<user>[a-z0-9]{{5}}) {_FILE}",
        rf"(?P<name>{_WORD}*?) {_USER} {_FILE}",
        # A group's name may end in one number, as `team_1` does. Canvas closes up any in its middle.
        rf"(?P<name>{_WORD}*?_[0-9]+) {_USER} {_FILE}",
    )
)
_UPLOAD = "canvas_file"
"""The kind of alias that holds the name of a file in a download."""


class Canvas(Platform):
    def recognises(self, parts: Sequence[str]) -> bool:
        return len(parts) == 1 and bool(canvas_name(parts[0]))

    def deliveries(self, entries: Sequence[Entry]) -> Iterator[Delivery]:
        files = [
            (entry, found) for entry in entries if not entry.parts[1:] and (found := _readings(entry.name))
        ]
        sure = [
            found[0]
            for _, found in files
            if len(found) == 1 and found[0].attachment and not found[0].anonymous
        ]
        usual = [median(sizes) for sizes in zip(*(name.id_sizes for name in sure), strict=True)]
        # The ids in one download are of like size, which tells them from a group's or a file's number.
        named = [
            (
                entry,
                min(found, key=lambda name: dist(name.id_sizes, usual)) if usual and found[1:] else found[0],
            )
            for entry, found in files
        ]
        if _is_download(named):
            yield from (
                Delivery(name.person, [replace(e, upload_order=name.attachment, uploaded_as=name.own_name)])
                for e, name in named
            )

    def people(self, sheet: Sheet) -> list[tuple[SheetRow, Identity]] | None:
        found = canvas_people(sheet)
        return found and [(row, person) for row, person in found if not _is_student_view(person)]


def _is_student_view(person: Identity) -> bool:
    """The account that Canvas lists once an instructor has looked at the course as a student."""
    return person.name in ("Student, Test", "Test Student") and "sid" not in person.ids


@dataclass(frozen=True)
class CanvasName:
    name: str
    user: str
    anonymous: bool
    attachment: int
    late: bool
    own_name: str
    """What the student called the file."""

    @property
    def id_sizes(self) -> tuple[int, int]:
        return len(self.user), len(str(self.attachment))

    @property
    def person(self) -> Identity:
        if self.anonymous:
            # Anonymous ids can differ by letter case alone, which other ids ignore.
            return Identity(ANONYMOUS + self.user, ids={"canvas": f"anon_{self.user.encode().hex()}"})
        return Identity(f"{self.name}_{self.user}".lstrip("_"), self.name, ids={"canvas": self.user})


def canvas_name(filename: str) -> CanvasName | None:
    return next(iter(_readings(filename)), None)


def _readings(filename: str) -> list[CanvasName]:
    """Likeliest first. `a_1_2_3_b` may be user 1's file `3_b`, or file `b` of user 2 in the group `a_1`."""
    # The numbers in Otter's time stamp would pass for Canvas ids.
    filename = OTTER_STAMP.sub("", filename)
    if found := _ANONYMOUS.match(filename):
        return [_reading(found)]
    if not (found := _NAMED.match(filename)):
        return []
    plain, numbered = _reading(found), _NUMBERED.match(filename)
    if not numbered or plain.late or numbered["name"] != f"{plain.name}_{plain.user}":
        return [plain]
    group = _reading(numbered)
    # Groups are counted from 1, and a site has more files than users.
    first, second = int(plain.user), plain.attachment
    is_group = first > second < group.attachment or (first < 100 and not 0 < group.attachment < second)
    return [group, plain] if is_group else [plain, group]


def _reading(found: re.Match[str]) -> CanvasName:
    anonymous, attachment = found.re is _ANONYMOUS, int(found["attachment"] or 0)
    return CanvasName(found["name"], found["user"], anonymous, attachment, bool(found["late"]), found["own"])


def upload_by(aliases: Collection[tuple[str, str]], path: str) -> CanvasName | None:
    """What Canvas put in the name of a file that was taken from a download as this student's."""
    readings = _readings(path.partition("/")[0])
    return next((name for name in readings if ("canvas", name.person.ids["canvas"]) in aliases), None)


def remember_upload(book: Gradebook, student: str, path: str) -> None:
    """The same notebook handed in again is no new attempt, but Canvas knows it by a new number."""
    book.students.aliases.put(student, [(_UPLOAD, path)])


def uploads_of(book: Gradebook, student: str) -> list[CanvasName]:
    """Oldest first. A browser upload's name is the student's own, and says nothing."""
    aliases = book.students.aliases.of(student)
    paths = {attempt.filename for attempt in book.attempts.of(student) if attempt.origin == "intake"}
    paths |= {value for kind, value in aliases if kind == _UPLOAD}
    uploads = filter(None, (upload_by(aliases, path) for path in sorted(paths)))
    return sorted(uploads, key=lambda name: (name.attachment, not name.anonymous))


def reveal_anonymous(book: Gradebook, deliveries: Sequence[Delivery]) -> None:
    """A file has the same number in a download with names, so marks given anonymously stay with it."""
    owners = {e.upload_order: d.person for d in deliveries if "canvas" in d.person.ids for e in d.entries}
    for student in book.students.all() if owners else ():
        for upload in uploads_of(book, student.id) if student.id.startswith(ANONYMOUS) else ():
            if upload.attachment and upload.attachment in owners:
                (entry,) = book.students.aliases.match([owners[upload.attachment]])
                if entry and not book.students.has_own_work(entry):
                    book.students.give_way(entry, student.id)
                book.students.aliases.add(student.id, owners[upload.attachment])


def _is_download(named: Sequence[tuple[Entry, CanvasName]]) -> bool:
    """Names such as `lab_3_2027_one.ipynb` match the pattern too, but one of their numbers repeats."""
    attachments = [name.attachment for _, name in named if name.attachment]
    users = {name.user for _, name in named}
    return (
        len(set(attachments)) == len(attachments)
        and len({(name.user, name.name) for _, name in named}) == len(users)
        and (len(users) > 1 or sum(".ipynb" in entry.name.casefold() for entry, _ in named) < 3)
    )
