"""Text and formulas as ASCII LaTeX. Whatever a user wrote stays text, and nothing stops TeX."""

import re
import unicodedata

from tailaudit.base.prose import pieces, to_latex
from tailaudit.report.latex.formulas import SYMBOLS, rewritten

_TEXT = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # After \item or \\ they would be read as options.
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    **{'"': r"\texttt{\symbol{34}}", "`": r"\texttt{\symbol{18}}"},
    **{"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "ł": r"\l{}", "Ł": r"\L{}"},
    **{"\u2013": "--", "\u2014": "---", "\u2018": "`", "\u2019": "'", "“": "``", "”": "''"},
}
_SIGNS = {
    **{"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "±": r"\pm", "\u00d7": r"\times"},
    **{"·": r"\cdot", "\u2212": "-", "→": r"\to", "∞": r"\infty", "∈": r"\in", "√": r"\surd"},
    **{"∑": r"\sum", "∇": r"\nabla", "∂": r"\partial", "‖": r"\|", "⟨": r"\langle"},
    **{"⟩": r"\rangle", "∀": r"\forall", "∃": r"\exists", "\u2113": r"\ell", "°": r"{}^\circ"},
}
_ACCENTS = {
    **{"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u"},
    **{"\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c"},
}
_STYLES = {"<super>": "${{}}^{{{}}}$", "<sub>": "${{}}_{{{}}}$"}
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=')(?=')")


def text(typed: str) -> str:
    """Just these characters. One that the standard fonts lack shows as its code, as in [U+4E2D]."""
    letters = unicodedata.normalize("NFC", " ".join(typed.split()))
    return "{}".join("".join(map(_character, part)) for part in _LIGATURE.split(letters))


def code(typed: str) -> str:
    return rf"\texttt{{{text(typed)}}}"


def prose(marked: str) -> str:
    """Text with `code` and marked mathematics."""
    written = []
    for piece, is_mathematics in pieces(marked):
        if not is_mathematics:
            parts = re.split(r"`([^`]+)`", piece)
            written += [code(p) if i % 2 else _spaced(p) for i, p in enumerate(parts)]
        elif formula := rewritten(to_latex(piece)):
            written.append(rf"\({formula}\)")
        else:
            written.append(code(piece))
    return "".join(written).strip()


def display(formula: str) -> str:
    """A formula's parts side by side, so that a line can break between them."""
    if not (whole := rewritten(formula)):
        return rf"\begin{{quote}}{code(formula)}\end{{quote}}"
    parts = [rewritten(part) for part in re.split(r"\\q?quad\b", formula) if part.strip()]
    fitted = " \\quad\n".join(rf"\fitted{{{part}}}" for part in (parts if all(parts) else [whole]))
    return f"\\begin{{center}}\\lineskip=6pt\\lineskiplimit=6pt\n{fitted}\n\\end{{center}}"


def _spaced(typed: str) -> str:
    return " " * typed[:1].isspace() + text(typed) + " " * (typed[-1:].isspace() and len(typed) > 1)


def _character(character: str) -> str:
    if character in _TEXT:
        return _TEXT[character]
    if " " <= character <= "~":
        return character
    if command := _SIGNS.get(character) or _greek(character):
        return f"${command}$"
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and accents and set(accents) <= _ACCENTS.keys():
        for accent in accents:
            letter = f"\\{_ACCENTS[accent]}{{{letter}}}"
        return letter
    if (simpler := unicodedata.normalize("NFKC", character)) != character:
        style = _STYLES.get(unicodedata.decomposition(character).partition(" ")[0])
        return style.format(rf"\text{{{text(simpler)}}}") if style else text(simpler)
    return f"{{[}}U+{ord(character):04X}{{]}}"


def _greek(character: str) -> str:
    found = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(character, ""))
    name = found[2].lower().replace("lamda", "lambda") if found else ""
    name = name.capitalize() if found and found[1] == "CAPITAL" else name
    return f"\\{name}" if f"\\{name}" in SYMBOLS else ""
