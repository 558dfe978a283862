"""LaTeX as MathML that holds no other markup and that a narrow page can break into lines."""

import re
from collections.abc import Iterator
from functools import cache
from html import unescape
from itertools import pairwise, zip_longest
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

_TAGS = re.compile(
    r"m(?:[ion]|row|text|space|frac|sqrt|root|sub|sup|subsup|under|over|underover|t[rd]|table)"
)
_ATTRIBUTES = ("stretchy", "form", "fence", "accent", "width", "linethickness", "mathvariant")
_RELATIONS = set("=<>≤≥≠≈∈∉⇒→:\N{DIVIDES}")
_SUMS = set("+±\N{MINUS SIGN}")
_OPENING, _CLOSING = set("([{⌈⌊⟨"), set(")]}⌉⌋⟩")
_TIGHT = _OPENING | _CLOSING | set("|‖/*⊤")  # noqa: RUF001
_SCRIPTED = ("msub", "msup", "msubsup")
# A root or a bracket around more symbols than this may be wider than a phone.
_LONGEST_WHOLE = 14


@cache
def mathml(latex: str, *, display: bool = False) -> Markup:
    """Browsers do not break a line inside a formula, so each part is a formula of its own."""
    try:
        row = convert_to_element(latex)[0]
    except Exception:  # The converter has a class of error for each way to mistype.
        return Markup("<code>{}</code>").format(latex)
    _clean(row)
    row[:] = _opened(row, display)
    _space(row)
    parts = []
    for children in _lines(row):
        part = Element("math", {"displaystyle": "true"} if display else {})
        part.extend(children)
        parts.append(tostring(part, encoding="unicode", short_empty_elements=False))
    return Markup("<wbr>".join(parts))


def _clean(element: Element) -> None:
    """The converter leaves text unescaped, and lets LaTeX set links and styles."""
    element.tag = element.tag if _TAGS.fullmatch(element.tag) else "mrow"
    element.attrib = {name: element.attrib[name] for name in _ATTRIBUTES if name in element.attrib}
    element.text = text = unescape(element.text or "")
    if text in (":", "±"):
        element.tag = "mo"
    elif element.tag == "mrow" and [unescape(child.text or "") for child in element] == [","]:
        element[0].tag = "mn"  # The comma in 1{,}000.
    elif element.tag == "mo" and len(text) > 1 and text.isalpha():
        element.tag = "mi"
    elif len(text) == 1 and "Γ" <= text <= "Ω":
        element.set("mathvariant", "normal")
    for child in element:
        _clean(child)


def _opened(row: Element, display: bool) -> Iterator[Element]:
    """The children, with long brackets opened up. In a sentence a long root becomes a power, and a
    very long fraction that ends a term gets a slash.
    """
    for child, after in zip_longest(row, row[1:]):
        length = len("".join(child.itertext()))
        is_long = length > _LONGEST_WHOLE
        ends_term = after is None or _core(after).text in {*_RELATIONS, *_SUMS, *_CLOSING, ","}
        if is_long and child.tag == "msqrt" and not display:
            half = Element("msup")
            half.extend([_leaf("mo", ")"), _leaf("mn", "1/2")])
            yield from (_leaf("mo", "("), *_opened(child[0], display), half)
        elif length > 2 * _LONGEST_WHOLE and child.tag == "mfrac" and ends_term and not display:
            above, below = (
                [_leaf("mo", "("), *_opened(x, display), _leaf("mo", ")")] for x in child
            )
            yield from (*above, _leaf("mo", "/"), *below)
        elif is_long and child.tag == "mrow" and child[0].get("fence") == "true":
            for fence in (child[0], child[-1]):
                size = "2.2em" if display and child.find(".//mfrac") is not None else "1em"
                fence.attrib |= {"minsize": size, "maxsize": size}
            yield from _opened(child, display)
        else:
            yield child


def _leaf(tag: str, text: str) -> Element:
    element = Element(tag, stretchy="false")
    element.text = text
    return element


def _space(element: Element) -> None:
    """Space a row as TeX would: thinly around names such as log, and not at all inside bars."""
    children = list(element)
    if element.tag == "mo" and element.text in _TIGHT:
        element.attrib |= {"lspace": "0", "rspace": "0"}
    for child in children:
        _space(child)
    if element.tag != "mrow":
        return
    spaced = children[:1]
    for left, right in pairwise(children):
        starts = _core(right).tag != "mo" and right.find("mo[@fence='true']") is None
        if (_is_name(right) and _ends_operand(left)) or (_is_name(left) and starts):
            spaced.append(Element("mspace", width="0.17em"))
        spaced.append(right)
    element[:] = spaced


def _core(element: Element) -> Element:
    return element[0] if element.tag in _SCRIPTED else element


def _is_name(element: Element) -> bool:
    return _core(element).tag == "mi" and len(_core(element).text or "") > 1


def _lines(row: Element) -> Iterator[list[Element]]:
    """Cut after relations, sums and commas; inside brackets, only where a part grows long."""
    part: list[Element] = []
    depth = 0
    for index, child in enumerate(row):
        length = sum(len(text) for done in part for text in done.itertext())
        is_tall = child.tag in ("mfrac", "msqrt")
        opens = child.tag == "mspace" or (child.text in _OPENING and not depth)
        if length > _LONGEST_WHOLE * (1 if is_tall else 1.7) and (is_tall or opens):
            yield part
            part, length = [], 0
        part.append(child)
        depth += (child.text in _OPENING) - (_core(child).text in _CLOSING)
        if child.tag != "mo":
            continue
        if child.text in _SUMS and not (index and _ends_operand(row[index - 1])):
            child.set("form", "prefix")
        elif child.text in {*_RELATIONS, *_SUMS, ","}:
            child.set("form", "infix")
            if length > (_LONGEST_WHOLE if depth and child.text not in _RELATIONS else 3):
                yield part
                part = []
    if part:
        yield part


def _ends_operand(element: Element) -> bool:
    return _core(element).tag != "mo" or _core(element).text in _CLOSING | set("|‖")
