"""A run's cells and outputs, ready for a page."""

from base64 import b64encode
from collections.abc import Iterable

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from autograder.model.cells import Cell, Output
from autograder.report.markup import as_text, clean_html, markdown

LONGEST_HIGHLIGHTED = 20_000
IMAGES = ("png", "svg")

_SVG_TAG = '<svg xmlns="http://www.w3.org/2000/svg"'
"""Jupyter shows an SVG without its namespace, but <img> does not."""
_lexer = PythonLexer(stripnl=False)  # Line numbers count a file's opening blank lines.
_formatter = HtmlFormatter(nowrap=True, classprefix="py-")


def highlighted(source: str) -> Markup:
    if len(source) > LONGEST_HIGHLIGHTED:
        return escape(source)
    return Markup(highlight(source, _lexer, _formatter))


def output_html(output: Output, cell: int | None) -> Markup:
    if output.kind in IMAGES:
        svg = output.data if "xmlns=" in output.data else output.data.replace("<svg", _SVG_TAG, 1)
        # Inside <img>, an SVG can neither run script nor fetch anything.
        address = (
            f"data:image/png;base64,{output.data}"
            if output.kind == "png"
            else f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
        )
        return Markup('<img class="plot" src="{}" alt="Figure from cell {}">').format(address, cell)
    if output.kind == "text":
        return as_text(output.data)
    content = clean_html(output.data) if output.kind == "html" else markdown(output.data)
    return Markup('<div class="prose">{}</div>').format(content)


def figures(cells: Iterable[Cell]) -> list[tuple[Cell, Output]]:
    """The images that the run drew, each once in its task. Saved outputs are not among them."""
    drawn = [(cell, output) for cell in cells for output in cell.outputs if output.kind in IMAGES]
    return list({(cell.task, output.data): (cell, output) for cell, output in drawn}.values())
