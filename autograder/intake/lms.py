"""How Canvas, Moodle, Gradescope and Otter name what they hand over."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import yaml

from autograder.intake.identity import Identity
from autograder.intake.times import parse_time
from autograder.intake.tree import Entry
from autograder.model.errors import AutograderError

GRADESCOPE_METADATA = "submission_metadata.yml"
OTTER_STAMP = re.compile(r"_(\d{4}_\d\d_\d\dT\d\d_\d\d_\d\d)(?:_\d+)?")
MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)(?=_|$)", re.IGNORECASE)
_CANVAS = re.compile(
    r"""(?: (?P<anonymous_late>late_)? anon_(?P<anonymous>[a-z0-9]{5})
          | (?P<name>\w*?) (?P<late>_late)? _(?P<user>[1-9]\d*) )
        _(?: (?P<attachment>[1-9]\d*)_(?=.) | (?=(?:text|link)\.html$) )""",
    re.IGNORECASE | re.VERBOSE,
)
_MAX_METADATA_MB = 500


@dataclass
class Delivery:
    """All that one student handed in."""

    person: Identity
    entries: list[Entry] = field(default_factory=list)
    submitted_at: datetime | None = None


@dataclass(frozen=True)
class CanvasName:
    prefix: str
    """All before the student's own name for the file."""
    name: str
    user: str
    anonymous: bool
    attachment: int
    late: bool

    @property
    def person(self) -> Identity:
        if self.anonymous:
            # Anonymous ids can differ by letter case alone, which other ids ignore.
            return Identity(f"anon_{self.user}", ids={"canvas": f"anon_{self.user.encode().hex()}"})
        return Identity(f"{self.name}_{self.user}".lstrip("_"), self.name, ids={"canvas": self.user})


def canvas_name(filename: str) -> CanvasName | None:
    # The numbers in Otter's time stamp would pass for Canvas ids.
    if not (found := _CANVAS.match(OTTER_STAMP.sub("", filename))):
        return None
    return CanvasName(
        prefix=found[0],
        name=found["name"] or "",
        user=found["user"] or found["anonymous"],
        anonymous=bool(found["anonymous"]),
        attachment=int(found["attachment"] or 0),
        late=bool(found["late"] or found["anonymous_late"]),
    )


def is_canvas(filenames: Sequence[str]) -> bool:
    """Names such as `lab_3_2027_one.ipynb` fit the pattern too, but one of their numbers repeats."""
    names = [name for name in map(canvas_name, filenames) if name]
    attachments = [name.attachment for name in names if name.attachment]
    users = {name.user for name in names}
    notebooks = sum(".ipynb" in name.casefold() for name in filenames if canvas_name(name))
    return (
        len(set(attachments)) == len(attachments)
        and len({(name.user, name.name) for name in names}) == len(users)
        and (len(users) > 1 or notebooks < 3)
    )


def moodle_person(name: str) -> Identity | None:
    if not (found := MOODLE.match(name)):
        return None
    pieces = found["name"].split("_")
    email = next((piece for piece in pieces if "@" in piece), "")
    shown = " ".join(piece for piece in pieces if piece != email)
    blind = shown.casefold() == "participant"
    return Identity(f"{shown}_{found['id']}", "" if blind else shown, email, {"moodle": found["id"]})


def gradescope_deliveries(metadata: Entry, folders: dict[str, list[Entry]]) -> Iterator[Delivery]:
    """Takes the folders that it accounts for out of `folders`. A group's members each get its files."""
    try:
        # The base loader builds no objects, passes over Ruby's tags and keeps an id's leading zeros.
        described = yaml.load(metadata.read(_MAX_METADATA_MB), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        for folder, details in described.items():
            created = details.get(":created_at")
            created = created["utc"] if isinstance(created, dict) else created
            submitted_at = parse_time(created, UTC) if created else None
            people = [_submitter(submitter, folder) for submitter in details.get(":submitters") or []]
            entries = folders.pop(folder, []) if people else []
            yield from (Delivery(person, list(entries), submitted_at) for person in people)
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, AutograderError) as error:
        raise AutograderError(f"{metadata.path} is not as Gradescope writes it: {error}") from error


def _submitter(submitter: dict[str, Any], folder: str) -> Identity:
    name, sid, email = (submitter.get(key, "").strip() for key in (":name", ":sid", ":email"))
    if sid or email:
        return Identity(sid or email, name, email, {"sid": sid})
    return Identity(name or folder, name, ids={"gradescope": f"{folder}/{name}"})
