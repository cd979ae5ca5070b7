import html
import re

from autograder.intake.identity import Identity
from autograder.model.cells import Cell
from tests.support.web import Person, eventually, new_site, words
from tests.support.written_class import disguised, hand_in_written, honest

MARKUP = "print('</div><script>alert(1)</script>', table.plot.hexbin(x='<b>', y='&amp;', gridsize=17))"


def test_staff_see_a_copied_pair_side_by_side_as_text_while_other_pages_answer(book):
    work = [*honest(99, looks=4), Cell(kind="code", number=10, source=MARKUP)]
    for number in range(6):
        hand_in_written(book, f"student_{number:02}", honest(number))
    hand_in_written(book, Identity("a&b #1", "<i>First</i>"), work)
    hand_in_written(book, "second", [*disguised(work[:-1]), work[-1]])
    staff = Person.of(new_site(book), "staff", "ta-1")

    waiting = staff.get("/staff/similarity")
    assert "Comparing the submissions" in waiting.text and waiting.headers["refresh"]
    assert "student_03" in staff.read("/staff")
    eventually(lambda: "refresh" not in staff.get("/staff/similarity").headers)

    listing = staff.get("/staff/similarity").text
    (link,) = re.findall(r'href="(/staff/similarity/pair[^"]*)"', listing)
    assert "<i>First</i> and second" in words(listing) and "Compared 8 submissions" in words(listing)
    page = staff.get(html.unescape(link)).text
    assert "<script>alert" not in page and "<i>First" not in page
    assert [html.unescape(text) for text in re.findall("<mark>(.*?)</mark>", page)].count(MARKUP) == 2
    assert "does not list that pair" in staff.read("/staff/similarity/pair?first=student_00&second=second")

    hand_in_written(book, "second", honest(50))
    assert "being compared again" in staff.read("/staff/similarity")
    eventually(lambda: "No pair stands out" in staff.read("/staff/similarity"))
