"""Any text as LaTeX that prints it."""

import unicodedata

# Greek letters that TeX has a command for; it spells lambda otherwise than Unicode does.
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
}
_REPLACEMENTS = {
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
# These are missing from LaTeX's default font encoding.
_ONLY_IN_T1 = set('"ÐðÞþ«»ĄąĐđĘęĮįŊŋŲų')


def escape(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


def _character(character: str) -> str:
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    if character.isspace():
        return " "
    if character in _ONLY_IN_T1:
        return rf"{{\fontencoding{{T1}}\selectfont {character}}}"
    if "!" <= character <= "~" or ("¡" <= character <= "ž" and character not in _UNSET):
        return character
    return f"{{[}}U+{ord(character):04X}{{]}}"
