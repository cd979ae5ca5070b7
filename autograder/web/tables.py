"""The web pages' own tables in the gradebook's database."""

import secrets
from importlib.resources import files

from autograder.gradebook.book import Gradebook
from autograder.model.errors import AutograderError

FORMAT = 1


def prepare_tables(book: Gradebook) -> None:
    with book.transaction() as connection:
        version = book.setting("web_format", 0)
        if version > FORMAT:
            raise AutograderError(
                f"The links in {book.folder} have format {version}, and this release reads up to {FORMAT}. "
                "Upgrade autograder."
            )
        if not version:
            # One statement at a time, since `executescript` would leave the transaction.
            for statement in files("autograder.web").joinpath("schema.sql").read_text("utf-8").split(";"):
                connection.execute(statement)
            book.set("web_format", FORMAT)
            book.set("web_id", secrets.token_hex(4))
