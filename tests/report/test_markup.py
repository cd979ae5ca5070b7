from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.report.markup import LONGEST_MARKUP, MOST_TAGS, TAGS, clean_html, markdown, with_code

FRAGMENTS = [
    *[
        "<script>",
        "</script>",
        "<style>",
        "<svg onload=f()>",
        "<iframe src=x>",
        "<form>",
        "<math>",
        "<mtext>",
    ],
    *[
        "<table>",
        "</div>",
        "<img src=x onerror=f()>",
        '<a href="javascript:f()">',
        '<p style="top:0" id=main>',
    ],
    *["[a](javascript:f())", "![a](https://example.org/a.png)", "[a](/staff)", "<!--", "-->", '"', "\n\n"],
    *["$", "$$", r"\text{", r"\href{javascript:f()}{", r"\style{top:0}{", "}", "`", "x"],
]


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(str(html))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_no_markup_can_run_fetch_or_restyle(text):
    for render in (markdown, clean_html, with_code):
        page = Elements(render(text))
        assert page.tags <= TAGS
        for name, value in page.attributes:
            assert not name.startswith("on") and name not in ("style", "id", "class", "src")
            assert name != "href" or value.startswith("https://")


@pytest.mark.parametrize(
    "text", [r"$\frac{a}{b}$", "$$\n\\frac{a}{b}\n$$", "\\begin{equation}\n\\frac{a}{b}\n\\end{equation}"]
)
def test_maths_becomes_mathml(text):
    assert {"math", "mfrac"} <= Elements(markdown(text)).tags


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("The <best model> won.", "The <best model> won."),
        ("so a<b and c>d here", "so a<b and c>d here"),
        ("It costs $5 or $10.", "It costs $5 or $10."),
        ("<!-- never closed\n\nMy answer", "My answer"),
        (r"$\text{a<b} \le \alpha$", "a<b≤α"),
        (r"$\left( x$", r"\left( x"),
        (r"$\newcommand{\a}{\a\a}\a$", r"\newcommand"),
    ],
)
def test_no_word_of_an_answer_is_lost(text, kept):
    assert kept in Elements(markdown(text)).text


def test_ordinary_html_keeps_its_shape():
    assert "R<sup>2</sup>" in markdown("R<sup>2</sup> <!-- hidden -->")
    table = clean_html(
        '<style scoped>td {top: 0}</style><table class="dataframe"><tr><td>1</td></tr></table>'
    )
    assert table == "<table><tbody><tr><td>1</td></tr></tbody></table>"


def test_a_message_shows_names_in_backticks_as_code():
    assert with_code("`a<b` is *wrong`") == "<code>a&lt;b</code> is *wrong`"


def test_markup_past_the_limits_is_shown_as_text():
    assert Elements(markdown("*a* " * LONGEST_MARKUP)).tags == {"pre"}
    assert Elements(clean_html("<div>" * (MOST_TAGS + 1))).tags == {"pre"}
