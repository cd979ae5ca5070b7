"""Students' Markdown and HTML, reduced to markup that cannot run, fetch or restyle anything."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.model import pasted_images
from autograder.report.maths import mathml

LONGEST_MARKUP = 100_000
"""Markup past either limit is shown as text, since parsing it could take minutes."""
MOST_TAGS = 10_000

_TEXT_TAGS = """a b blockquote br caption code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img kbd li
    mark ol p pre s small span strong sub summary sup table tbody td tfoot th thead tr u ul"""
_MATHS_TAGS = """math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub
    msubsup msup mtable mtd mtext mtr munder munderover"""
TAGS = {*_TEXT_TAGS.split(), *_MATHS_TAGS.split()}
ATTRIBUTES = {
    "a": {"href"},
    "img": {"src", "alt"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
    "math": {"display"},
    "mfrac": {"linethickness"},
    "mi": {"mathvariant"},
    "mo": {"stretchy", "fence", "form", "accent", "movablelimits"},
    "mspace": {"width"},
    "mstyle": {"displaystyle"},
}
ADDRESSES = {"href": ("https://", "http://"), "src": ("data:image/",)}
# Anything but a comment, or a known tag whose attributes all have values.
NOT_A_TAG = re.compile(rf"<(?!!--.*?-->|/?(?:{'|'.join(sorted(TAGS))})(?:\s*/?>|\s+[\w-]+\s*=))", re.I | re.S)


def _safe_attribute(_tag: str, name: str, value: str) -> str | None:
    return value if name not in ADDRESSES or value.lower().startswith(ADDRESSES[name]) else None


_cleaner = nh3.Cleaner(
    tags=TAGS, attributes=ATTRIBUTES, attribute_filter=_safe_attribute, url_schemes={"http", "https", "data"}
)


def _raw_html(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    """Keep `<model>` or `a<b and c>d` as words. The cleaner would drop them from an answer."""
    return NOT_A_TAG.sub("&lt;", tokens[index].content)


_markdown = (
    MarkdownIt("commonmark")
    .enable(["table", "strikethrough"])
    .use(
        dollarmath_plugin,
        allow_labels=False,
        allow_digits=False,
        double_inline=True,
        renderer=lambda latex, options: mathml(latex, options["display_mode"]),
    )
    .use(amsmath_plugin, renderer=lambda latex: mathml(latex, display=True))
)
_markdown.add_render_rule("html_inline", _raw_html)
_markdown.add_render_rule("html_block", _raw_html)


def as_text(text: str) -> Markup:
    return Markup("<pre>{}</pre>").format(text)


def with_code(message: str) -> Markup:
    """Plain text in which only `backticks` mean something."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(message))))


def clean_html(html: str) -> Markup:
    return as_text(html) if html.count("<") > MOST_TAGS else Markup(_cleaner.clean(html))


@lru_cache(maxsize=256)  # Every submission repeats the handout's text.
def _rendered(text: str) -> Markup:
    return Markup(_cleaner.clean(_markdown.render(text)))


def markdown(text: str) -> Markup:
    """Pasted images are set aside meanwhile, so that their size counts against no limit."""
    images: dict[str, str] = {}

    def set_aside(data: re.Match[str]) -> str:
        images[key := hashlib.sha256(data[0].encode()).hexdigest()] = data[0]
        return key

    short = pasted_images.DATA.sub(set_aside, text)
    if len(short) > LONGEST_MARKUP or short.count("<") > MOST_TAGS:
        return as_text(pasted_images.without_images(text))
    # A reference can repeat an image any number of times, so each is put back only as often as it was given.
    left = Counter(pasted_images.DATA.findall(short))

    def put_back(key: re.Match[str]) -> str:
        left[key[0]] -= 1
        return images[key[0]] if left[key[0]] >= 0 else ""

    return Markup(pasted_images.DATA.sub(put_back, str(_rendered(short))))
