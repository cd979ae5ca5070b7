"""What intake asks of the adapter of an LMS. The adapters are in `autograder.integrations`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from autograder.intake.identity import Identity
from autograder.intake.sheets import Sheet, SheetRow
from autograder.intake.tree import Entry


@dataclass
class Delivery:
    """All that one student handed in."""

    person: Identity
    entries: list[Entry]
    submitted_at: datetime | None = None


class Platform(ABC):
    @abstractmethod
    def recognises(self, parts: Sequence[str]) -> bool:
        """Whether this path could start at the top of one of its downloads."""

    @abstractmethod
    def deliveries(self, entries: Sequence[Entry]) -> Iterator[Delivery]:
        """Those entries that are from its download, with whose they are."""

    def passed_over(self, entries: Sequence[Entry]) -> list[Entry]:
        """Those entries that are from its download, and are not work on this assignment."""
        return []

    def people(self, sheet: Sheet) -> list[tuple[SheetRow, Identity]] | None:
        """None unless it exported the sheet."""
        return None
