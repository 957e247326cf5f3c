"""Any text as LaTeX that prints it."""

import unicodedata

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
).split()
_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega".split()
_REPLACEMENTS = {
    **{character: "\\" + character for character in "#$%&_{}"},
    # Braces stop ligatures such as -- and ?`, and keep [ or * from being read as an option of \\.
    **{character: "{" + character + "}" for character in "[]*"},
    **{character: character + "{}" for character in "-,"},
    **{chr(0x3B1 + at): f"$\\{name}$" for at, name in enumerate(_GREEK)},
    **{
        chr(0x391 + _GREEK.index(n.lower().replace("phi", "varphi"))): f"$\\{n}$" for n in _CAPITALS
    },
    "\N{GREEK SMALL LETTER OMICRON}": "$o$",
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    '"': r"{\fontencoding{T1}\selectfont\textquotedbl}",
    "\N{MINUS SIGN}": "$-$",
    "\N{EN DASH}": r"\textendash{}",
    "\N{EM DASH}": r"\textemdash{}",
    "\N{DAGGER}": r"\dag{}",
    "\N{HORIZONTAL ELLIPSIS}": r"\ldots{}",
}
# The letters of Latin-1 and Latin Extended-A that pdflatex does not know.
_UNSET = set("ĦħĸĿŀŉŦŧſ")


def escape(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


def _character(character: str) -> str:
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    if character.isspace():
        return " "
    if "!" <= character <= "~":
        return character
    if "¡" <= character <= "ž" and character not in _UNSET:
        # Some of these letters are missing from LaTeX's default font encoding.
        return (
            rf"{{\fontencoding{{T1}}\selectfont {character}}}"
            if character in "ÐðÞþ«»ĄąĐđĘęĮįŊŋŲųǪǫ"
            else character
        )
    return f"{{[}}U+{ord(character):04X}{{]}}"
