"""What the TA's commands print, and that a failed print undoes nothing."""

import pytest

from autograder.report import printing
from tests.support.classroom import DEADLINE, REVIEW, cli, hand_in, new_book, scored, write_files
from tests.support.course import CONFIG

WHY = ("--why", "A reason.")
COMMANDS = [
    ("roster", "roster.csv"),
    ("times", "times.csv"),
    ("override", "one", "total", 3, *WHY),
    ("extend", "one", "--days", 2, *WHY),
    ("attempt", "one", 1, *WHY),
    ("review", "no_leakage:2", "--uphold", *WHY),
    ("marks set", "one", 4, 1),
    ("marks import", "marks.csv"),
    ("links", "--staff", "ta-2"),
]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_a_closed_pipe_undoes_no_change(tmp_path, monkeypatch, command):
    def closed(*_, **__):
        raise BrokenPipeError

    sheets = {
        "roster.csv": "name,id\nStudent Two,502\n",
        "times.csv": "student,submitted at\none,2027-03-02 09:14 -05:00\n",
        "marks.csv": "student,task,score\none,4,1\n",
    }
    monkeypatch.chdir(write_files(tmp_path, sheets))
    with new_book(tmp_path, CONFIG + DEADLINE) as book:
        hand_in(book, "one", scored(findings=[REVIEW]))
        before = book.last_change()
        with monkeypatch.context() as patch, pytest.raises(BrokenPipeError):
            patch.setattr("builtins.print", closed)
            cli(*command[0].split(), book.folder, *command[1:])
        assert book.last_change() > before


def test_a_table_cuts_nothing_and_shows_text_as_it_is(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    long = "[bold]:smile: " + "word " * 60 + "end"
    printing.table(
        ["Student", "Score", "Note"], [["学生", 7, long], ["a\x1b[31m", 10.5, ""]], numbers=range(1, 2)
    )
    assert capsys.readouterr().out.splitlines()[1:] == [
        f"学生         7  {long}",
        "a?[31m    10.5",
    ]
