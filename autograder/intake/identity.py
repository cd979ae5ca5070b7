"""Who handed something in, in the terms of the system that it came through."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["file", "canvas", "moodle", "gradescope", "sid", "login", "email", "name"]
"""`file` is the stem of a loose notebook or the name of a student's folder."""


@dataclass(frozen=True)
class Identity:
    key: str
    """The student's id, should they be new to the gradebook."""
    name: str = ""
    email: str = ""
    ids: dict[Kind, str] = field(default_factory=dict)
    group: str | None = None
    """With whom they hand in. Empty if they work alone, and None where nothing says."""
    section: str = ""

    @property
    def team(self) -> str:
        """Their group, if it is one of Moodle's, which hands in under its own name and number."""
        return (self.group or "") if "moodle" in self.ids else ""

    @property
    def aliases(self) -> set[tuple[str, str]]:
        """Each way to know this person, spelled so that equal means the same."""
        found: set[tuple[str, str]] = {("email", self.email.casefold())}
        found |= {(kind, value if kind == "file" else plain_id(value)) for kind, value in self.ids.items()}
        # A file may be named after an id or a login, in any letter case.
        found |= {("alias", plain_id(self.ids.get("file", "")))}
        found |= {("name", spelling) for spelling in name_spellings(self.name or self.ids.get("file", ""))}
        found |= {("team", group_key(self.team))}
        return {(kind, value) for kind, value in found if value}


def plain_id(value: str) -> str:
    """Spreadsheets drop leading zeros and add `.0`."""
    number = re.fullmatch(r"0*(\d+?)(?:\.0+)?", value.strip())
    return number[1] if number else value.strip().casefold()


def group_key(name: str) -> str:
    """A group's name without what is lost when a folder is called after it, or a spreadsheet holds it."""
    plain = unicodedata.normalize("NFC", name.casefold()).replace("_", " ")
    return plain_id(" ".join(re.sub(r"""&?amp;|[&<>"`|':\\/]""", "", plain).split()))


def name_words(name: str) -> list[str]:
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c)
    )
    return re.findall(r"[^\W_]+", letters)[:12]


def name_spellings(name: str) -> set[str]:
    """A name's letters run together, from each word on, since Canvas writes `Student One` as `onestudent`."""
    words = name_words(name)
    return {
        "".join(words[start:] + words[:start]) for start in range(len(words)) if words[start][0].isalpha()
    }
