import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.config import ANSWER_PLACEHOLDER, Task
from autograder.judge.answer_notes import count_sentences
from autograder.judge.answers import find_answer
from autograder.model.cells import Cell, Output
from autograder.model.notebook import read_notebook
from autograder.report.markup import markdown

HEADING = "## Task 2: Explain"
PROMPT = "Say which model you would use,\nand why an error of 35 is too large."
STARTER = "# Task 2\n# Compare the two models here.\nscore = ...  # TODO\n...  # TODO"
HANDOUT = ["## Task 1: Fit", f"{HEADING}\n\n{PROMPT}", "# Compare the two models here.\nscore = compare()"]
TEXT = "I would use the tree, because its error on the held-out rows is the lowest."


def task(**written):
    return Task(
        id="2", title="Explain", points=5, written={"rubric": [{"text": "x", "points": 5}], **written}
    )


def md(source, task="2", **more):
    return Cell(kind="markdown", source=source, task=task, **more)


def code(source, task="2", **more):
    return Cell(kind="code", source=source, task=task, **more)


def printed(text):
    return [Output(kind="text", data=text)]


ASKED = md(HANDOUT[1])
BLANK = md(ANSWER_PLACEHOLDER, answer=True)


@pytest.mark.parametrize(
    "cells",
    [
        [ASKED, md(TEXT, answer=True)],
        [ASKED, md(TEXT)],
        [ASKED, BLANK, md(TEXT)],
        [ASKED, md(f"{ANSWER_PLACEHOLDER}\n\n{TEXT}", answer=True)],
        [ASKED, md(f"{ANSWER_PLACEHOLDER} {TEXT}")],
        [md(f"{HANDOUT[1]}\n{TEXT}"), BLANK],
        [md(f"{HANDOUT[1]} {TEXT}"), BLANK],
        [md(f"## Task 2\n{TEXT}")],
        [ASKED, BLANK, code(f"# {TEXT}")],
        [ASKED, BLANK, code(f'answer = """\n{TEXT}\n"""')],
        [ASKED, BLANK, code(f"print('{TEXT}')")],
        [ASKED, BLANK, code(TEXT)],
        [ASKED, BLANK, code(f"%%markdown\n{TEXT}")],
        [ASKED, BLANK, code(f"{STARTER}\n# {TEXT}")],
        [md("## Task 1: Fit", "1"), md(TEXT, "1"), code("x = 1", "3")],
        [ASKED, BLANK, code("x = 1", "3"), md(TEXT, "3")],
    ],
)
def test_finds_the_text_wherever_it_was_typed(cells):
    assert find_answer(task(), cells, HANDOUT, []).text == TEXT


@pytest.mark.parametrize("text", ["model", "42", "![plot](attachment:a.png)", "树更好", "**Answer:** no"])
def test_the_least_text_goes_to_a_person(text):
    assert find_answer(task(), [ASKED, md(text)], HANDOUT, []).text == text


@pytest.mark.parametrize(
    "cells",
    [
        [],
        [ASKED],
        [ASKED, BLANK],
        [ASKED, md(ANSWER_PLACEHOLDER)],
        [ASKED, md("*Type your answer here, replacing this text.*\r\n"), md(" \n"), code("")],
        [ASKED, md("**Answer:**\n\n---", answer=True)],
        [md("## Task 2"), BLANK],
        [md(f"{HEADING}\n\n{PROMPT.replace(chr(10), ' ')}"), BLANK],
        [md(HANDOUT[1].replace("\n", "\r\n")), BLANK],
        [ASKED, BLANK, code(STARTER), code('grader.check("2")')],
        [ASKED, code(f"# {ANSWER_PLACEHOLDER}")],
        [md(TEXT, "1"), code("x = 1", "1"), ASKED, BLANK],
        [ASKED, BLANK, md(TEXT, "3", answer=True)],
    ],
)
def test_an_untouched_task_has_no_answer(cells):
    assert find_answer(task(), cells, HANDOUT, []) is None


def test_another_written_task_keeps_its_answer_unless_it_names_this_one():
    assert find_answer(task(), [ASKED, BLANK, md(TEXT, "3")], HANDOUT, [], written=["2", "3"]) is None
    both = md(f"Q2: the tree.\n\nQ3: {TEXT}", "3")
    assert "the tree." in find_answer(task(), [ASKED, BLANK, both], HANDOUT, [], written=["2", "3"]).text


def test_without_a_handout_the_cells_above_the_answer_are_the_prompt():
    assert find_answer(task(), [ASKED, BLANK], [], []) is None
    assert find_answer(task(), [ASKED, md(TEXT, answer=True)], [], []).text == TEXT


def test_code_or_saved_outputs_are_an_attempt_where_a_person_reads_them():
    def attempted(cell, **written):
        return find_answer(task(**written), [ASKED, cell, BLANK], HANDOUT, []) is not None

    assert attempted(code("score = other(x)"), saved_output=True)
    assert not attempted(code("score = other(x)"))
    assert attempted(code(STARTER, saved_outputs=printed("RMSE 2.8")), saved_output=True)
    skipped = code(STARTER, saved_outputs=printed("Skipped."), outputs=printed("Skipped.\n"))
    assert not attempted(skipped, saved_output=True)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("It scored 0.9 vs. 1.2, e.g. on fold 2. That is good! Is it? Yes", 4),
        ("# Title\n\nOne line\nwrapped here.\n\n- first point\n- second point", 3),
        ("It fits.\n\n| model | rmse |\n|--|--|\n\n```\nx.fit(). done\n```", 1),
        ('He said "no." Then **left.** Done...', 3),
    ],
)
def test_counts_sentences(text, count):
    assert count_sentences(text) == count


