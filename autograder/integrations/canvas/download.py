"""Canvas's bulk download: each file is named `NAME[_LATE]_USER_ATTACHMENT_` and then as it was uploaded."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from autograder.intake.identity import Identity
from autograder.intake.layout import OTTER_STAMP
from autograder.intake.platform import Delivery, Platform
from autograder.intake.sheets import Row, Sheet
from autograder.intake.tree import Entry
from autograder.integrations.canvas.sheet import canvas_people

_NAME = re.compile(
    r"""(?: (?P<anonymous_late>late_)? anon_(?P<anonymous>[a-z0-9]{5})
          | (?P<name>\w*?) (?P<late>_late)? _(?P<user>[1-9]\d*) )
        _(?: (?P<attachment>[1-9]\d*)_(?=.) | (?=(?:text|link)\.html$) )""",
    re.IGNORECASE | re.VERBOSE,
)


class Canvas(Platform):
    def recognises(self, parts: Sequence[str]) -> bool:
        return len(parts) == 1 and bool(canvas_name(parts[0]))

    def deliveries(self, entries: Sequence[Entry]) -> Iterator[Delivery]:
        named = [
            (entry, name) for entry in entries if not entry.parts[1:] and (name := canvas_name(entry.name))
        ]
        if _is_download(named):
            yield from (
                Delivery(name.person, [replace(e, upload_order=name.attachment)]) for e, name in named
            )

    def people(self, sheet: Sheet) -> list[tuple[Row, Identity]] | None:
        return canvas_people(sheet)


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
    if not (found := _NAME.match(OTTER_STAMP.sub("", filename))):
        return None
    return CanvasName(
        prefix=found[0],
        name=found["name"] or "",
        user=found["user"] or found["anonymous"],
        anonymous=bool(found["anonymous"]),
        attachment=int(found["attachment"] or 0),
        late=bool(found["late"] or found["anonymous_late"]),
    )


def _is_download(named: Sequence[tuple[Entry, CanvasName]]) -> bool:
    """Names such as `lab_3_2027_one.ipynb` match the pattern too, but one of their numbers repeats."""
    attachments = [name.attachment for _, name in named if name.attachment]
    users = {name.user for _, name in named}
    return (
        len(set(attachments)) == len(attachments)
        and len({(name.user, name.name) for _, name in named}) == len(users)
        and (len(users) > 1 or sum(".ipynb" in entry.name.casefold() for entry, _ in named) < 3)
    )
