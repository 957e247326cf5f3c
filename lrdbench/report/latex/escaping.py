"""Any text as LaTeX that prints it."""

import re
import unicodedata

from lrdbench.manifest.mathematics import FORMULA, GREEK, checked

# These are missing from LaTeX's default font encoding.
_ONLY_IN_T1 = '"ÐðÞþ«»ĄąĐđĘęĮįŊŋŲų'
_REPLACEMENTS = {
    **{key: rf"{{\fontencoding{{T1}}\selectfont {key}}}" for key in _ONLY_IN_T1},
    **{character: "\\" + character for character in "#$%&_{}"},
    # Braces keep [ or * from being read as an option of \\.
    **{character: "{" + character + "}" for character in "[]*"},
    **{letter: f"$\\{name}$" for letter, name in GREEK.items()},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "\N{MINUS SIGN}": "$-$",
    "\N{EN DASH}": r"\textendash{}",
    "\N{EM DASH}": r"\textemdash{}",
    "\N{DAGGER}": r"\dag{}",
    "\N{HORIZONTAL ELLIPSIS}": r"\ldots{}",
}
# The letters of Latin-1 and Latin Extended-A that pdflatex does not know.
_UNSET = set("ĦħĸĿŀŉŦŧſ")


def printable(text: str) -> str:
    """With ``[U+6F22]`` for each character that pdflatex cannot set. Formulas stay as they are."""
    pieces = FORMULA.split(unicodedata.normalize("NFC", text))
    return "".join(
        f"\ufdd0{piece}\ufdd1" if at % 2 else "".join(map(_printable, piece))
        for at, piece in enumerate(pieces)
    )


def escape(text: str) -> str:
    pieces = FORMULA.split(printable(text))
    pieces[1::2] = [f"${checked(tex).tex}$" for tex in pieces[1::2]]
    for at in range(0, len(pieces), 2):
        escaped = "".join(_REPLACEMENTS.get(character, character) for character in pieces[at])
        pieces[at] = re.sub(r"([-,])(?=\1)", r"\1{}", escaped)  # or -- would be a dash
    return "".join(pieces)


def _printable(character: str) -> str:
    if character.isspace():
        return " "
    latin = "!" <= character <= "~" or ("¡" <= character <= "ž" and character not in _UNSET)
    return character if latin or character in _REPLACEMENTS else f"[U+{ord(character):04X}]"
