"""What the lines above a text table hold: its names, its sampling rate, its code for missing."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from lrdbench.core.arrays import Lengths
from lrdbench.core.errors import InputError
from lrdbench.readers.formats.lines import Lines, split
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.sniffing.delimiter import spread
from lrdbench.readers.sniffing.shape import Shape
from lrdbench.readers.spelling import DATA, TIME_NAME, Looks, looks, nearly_a_number, plain_name

_RULE = re.compile(r"[-=:_+*#%|,; \t]*")
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%°].?|\w{1,4}/\w{1,4}|[dmy]{2,4}[-/.][dmy]{2}.*|hh:mm.*|-|units?(name)?\W?"
    r"|[mk]?(s|m|g|hz|pa)|[mkuµμ]v|sec|cm|bpm|ppm|deg\w*|a\.u\.|usd|eur|utc|#?yr|mo|dy|hr|mn",
    re.IGNORECASE,
)
_RATE = re.compile(r"sampl\w{1,4}[ _]?(?:rate|freq\w{0,5})\W{1,6}(\d{1,9}(?:\.\d+)?) ?(k?)hz", re.I)
_INTERVAL = re.compile(r"^\W*(?:sampl\w+[ _])?interval\W{1,4}?(\d{1,9}(?:\.\d+)?) ?(m?)s\b", re.I)
_ABOUT_MISSING = re.compile(r"missing|no[ _]?data|fill[ _]?value|undef", re.IGNORECASE)
# Only nines, so that no measurement, year or count in the same sentence can be taken for a code.
_CODE = re.compile(r"(?<![\w.-])(-9+\.9+0*|-99+(?:\.0*)?|99+\.9+0*|9999+(?:\.0*)?)(?![\w%-]|\.\d)")
_HEADER_LINES = 12
# Prose seldom has just this many words, or more, by chance.
_MANY_COLUMNS = 16


def stated_rate(notes: Sequence[str]) -> float | None:
    """In Hz, if the notes state exactly one."""
    found = (match for line in notes for match in _RATE.finditer(line))
    rates = {float(match[1]) * (1000 if match[2] else 1) for match in found}
    steps = (match for line in notes if (match := _INTERVAL.match(line)) and float(match[1]))
    rates = rates or {(1000 if match[2] else 1) / float(match[1]) for match in steps}
    return rates.pop() or None if len(rates) == 1 else None


def stated_codes(lines: Lines, numbers: Lengths) -> list[float]:
    """Those on a line that speaks of missing values, or alone on the line below these rows."""
    above = lines.texts[: np.searchsorted(lines.numbers, numbers[0])][-1000:].to_pylist()
    below = lines.texts[np.searchsorted(lines.numbers, numbers[-1]) + 1 :][:40].to_pylist()
    notes = [line for line in (*above, *below) if _ABOUT_MISSING.search(line)]
    notes += [line for line in [*filter(str.strip, below)][:1] if _CODE.fullmatch(line.strip())]
    return sorted({float(code) for line in notes for code in _CODE.findall(line)})


def settings_above(shape: Shape, rows: Lengths, spec: SeriesFile) -> tuple[SeriesFile, Lengths]:
    """A start time and a rate, or the count of the rows, may stand where the first rows would."""
    if rows.size < 2 * _HEADER_LINES or shape.data.get(0) is not Looks.NUMBER:
        return spec, rows
    try:
        first, second = (float(shape.cells(at)[0]) for at in rows[:2])
        rest = [float(cells[0]) for cells in shape.examples[1:] or shape.examples]
    except ValueError:
        return spec, rows
    largest, count = np.abs(rest).max(), 0
    if 1e9 < first < 2.2e9 and largest < 1e-3 * first:
        count = 1
        if len(set(shape.cells(rows[1]))) == 1 and second.is_integer() and second > 0:
            spec, count = spec.with_keys(sampling_rate=second), 2
    elif first == rows.size - 1 and shape.width == 1 and np.mean(np.mod(rest, 1) > 0) > 0.5:
        count = int(shape.cells(rows[0])[0].isdecimal())
    if count:
        what = ["the count of the rows", "a start time", "a start time and a sampling rate"]
        spec = spec.with_note(
            f"line_left_out: {shape.lines.unit} {shape.lines.numbers[rows[0]]} begins "
            f"{what[count if first > 1e9 else 0]}, which is no sample"
        )
    return spec, rows[count:]


def find_names(shape: Shape, above: range, rows: Lengths, spec: SeriesFile) -> SeriesFile:
    """With ``skip_rows``, and with ``header`` or ``names``."""
    lines, start = shape.lines, int(rows[0])
    texts = {at: lines.texts[at].as_py() for at in above[-400:]}
    near = [at for at, text in texts.items() if not _RULE.fullmatch(text)]
    plain = [at for at in near if lines.content[at]][-_HEADER_LINES:]
    if start - 1 in plain and not shape.lead:
        _refuse_stray(shape, start - 1)
    width = len(spec.widths) if spec.widths else shape.width
    found = {at: names for at in plain if (names := _as_names(shape, at, width, start - 1))}
    if shape.delimiter == " " or width == 1:  # where prose may fit by chance
        found = {at: names for at, names in found.items() if at in _last_block(lines, plain)}
    at = _best(found, spec) if found else None
    start, spec = _with_doubtful_rows(shape, found, at, rows, spec)
    found = {place: names for place, names in found.items() if place < start}
    plain = [place for place in plain if place < start]
    if at is None and _is_numbered_header(shape, start, rows):
        at, found, start = start, {start: shape.cells(start)}, int(rows[min(1, rows.size - 1)])
    elif at is None and plain and plain[-1] == start - 1 and not _is_title(shape, plain[-1]):
        at, found = plain[-1], {plain[-1]: shape.cells(plain[-1])}  # and reading will refuse it
    elif at is None and (commented := _in_comments(shape, texts, width) or _timed(shape, texts)):
        at, found = _best(commented, spec), commented
    if at is None:
        return spec.model_copy(update={"skip_rows": int(lines.numbers[start]) - 1})
    lower = [place for place in found if place > at]
    names = _completed(found[at], [found[place] for place in lower])
    if shape.width > 1 and plain and plain[-1] > at and not any(shape.cells(plain[-1])[1:]):
        names[0] = shape.cells(plain[-1])[0]  # pandas writes its index's name on a row of its own
    is_simple = lines.content[at] and not lines.content[at + 1 : start].any()
    if is_simple and names == shape.cells(at):
        return spec.model_copy(update={"skip_rows": int(lines.numbers[at]) - 1, "header": True})
    return spec.model_copy(update={"skip_rows": int(lines.numbers[start]) - 1, "names": (*names,)})


def _with_doubtful_rows(
    shape: Shape, found: dict[int, list[str]], header: int | None, rows: Lengths, spec: SeriesFile
) -> tuple[int, SeriesFile]:
    """Where the rows start. A line as wide as they are, just above them, may be a damaged one."""
    lines, start = shape.lines, int(rows[0])
    while start > spec.skip_rows and lines.content[start - 1]:
        at, cells = start - 1, shape.cells(start - 1)
        has_numbers, is_below = shape.shares_data(cells), header is not None and at > header
        is_plain = not (has_numbers or is_below or at - 1 in found)
        if is_plain or len(cells) != shape.width or shape.is_clean(cells) or _is_units(cells):
            break
        # Among rows that have times, a line without one is no sample.
        is_timed = Looks.DATE in shape.data.values() or shape.in_order(spread(rows))
        if is_timed or (header is not None and _has_time(found[header])):
            between = range(at if header is None else header + 1, at)
            if (
                not has_numbers
                or at == header
                or not all(_is_units(shape.cells(p)) for p in between)
            ):
                break
        elif is_below and (has_numbers or all(nearly_a_number(cells[p]) for p in shape.data)):
            start = at
            continue
        return start, spec.with_note(
            f"line_left_out: {lines.unit} {lines.numbers[at]} was taken as part of the header, "
            f"and may be a row of data: {lines.texts[at].as_py().strip()[:60]!r}"
        )
    return start, spec


def _has_time(names: list[str]) -> bool:
    return any(TIME_NAME.fullmatch(plain_name(name)) for name in names)


def _last_block(lines: Lines, places: list[int]) -> list[int]:
    gaps = [at for at in places[1:] if lines.empty[at - 1]]
    return [at for at in places if at >= max(gaps, default=0)]


def _as_names(
    shape: Shape, at: int, width: int, last: int, text: str | None = None
) -> list[str] | None:
    """The cells of a line, if there is one for each column of data and they are no measurements."""
    line = shape.lines.texts[at].as_py()
    ways = [shape.cells(at) if text is None else split(text, shape.delimiter)]
    if shape.delimiter == " ":  # a name may have spaces, as in Age (ka)
        ways = ways if text is None else [text.split()]
        ways += [re.split(gap, (text or line).strip()) for gap in (r"\s+(?![\s(\[])", r"\t+")]
        ways += [re.split(r"\s{2,}", (text or line).strip()), _aligned(line, shape.row)]
        ways += [ways[0][1:]] if re.match(r"[;!*/]+\s", line) else []  # other signs of a comment
    is_indented = shape.delimiter == " " and line[:1].isspace() and 0 not in shape.data
    if len(ways[0]) == width - 1 and (shape.row.startswith('"') or is_indented):
        ways.append(["", *ways[0]])  # R gives the row names no header
    if len(ways[0]) == width - 1 and shape.data.get(1) is Looks.DATE and shape.delimiter == " ":
        ways.append([ways[0][0], "", *ways[0][1:]])  # one name for a date and its clock
    if shape.delimiter != " " and width < len(ways[0]) <= 1.5 * width and at == last:
        ways.append(ways[0][:width])  # the rows leave off columns that are empty
    fitting = [way for way in ways if max(shape.data) < len(way) and not any(way[width:])]
    fitting.sort(key=lambda way: len(way) != width)
    if not fitting:
        return None
    names = [fitting[0][0].removeprefix("#"), *fitting[0][1:]]
    given = [names[place] for place in shape.data if names[place]]
    # Years, months and quantiles may be names.
    measured = any(
        looks(name) is Looks.NUMBER and not name.rstrip("%").isdecimal() for name in given
    )
    return names if 2 * len(given) >= len(shape.data) and not measured else None


def _aligned(line: str, row: str) -> list[str]:
    """In a table that is padded with spaces, each word names the column that it stands over."""
    spans = [field.span() for field in re.finditer(r"\S+", row)]
    if "  " not in line.rstrip() or "  " not in row or len(line) > 2000:
        return []
    names = [""] * len(spans)
    for word in re.finditer(r"[^\s#%]\S*", line):
        overlaps = [min(end, word.end()) - max(start, word.start()) for start, end in spans]
        names[np.argmax(overlaps)] += " " + word[0]
    is_sure = all(names[1:]) and max(name.count(" ") for name in names) <= 3
    return [name.strip() for name in names] if is_sure else []


def _is_units(cells: list[str]) -> bool:
    given = [cell for cell in cells if cell]
    return 2 * sum(_UNIT.fullmatch(cell) is not None for cell in given) > len(given)


def _best(found: dict[int, list[str]], spec: SeriesFile) -> int:
    """The row that names the most columns apart; among equals, the nearest."""
    asked = {plain_name(name) for name in (*spec.named_columns, *spec.time_columns)}

    def merit(at: int) -> tuple[object, ...]:
        names = found[at]
        words = [name for name in names[len(names) > 1 :] if name and not nearly_a_number(name)]
        says_so = len(names) > 1 and re.search("title|label|^names?\\b", names[0], re.I) is not None
        says_so &= len(names) > 2 or names[0].endswith("=")
        is_asked = not asked.isdisjoint(map(plain_name, names))
        # Under `Close, Close, Open, Open`, a row of tickers only completes the names.
        is_ticker = names[0].lower() in ("ticker", "symbols")
        apart = len(set(words)) - (is_ticker and len(set(words)) < len(words) + (len(words) == 1))
        counted = len(words) or sum(map(str.isdecimal, names))
        signs = (is_asked, not _is_units(names), apart or counted > 2, _has_time(names), says_so)
        return *signs, len(set(names)) > 1, at

    return max(found, key=merit)


def _completed(names: list[str], lower: list[list[str]]) -> list[str]:
    """Where names repeat, the rows below complete them, as a ticker does `Close`."""
    for cells in (cells for cells in lower if not _is_units(cells)):
        counts = Counter(names)
        names = [
            f"{name} {cells[at]}".strip() if counts[name] > 1 and at < len(cells) else name
            for at, name in enumerate(names)
        ]
    return list(names)


def _refuse_stray(shape: Shape, at: int) -> None:
    """A line such as `~3` just above the rows may be a damaged one of them."""
    cells = shape.cells(at)
    is_near = re.search(r"^[<>~≈] ?\d|^(\w+ )?\W?\d+\W\d+$", cells[0])
    is_full = len(cells) == shape.width and (shape.width == 1 or shape.shares_data(cells))
    if is_near and is_full and looks(cells[0]) is Looks.TEXT:
        raise InputError(
            f"{shape.lines.unit} {shape.lines.numbers[at]}: {cells[0][:60]!r} is stray text among "
            f"numbers, or a header; mend it, or set skip_rows: {shape.lines.numbers[at]}"
        )


def _is_title(shape: Shape, at: int) -> bool:
    """Or else a line just above the rows is meant as their names, although it does not fit."""
    cells = [cell for cell in shape.cells(at) if cell]
    return shape.delimiter == " " or len(cells) < 2 or not set(DATA).isdisjoint(map(looks, cells))


def _in_comments(shape: Shape, texts: dict[int, str], width: int) -> dict[int, list[str]]:
    """NumPy and gnuplot write the names as the last comment, which units may follow."""
    found = {}
    for at, text in reversed(texts.items()):
        bare = text.strip().lstrip("#%").strip()
        is_apart = shape.lines.content[at] or (shape.lines.empty[at] and shape.delimiter == " ")
        if is_apart and width < _MANY_COLUMNS:
            break
        if is_apart or _RULE.fullmatch(bare) or nearly_a_number(bare):  # a row commented out
            continue
        if width == 1 and len(bare.split()) > 1:
            break
        # `% change` is a name as it stands.
        written = text.strip() if text[0] == "%" and shape.delimiter != " " else bare
        if names := _as_names(shape, at, width, -1, written):
            found[at] = names
        if not (_is_units(names or bare.split())):
            break
    return found


def _timed(shape: Shape, texts: dict[int, str]) -> dict[int, list[str]]:
    """Names in a comment further up. Prose may have as many commas, but no cell such as `time`."""
    if shape.delimiter == " " or shape.width <= 1:
        return {}
    found = {}
    for at, text in texts.items():
        names = _as_names(shape, at, shape.width, -1, text.strip().lstrip("#%").strip() or "-")
        if names and _has_time(names) and set(map(looks, names)) == {Looks.TEXT}:
            found[at] = names
    return found


def _is_numbered_header(shape: Shape, at: int, rows: Lengths) -> bool:
    """Whether the first row is names that are numbers: years, or as pandas numbers its columns."""
    cells = shape.cells(at)
    numbers = [cells[place] for place in shape.data if place < len(cells) and cells[place]]
    if rows.size < 2 or not numbers or not all(n.isdecimal() and len(n) < 10 for n in numbers):
        return False
    first = int(numbers[0])
    if list(map(int, numbers)) != list(range(first, first + len(numbers))):
        return False
    if (not cells[0] and 0 in shape.data) or (len(numbers) > 3 and 1500 < first < 2100):
        return first == 0 or len(numbers) > 3
    below = [row for row in shape.examples if row != cells]
    whole_below = any(all(row[place].isdecimal() for row in below) for place in shape.data)
    is_lone_zero = cells == ["0"] and not any(row[0].isdecimal() for row in below)
    if len(numbers) > 3 or is_lone_zero or (len(numbers) > 1 and not whole_below):
        raise InputError(
            f"{shape.lines.unit} {shape.lines.numbers[at]} may be column numbers, as pandas "
            "writes them, or data; set header to true or false"
        )
    return False