def test_notes_the_length_against_the_range():
    notes = find_answer(task(sentences=(5, 8)), [md("It fits. It is small.")], HANDOUT, []).notes
    assert notes == ["2 sentences, fewer than the 5 to 8 asked for."]


def notes_on(text):
    cells = [code("SVR(gamma=0.3)", "1", outputs=printed("mae 0.634\nrows 1128")), ASKED, md(text)]
    return find_answer(task(), cells, HANDOUT, [-0.90812, 0.8268, 518.2, 0.00123, float("nan")]).notes


@pytest.mark.parametrize(
    "text",
    [
        "RMSE 0.908, or 0.91, or .9, or −0.908, or 0,908.",
        "R2 and R^2 are 82.7%, 83 percent or $82.68\\%$; cut short, 0.826.",
        "MAE=0.63 on 1,128 rows, about 520 MPa, in log10 units.",
        "It is 1.2e-3, or 1.23 × 10^-3.",
        "Delaney (2004), Python 3.11, scikit-learn 1.9.1, numpy==2.4, v1.9, seed 123, Task 25, a 95% CI.",
        "With 3 folds, depths 2,4,8, gamma 0.3 and the prompt's 35. See https://example.org/10.1021/77.",
    ],
)
def test_true_or_harmless_numbers_get_no_note(text):
    assert notes_on(text) == []


@pytest.mark.parametrize("number", ["0.909", "0.92", "0,85", "91.5%", "640", "0.9080", "1.4e-3"])
def test_a_number_that_is_no_result_gets_one_note(number):
    [note] = notes_on(f"The error is {number}, yes, {number}.")
    assert f"quotes {number}, which" in note


@given(st.floats(-1e6, 1e6), st.integers(0, 5))
def test_a_result_matches_at_any_precision(value, digits):
    assert find_answer(task(), [md(f"It is {value:.{digits}f}.")], HANDOUT, [value]).notes == []


@given(st.text(st.sampled_from("0123456789.,e-%#'\"\\ \n\r\0a(²٣")), st.sampled_from([md, code]))
def test_text_among_any_noise_is_found(noise, cell):
    assert TEXT in find_answer(task(), [ASKED, cell(f"{noise}\n# {TEXT}")], HANDOUT, []).text


PIXELS = base64.b64encode(bytes(range(256)) * 1000).decode()
ADDRESS = f"data:image/png;base64,{PIXELS}"


def pasted(source, data=PIXELS):
    attachments = {"my plot (1).png": {"image/png": data}}
    cell = {"cell_type": "markdown", "source": source, "attachments": attachments}
    return read_notebook(json.dumps({"cells": [cell]}).encode()).cells[0].source


@pytest.mark.parametrize(
    "image",
    [
        "![my plot (1).png](attachment:my%20plot%20(1).png)",
        "![my plot (1).png](<attachment:my plot (1).png>)",
        '<img src="attachment:my plot (1).png" width="400">',
        f"![image.png]({ADDRESS})",
        f"![Screenshot 2. Final][1]\n\n[1]: {ADDRESS}",
    ],
    ids=["jupyter", "in brackets", "html", "colab", "reference"],
)
@pytest.mark.parametrize(("words", "count"), [("", "0 sentences"), (f"{TEXT}\n\n", "1 sentence")])
def test_a_pasted_image_is_an_answer_but_no_sentence(image, words, count):
    cells = [ASKED, md(pasted(words + image), answer=True)]
    answer = find_answer(task(sentences=(2, 4)), cells, HANDOUT, [])
    assert answer.notes == [
        f"{count}, fewer than the 2 to 4 asked for.",
        "The answer holds an image, whose words are not counted.",
    ]
    assert f'<img src="{ADDRESS}"' in markdown(answer.text)


def test_the_handouts_own_image_is_no_answer():
    image = "![a](attachment:my%20plot%20(1).png)"
    handout = [*HANDOUT, image, given := pasted(image)]
    assert find_answer(task(), [ASKED, md(given), BLANK], handout, []) is None
    assert find_answer(task(), [ASKED, md(given), md(pasted(image, PIXELS[4:]))], handout, [])


def test_an_image_that_stayed_on_the_students_disk_is_named():
    answer = find_answer(task(), [ASKED, md("![plot](C:/plots/a.png)", answer=True)], HANDOUT, [])
    assert "cannot be shown" in answer.notes[-1]


def test_one_image_cannot_be_multiplied_without_end():
    assert len(pasted("![a](attachment:my%20plot%20(1).png)" * 1000)) < 20e6
    assert len(markdown("![a][1]" * 1000 + f"\n\n[1]: {ADDRESS}")) < 2 * len(ADDRESS)
