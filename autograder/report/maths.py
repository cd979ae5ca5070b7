"""LaTeX to MathML, which browsers draw with no script."""

import html
import re
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

LONGEST_FORMULA = 2000
# A few nested definitions expand to gigabytes.
DEFINITION = re.compile(r"\\(?:def|(?:re)?new(?:command|environment)|Declare)")


def mathml(latex: str, display: bool) -> str:
    """The formula as MathML, or as the text that was typed when it cannot be converted."""
    as_typed = f"<code>{html.escape(latex)}</code>"
    if len(latex) > LONGEST_FORMULA or DEFINITION.search(latex):
        return as_typed
    try:
        formula = convert_to_element(latex, display="block" if display else "inline")
        # The converter leaves entities in its text, and its own serialiser would let tags through with them.
        for element in formula.iter():
            element.text = element.text and html.unescape(element.text)
        return tostring(formula, encoding="unicode")
    except Exception:  # The converter's errors share no base class.
        return as_typed
