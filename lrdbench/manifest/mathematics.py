"""Mathematics in labels and captions: a small part of TeX, which every format can set.

A checked formula stands in a text between two noncharacters, so a dollar sign in data stays one.
"""

import html
import re
import unicodedata
from collections import deque
from functools import cache
from typing import NamedTuple

from lrdbench.core.errors import InputError, unknown

FORMULA = re.compile("\ufdd0([^\ufdd0\ufdd1]*)\ufdd1")
# The Greek letters that TeX has a command for; it spells lambda otherwise than Unicode does.
GREEK = {
    letter: name.title() if letter.isupper() else name
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
    for name in [unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")]
}
_NAMES = {name: letter for letter, name in GREEK.items()}
_NAMES |= {"phi": "ϕ", "varphi": "φ", "epsilon": "ϵ", "varepsilon": "ε", "ell": "ℓ", "infty": "∞"}  # noqa: RUF001
_NAMES |= {name: name for name in ("log", "ln", "exp", "min", "max")}
_SIGNS = dict(
    zip(
        "times cdot pm leq geq neq approx sim in to ldots lfloor rfloor , % { }".split(),  # noqa: SIM905
        "×⋅±≤≥≠≈∼∈→…⌊⌋\N{THIN SPACE}%{}",  # noqa: RUF001
        strict=True,
    )
)
_ACCENTS = {"hat": "^", "widehat": "^", "bar": "¯", "tilde": "~", "widetilde": "~"}
_SYNONYMS = {"le": "leq", "ge": "geq", "ne": "neq", "dots": "ldots", "text": "mathrm"}
COMMANDS = (*_NAMES, *_SIGNS, *_ACCENTS, *_SYNONYMS, "mathrm", "sqrt", "frac")
_LONGEST = 200


class Formula(NamedTuple):
    # With every argument in braces, as both LaTeX and matplotlib accept it.
    tex: str
    mathml: str

    @property
    def plain(self) -> str:
        return html.unescape(re.sub("<[^>]*>", "", self.mathml))


def with_formulas(text: str) -> str:
    """Check and mark each ``$...$``. A backslash makes a dollar sign text."""
    parts = re.split(r"(?<!\\)\$", text)
    if len(parts) % 2 == 0:
        raise InputError(r"a $ is not closed; write \$ for a dollar sign")
    parts[::2] = [part.replace(r"\$", "$") for part in parts[::2]]
    parts[1::2] = [f"\ufdd0{parse(part).tex}\ufdd1" for part in parts[1::2]]
    return "".join(parts)


@cache
def parse(tex: str) -> Formula:
    if not 0 < len(tex.strip()) <= _LONGEST:
        raise InputError(f"a formula has 1 to {_LONGEST} characters")
    tokens = deque(re.findall(r"\\[A-Za-z]+|\\.|\S", tex, re.DOTALL))
    found = _row(tokens)
    if tokens:
        raise InputError(f"${tex}$ has a }} too many")
    return found


def checked(tex: str) -> Formula:
    """What stands between the marks of `FORMULA`, which data could hold too."""
    try:
        return parse(tex)
    except InputError:
        return parse("?")


def plain_text(text: str) -> str:
    return FORMULA.sub(lambda match: checked(match[1]).plain, text)


def _row(tokens: deque[str]) -> Formula:
    parts: list[Formula] = []
    while tokens and tokens[0] != "}":
        is_bare = not parts and tokens[0] in "_^"  # as in LR$_8$
        (tex, mathml), scripts = ("", "<mrow></mrow>") if is_bare else _atom(tokens), {}
        while tokens and tokens[0] in "_^" and (sign := tokens[0]) not in scripts:
            tokens.popleft()
            scripts[sign] = _atom(tokens)
        for sign, script in scripts.items():
            tag = "msub" if sign == "_" else "msup"
            tex, mathml = tex + sign + _braced(script), f"<{tag}>{mathml}{script.mathml}</{tag}>"
        parts.append(Formula(tex, mathml))
    # A space ends a command's name, where a letter follows it.
    tex = re.sub(r"(\\[A-Za-z]+) (?=[A-Za-z])| ", _spaced, " ".join(part.tex for part in parts))
    return Formula(tex, f"<mrow>{''.join(part.mathml for part in parts)}</mrow>")


def _spaced(match: re.Match[str]) -> str:
    return match[0] if match[1] else ""


def _braced(argument: Formula) -> str:
    return argument.tex if argument.tex.startswith("{") else f"{{{argument.tex}}}"


def _atom(tokens: deque[str]) -> Formula:
    token = tokens.popleft() if tokens else "the end"
    if token == "{":
        inner = _row(tokens)
        if not (tokens and inner.tex):
            raise InputError("a { in a formula is empty or not closed")
        tokens.popleft()
        return Formula(f"{{{inner.tex}}}", inner.mathml)
    if token.startswith("\\"):
        return _command(_SYNONYMS.get(token[1:], token[1:]), tokens)
    if not re.fullmatch(r"[A-Za-z0-9.,;:!?+\-*/=<>()\[\]|]", token):
        raise InputError(f"a formula cannot have {token} there")
    tag = "mi" if token.isalpha() else "mo" if token in "+-=<>,;:" else "mn"
    shown = html.escape(token).replace("-", "\N{MINUS SIGN}")
    return Formula(token, f"<{tag}>{shown}</{tag}>")


def _command(name: str, tokens: deque[str]) -> Formula:
    if name in _NAMES or name in _SIGNS:
        mathml = f"<mi>{_NAMES[name]}</mi>" if name in _NAMES else f"<mo>{_SIGNS[name]}</mo>"
        return Formula(f"\\{name}", mathml)
    if name not in COMMANDS:
        raise InputError(unknown("command of mathematics", name, COMMANDS))
    arguments = [_atom(tokens) for _ in range(2 if name == "frac" else 1)]
    inner = "".join(argument.mathml for argument in arguments)
    if name in _ACCENTS:
        mathml = f"<mover accent=true>{inner}<mo>{_ACCENTS[name]}</mo></mover>"
    elif name == "mathrm":
        mathml = inner.replace("<mi>", "<mi mathvariant=normal>")
    else:
        mathml = f"<m{name}>{inner}</m{name}>"
    return Formula(f"\\{name}{''.join(map(_braced, arguments))}", mathml)
