"""Damage to the gradebook's file is named, and nothing is written over it."""

import pytest

from autograder.gradebook.book import Gradebook
from autograder.gradebook.integrity import Damaged
from tests.support.classroom import hand_in, new_book, scored


@pytest.mark.parametrize(
    "harm",
    [
        lambda data: data[:-1],
        lambda data: data[:-3000],
        lambda data: data[:-4096],
        lambda data: data[:-3000] + bytes(3000),
        lambda data: data[:4096] + bytes(4096) + data[8192:],
        lambda data: data[:50],
        lambda data: b"",
        lambda data: None,
    ],
)
def test_a_damaged_gradebook_neither_opens_nor_starts_anew(tmp_path, harm):
    with new_book(tmp_path) as book:
        hand_in(book, "one", scored("A long answer. " * 2000))
    path = book.folder / "gradebook.sqlite"
    damaged = harm(path.read_bytes())
    path.unlink()
    if damaged is not None:
        path.write_bytes(damaged)
    for opening in (lambda: Gradebook.open(book.folder), lambda: new_book(tmp_path)):
        with pytest.raises(Damaged, match="gradebook.sqlite.*damaged"):
            opening()
        assert (path.read_bytes() if path.exists() else None) == damaged
