"""Forms that are sent twice, late or out of turn."""

import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from autograder.web.messages import for_page
from autograder.workflows.publication import is_published
from tests.support.classroom import hand_in
from tests.support.web import Person, fields, words


def send(person, address, data):
    return person.client.post(address, data=data, follow_redirects=False)


@pytest.mark.parametrize(
    ("page", "action", "entries"),
    [
        ("/staff/mark/4/1", "/staff/mark/4/1", {"adjustment": "1", "comment": "Good", "reuse": "on"}),
        ("/staff/mark/4/1", "/staff/mark/4/rubric", {"points": "0.5"}),
        ("/staff/mark/4/1", "/staff/mark/4/rubric/remove", {}),
        ("/staff/mark", "/staff/mark/names", {}),
        ("/staff/student?id=student-01", "/staff/review", {"verdict": "Upheld", "why": "A leak"}),
        (
            "/staff/student?id=student-01",
            "/staff/student/override?id=student-01",
            {"score": "1", "why": "Fair"},
        ),
        (
            "/staff/student?id=student-01",
            "/staff/student/extension?id=student-01",
            {"waive": "on", "why": "Ill"},
        ),
        ("/staff/people", "/staff/people/student/link", {}),
        ("/staff/people", "/staff/people/links.csv", {}),
        ("/staff/publish", "/staff/publish", {}),
        ("/staff/publish", "/staff/publish/export", {"unfinished": "skip"}),
    ],
)
def test_a_form_sent_many_times_at_once_acts_once_and_redirects(book, staff, page, action, entries):
    data = fields(staff.get(page).text, action) | entries
    before = book.last_change()
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: send(staff, action, data), range(4)))
    assert {(answer.status_code, answer.headers.get("location")) for answer in answers} == {
        (303, answers[0].headers["location"])
    }
    changes = [change.what for change in book.history() if change.id > before]
    assert len(changes) == len(set(changes))


def test_an_old_form_sent_again_says_that_it_did_nothing(book, staff):
    form = fields(staff.get("/staff/publish").text, "/staff/publish")
    staff.post("/staff/publish", **form)
    staff.post("/staff/publish/withdraw")
    assert "not applied again" in staff.post("/staff/publish", **form).text
    assert not is_published(book)


@pytest.mark.parametrize("seed", range(3))
def test_interleaved_markers_lose_no_accepted_mark(site, book, seed):
    """A model of the marks decides what each form must get, from what its marker had been shown."""
    dice = random.Random(seed)
    students = ["student-01", "student-02", hand_in(book, "student-03")]
    markers = {f"ta-{n}": Person.of(site, "staff", f"ta-{n}") for n in range(6)}
    accepted = {student: [] for student in students}
    tabs, sent, outcomes = [], [], set()

    for step in range(250):
        action = dice.choice(["open", "save", "save", "invalid", "repeat", "repeat"]) if sent else "open"
        if action == "open":
            who, number = dice.choice(list(markers)), dice.randrange(len(students))
            address = f"/staff/mark/4/{number + 1}"
            form = fields(markers[who].get(address).text, address)
            tabs.append((who, students[number], address, form, len(accepted[students[number]])))
            sent = sent or [None]
            continue
        if action == "repeat":
            if again := dice.choice(sent):
                if dice.random() < 0.1:
                    site.sessions.clear()  # As after a restart.
                assert send(*again).status_code in (303, 409)
        else:
            who, student, address, form, shown = dice.choice(tabs[-6:])
            points = "9" if action == "invalid" else dice.choice(["0", "0.5", "2"])
            data = form | {"adjustment": points, "comment": f"Step {step}."}
            answer, marks = send(markers[who], address, data), accepted[student]
            assert answer.status_code == (409 if shown < len(marks) else 400 if action == "invalid" else 303)
            outcomes.add(answer.status_code)
            if answer.status_code == 303:
                marks.append((who, float(points), data["comment"]))
                sent.append((markers[who], address, data))
            else:
                assert answer.status_code == 400 or marks[-1][2] in words(answer.text)
                tabs.append((who, student, address, fields(answer.text, address), len(marks)))
        for student, marks in accepted.items():
            mark = book.marks.get(student, "4")
            assert ([(mark.who, mark.adjustment, mark.comment)] if mark else []) == marks[-1:]

    assert outcomes == {303, 400, 409}
    for student, marks in accepted.items():
        history = [change for change in reversed(book.history(student)) if change.what.startswith("Marked")]
        assert [(c.who, re.search(r"Step \d+\.", c.what)[0]) for c in history] == [
            (m[0], m[2]) for m in marks
        ]


def test_of_markers_who_save_one_answer_at_the_same_moment_one_is_accepted(site, book):
    address, markers = "/staff/mark/4/1", [Person.of(site, "staff", f"ta-{n}") for n in range(8)]
    forms = [fields(one.get(address).text, address) | {"adjustment": "1"} for one in markers]
    with ThreadPoolExecutor(8) as pool:
        codes = [answer.status_code for answer in pool.map(send, markers, [address] * 8, forms)]
    assert sorted(codes) == [303] + [409] * 7
    assert book.marks.get("student-01", "4").who == f"ta-{codes.index(303)}"


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("There is no file /srv/my course/data/a.csv.", "There is no file data/a.csv."),
        ("/home/ta/.cache/x/a.zip cannot be read.", "a.zip cannot be read."),
        ("There is no config in /srv/my course. Name it with --course.", "There is no config in my course."),
        ("no time is known (see `autograder times`); 1/2 done", "no time is known; 1/2 done"),
        (
            "Fetch https://example.org/a/b.csv. Use Europe/Berlin.",
            "Fetch https://example.org/a/b.csv. Use Europe/Berlin.",
        ),
    ],
)
def test_a_message_loses_options_and_the_servers_paths(message, shown):
    assert for_page(message, [Path("/srv/my course")]) == shown
