import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.analysis.similarity.pairs import Comparison
from autograder.analysis.similarity.tokens import Passage, tokens_of
from tests.support.written_class import FORCED_ANSWER, disguised, handout, honest, notebook

OWN_WORDS = (
    "My landlord once priced a flat by counting its windows, and frankly this ridge model is hardly wiser. "
    "It treats every garden alike, whether that is a meadow or a strip of gravel beside the bins, so the "
    "12.5 thousand it misses by mostly comes from three farmhouses at the edge of the map. I would warn "
    "a buyer about those."
)


def passages(cells):
    return [Passage(str(place), cell.source, cell.kind == "code") for place, cell in enumerate(cells)]


def compared(notebooks, released=handout()):  # noqa: B008
    return Comparison([passages(cells) for cells in notebooks], passages(released))


def listed(notebooks, **options):
    return [(match.first, match.second) for match in compared(notebooks, **options).matches()]


def answering(cells, text):
    return [*cells[:-1], cells[-1].model_copy(update={"source": text})]


def values(code):
    return [token.value for token in tokens_of([Passage("", code, is_code=True)]).code]


@pytest.fixture(scope="module")
def twenty():
    return [honest(seed) for seed in range(20)]


@pytest.mark.parametrize("size", [0, 1, 2, 3, 6, 40])
@pytest.mark.parametrize("looks", [0, 2])
def test_an_honest_class_raises_nothing(size, looks):
    assert listed([honest(seed, looks) for seed in range(size)]) == []


@pytest.mark.parametrize("size", [2, 3, 12])
def test_a_class_that_all_write_the_same_raises_nothing_even_with_no_handout(size):
    assert listed([honest(0)] * size, released=[]) == []


def test_a_copy_with_other_names_quotes_and_order_is_found(twenty):
    (match,) = compared([*twenty, disguised(twenty[3])]).matches()
    assert (match.first, match.second) == (3, 20)
    assert match.code.share > 0.95 and match.prose.tokens < 30


def test_a_whole_copy_ranks_above_a_part(twenty):
    first, second, third = (honest(seed, looks=5) for seed in (97, 98, 99))
    half = [*first[:10], *third[10:]]
    assert listed([first, half, second, second, *twenty]) == [(2, 3), (0, 1)]


def test_three_who_share_one_piece_of_work_are_all_listed(twenty):
    assert sorted(listed([*twenty, disguised(twenty[0]), twenty[0]])) == [(0, 20), (0, 21), (20, 21)]


def test_a_copied_answer_is_found_with_other_numbers_and_in_a_comment(twenty):
    in_comment = answering(twenty[1], "# " + OWN_WORDS.replace("12.5", "9,8").upper())
    in_comment[-1].kind = "code"
    (match,) = compared([answering(twenty[0], OWN_WORDS), in_comment, *twenty[2:]]).matches()
    assert (match.first, match.second, match.prose.tokens) == (0, 1, len(OWN_WORDS.split()))


def test_a_short_answer_raises_nothing_even_if_only_two_give_it(twenty):
    short = OWN_WORDS.partition(". ")[0]
    assert listed([answering(twenty[0], short), answering(twenty[1], short), *twenty[2:]]) == []


def test_a_few_lines_pasted_into_every_task_count_once(twenty):
    lines = (
        "axis.tick_params(length=7, colors='teal')\naxis.spines['top'].set_visible(False)\naxis.margins(0.3)"
    )
    styled = [notebook([lines] * 8, FORCED_ANSWER)] * 2
    assert listed([*twenty, *styled]) == []


def test_a_part_of_the_handout_that_only_two_kept_raises_nothing(twenty):
    optional = [cell for cell in honest(99, looks=4) if cell.kind == "code"]
    kept = [[*twenty[0], *optional], [*twenty[1], *disguised(optional)], *twenty[2:]]
    assert listed(kept) == [(0, 1)]
    assert listed(kept, released=[*handout(), *optional]) == []


@pytest.mark.parametrize("released", [handout(), []], ids=["handout", "no handout"])
def test_reordered_cells_stand_side_by_side_with_only_the_copied_text_marked(twenty, released):
    rows = compared([*twenty, disguised(twenty[3])], released).side_by_side(3, 20)
    texts = [["".join(text for e in side for _, text in e.pieces) for side in row] for row in rows]
    code = [(first, second) for first, second in texts if first.startswith("# Task")]
    assert len(code) >= 5 and all(first[:8] == second[:8] for first, second in code)
    assert {first for first, _ in code} <= {cell.source for cell in twenty[3]}
    shared = [
        text for row in rows for e in row.first + row.second for mark, text in e.pieces if mark == "shared"
    ]
    assert shared and not any("is done" in text for text in shared)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("self.rate = f(a, 'x')", 'self.alpha = g(\n    b,\n    "x",\n)  # the rate'),
        ("print(f'{loss:.2f} now')", "import os\nprint(f'{error} now');"),
    ],
)
def test_renaming_and_formatting_change_no_token(one, other):
    assert values(one) == values(other)


def test_the_names_of_libraries_and_methods_are_kept():
    imports = "from sklearn.linear_model import (\n    Lasso,\n    Ridge,\n)\n"
    found = [values(imports + code) for code in ("Ridge().fit(a)", "Lasso().fit(a)", "Ridge().score(a)")]
    assert len(set(map(tuple, found))) == 3


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.text("ab1 .\n\r#'\"\\({%é字<", max_size=80), st.booleans())
def test_the_marked_pieces_of_any_text_join_to_that_text(ending, is_code):
    dice = random.Random(0)
    text = " ".join(f"x.{dice.choice('abcdefgh')}{dice.randrange(9)}" for _ in range(20)) + ending
    passage = Passage("", text, is_code)
    (row,) = Comparison([[passage], [passage], []], []).side_by_side(0, 1)
    assert ["".join(piece for _, piece in side[0].pieces) for side in row] == [text, text]
