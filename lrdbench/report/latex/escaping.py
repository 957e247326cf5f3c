"""Any text as LaTeX that prints it."""

import unicodedata

# Greek letters that TeX has a command for; it spells lambda otherwise than Unicode does.
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
}
# These are missing from LaTeX's default font encoding.
_ONLY_IN_T1 = '"ÐðÞþ«»ĄąĐđĘęĮįŊŋŲų'
_REPLACEMENTS = {
    **{key: rf"{{\fontencoding{{T1}}\selectfont {key}}}" for key in _ONLY_IN_T1},
    **{character: "\\" + character for character in "#$%&_{}"},
    # Braces stop ligatures such as -- and ?`, and keep [ or * from being read as an option of \\.
    **{character: "{" + character + "}" for character in "[]*"},
    **{character: character + "{}" for character in "-,"},
    **{key: f"$\\{name.title() if key.isupper() else name}$" for key, name in _GREEK.items()},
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
    """With ``[U+6F22]`` for each character that pdflatex cannot set."""
    return "".join(map(_printable, unicodedata.normalize("NFC", text)))


def escape(text: str) -> str:
    return "".join(_REPLACEMENTS.get(character, character) for character in printable(text))


def _printable(character: str) -> str:
    if character.isspace():
        return " "
    latin = "!" <= character <= "~" or ("¡" <= character <= "ž" and character not in _UNSET)
    return character if latin or character in _REPLACEMENTS else f"[U+{ord(character):04X}]"
