"""`autograder backup`: a copy of a term or an assignment that can be used in its place."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from autograder.gradebook.book import Gradebook
from autograder.gradebook.term import Term
from autograder.gradebook.upkeep import copy_stored_files, keeping_evidence
from autograder.model.errors import AutograderError
from autograder.report.outputs import write_outputs


def back_up(term: Term, copy: Path) -> list[str]:
    """The copy appears whole or not at all. Returns what is damaged in it, as in the original."""
    if copy.resolve().is_relative_to(term.folder):
        raise AutograderError(f"{copy} lies inside {term.folder}. Name a folder outside it.")
    if copy.exists() and not (copy.is_dir() and not any(copy.iterdir())):
        raise AutograderError(f"{copy} exists. Name a new folder, so that no backup is overwritten.")
    copy.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=copy.parent, prefix=".backup-") as scratch:
        unfinished = Path(scratch, "copy")
        unfinished.mkdir(mode=0o700)
        places = {book: unfinished / ("" if term.alone else book.folder.name) for book in term.books.values()}
        _copy(term, unfinished, places)
        damage = []
        for original, place in places.items():
            with Gradebook.open(place) as book:
                book.set("setup", original.setup.model_dump(mode="json"))
                write_outputs(book)
                damage += [f"{book.assignment.id}: {fault}" for fault in book.attempts.damage()]
        if copy.exists():
            copy.rmdir()
        unfinished.rename(copy)
    return damage


def _copy(term: Term, folder: Path, places: dict[Gradebook, Path]) -> None:
    with ExitStack() as held:
        for book in (book for book in places if not book.read_only):
            held.enter_context(keeping_evidence(book))
        # While the term cannot change, so that its people and slip days agree with every gradebook.
        with ExitStack() as moment:
            if not term.alone:
                moment.enter_context(term.database.transaction())
                term.database.copy_to(folder / term.database.file_name)
            for book, place in places.items():
                place.mkdir(exist_ok=True)
                book.copy_to(place / book.file_name)
        for book, place in places.items():
            copy_stored_files(book, place)
