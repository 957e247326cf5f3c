"""Where the table lies in a text file or a sheet, and how its rows are cut.

A run is rows with no other line between them. Runs are one table if their first column goes on in
order, or if only comments and repeats of the header part them.
"""

import re
from functools import cache
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from lrdbench.core.arrays import Lengths
from lrdbench.core.errors import InputError
from lrdbench.readers.formats.lines import Lines, at_rows
from lrdbench.readers.formats.text import table_rows
from lrdbench.readers.numbers import matches
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.sniffing.delimiter import find_delimiter, spread
from lrdbench.readers.sniffing.header import find_names, settings_above, stated_rate
from lrdbench.readers.sniffing.shape import Shape
from lrdbench.readers.spelling import DATA, Looks, looks, nearly_a_number
from lrdbench.readers.table import as_array

# A table with fewer rows than this, beside a longer one, is a list of settings or a summary.
_LEAST_ROWS = 32
_MOST_NOTES = 10_000
_EDGE = 3
_WORD = "[A-Za-z]{4}"


def with_delimiter(lines: Lines, spec: SeriesFile) -> tuple[SeriesFile, Lengths, Lengths]:
    """Also the lines that may be the table's, and those among them that have digits."""
    window = lines.window(spec)
    content = window.start + np.flatnonzero(lines.content[window.start : window.stop])
    if not content.size:
        raise InputError("the file is empty" if lines.empty.all() else "there are no rows of data")
    numeric = _with_digits(lines, content)
    if lines.unit != "line":  # the cells of a sheet are apart already
        return spec.model_copy(update={"delimiter": "\t"}), content, numeric
    found = spec.delimiter or find_delimiter(lines, numeric, spec)
    return spec.with_keys(delimiter=found), content, numeric


def _with_digits(lines: Lines, content: Lengths) -> Lengths:
    some = (lines.texts[at].as_py() for at in spread(content))
    if all(re.search(r"\d", text) and not re.search(_WORD, text) for text in some):
        return content  # only such a sample of them will be looked at
    numeric = content[as_array(pc.match_substring_regex(lines.texts, r"\d"))[content]]
    if numeric.size < _MOST_NOTES:  # they may outnumber the rows
        wordless = numeric[~as_array(pc.match_substring_regex(lines.texts, _WORD))[numeric]]
        numeric = wordless if wordless.size >= max(8, numeric.size / 5) else numeric
    return numeric if numeric.size else content


def sniff_layout(lines: Lines, spec: SeriesFile) -> SeriesFile:
    """A given ``header`` or ``names`` fixes the table's start, and ``skip_footer`` its end."""
    spec, content, numeric = with_delimiter(lines, spec)
    assert spec.delimiter
    shape = Shape(lines, numeric, spec.delimiter, spec.missing()[0])
    start_is_given = spec.header is not None or spec.names is not None
    below = table_rows(lines, content[1:] if spec.header else content, spec)
    if not shape.data or not (tables := _tables(shape, below, content)):
        return spec.with_keys(header=spec.names is None)
    chosen = (
        0 if start_is_given or len(tables) == 1 else _choose(tables, lines.counts(spec.delimiter))
    )
    rows = tables[chosen]
    if spec.skip_footer is not None and start_is_given and len(tables) > 1:
        return spec.with_keys(header=False)  # reading will name the line that is no row
    if _are_paired(shape, rows):
        rows = rows[::2]
        spec = spec.with_note(
            "other_table: every second row repeats the first cell of the row above and has "
            "another width; those rows were left out"
        )
    if rows.size < 0.9 * numeric.size or len(tables) > 1:
        own = Shape(lines, rows, shape.delimiter, shape.words)
        shape = own if own.data else shape
    spec = _with_other_tables(shape, tables, chosen, spec)
    is_wrapped = spec.series_in == "lines"
    rows = _trimmed(shape, rows, not start_is_given, spec.skip_footer is None and not is_wrapped)
    if spec.skip_footer is None:
        spec = _with_footer(shape, rows, spec)
    among = below[(below >= rows[0]) & (below <= rows[-1])]
    if among.size > rows.size:
        texts = pc.unique(pc.utf8_trim_whitespace(lines.texts.take(np.setdiff1d(among, rows))))
        spec = spec.with_keys(skip_lines=tuple(texts.to_pylist()))
    spec = _with_cutting(shape, rows, spec)
    if not start_is_given:
        floor = tables[chosen - 1][-1] + 1 if chosen else lines.window(spec).start
        above = [shape.cells(at) for at in content[(content >= floor) & (content < rows[0])][-20:]]
        if sum(len(cells) > 1 and set(map(looks, cells)) <= set(DATA) for cells in above) >= 8:
            spec = spec.with_note(
                f"other_table: rows of another shape, above {lines.unit} {lines.numbers[rows[0]]}, "
                "were left out"
            )
        spec, rows = settings_above(shape, rows, spec)
        spec = find_names(shape, range(floor, rows[0]), rows, spec)
    rate = stated_rate(lines.texts[: rows[0]][-1000:].to_pylist())
    return spec.with_keys(header=False, sampling_rate=rate)


def _tables(shape: Shape, rows: Lengths, content: Lengths) -> list[Lengths]:
    lines, mark = shape.lines, rf"\x{ord(shape.delimiter):02x}"
    # Most rows are known at a glance, by Arrow. Python examines the other lines.
    before = rf'(?:(?:"[^"]*"|[^"{mark}]*){mark}){{{min(shape.lead, 100)}}}'
    digits = (
        r"[-+.,\deE]*" if shape.data[shape.lead] is Looks.NUMBER else r"\d*[-/.:][-+.,\d/:TZ ]+"
    )
    plain = rf'{before}[ "]*[-+.]?\d{digits}[ "]*(?:{mark}.*)?'
    is_row = np.zeros(len(lines.texts), bool)
    is_row[rows] = matches(lines.regular(shape.delimiter), plain)[rows]
    others = rows[~is_row[rows]]
    texts = dict(zip(others.tolist(), at_rows(lines.texts, others).to_pylist(), strict=True))
    example = {text: at for at, text in texts.items()}
    cells = cache(lambda text: shape.cells(example[text]))
    known = cache(lambda text: shape.leads(cells(text)) or shape.is_clean(cells(text)))
    is_row[others] = [known(text) for text in texts.values()]
    if not is_row.any():
        return []
    found = np.flatnonzero(is_row)
    if found[-1] - found[0] == found.size - 1:
        return [found]
    heading = set(lines.texts.take(content[content < found[0]][-_EDGE:]).to_pylist())
    starts, damaged = [0], set()
    for gap in np.flatnonzero(np.diff(np.cumsum(~lines.empty)[found]) > 1).tolist():
        places = range(found[gap] + 1, found[gap + 1])
        titles = {texts[at] for at in places if at in texts and texts[at][0] not in "#%"}
        adjoins = places[0] in texts and (shape.width > 1 or places[-1] in texts)
        is_word = len(titles) == 1 and adjoins  # or else it may head a table of one column
        new = titles - heading
        strays = {text for text in titles if _is_stray(shape, cells(text), is_word)}
        # The header again is no row. But a word that stands under it and among the rows is one.
        if not (is_word and len(heading) > 1 and all(len(set(cells(t))) == 1 for t in strays)):
            strays &= new
        head, tail = found[starts[-1] : gap + 1], found[gap + 1 :]
        if (not titles or titles - strays) and not _goes_on(
            shape, head, tail, [*map(cells, new - strays)]
        ):
            starts.append(gap + 1)
        else:  # between two tables, a line with a number in it is a note
            damaged |= strays
    # A word that stands for values among the rows does so at their ends too.
    is_row[others] |= np.array([text in damaged for text in texts.values()], bool)
    edges = [0, *(found[start - 1] + 1 for start in starts[1:]), is_row.size]
    return [start + np.flatnonzero(is_row[start:stop]) for start, stop in pairwise(edges)]


def _is_stray(shape: Shape, cells: list[str], is_word: bool) -> bool:
    """Whether a line among the rows is one of them, with text where data should be."""
    if len(cells) != shape.width:
        return False
    is_sample = shape.shares_data(cells) or nearly_a_number(cells[shape.lead])
    return is_sample or (is_word and len(set(cells)) == 1)


def _goes_on(shape: Shape, head: Lengths, tail: Lengths, titles: list[list[str]]) -> bool:
    if shape.in_order([*head[-400:][:1], *head[-_EDGE:], *tail[: 4 * _EDGE]]):
        return not any(len(cells) == shape.width and all(cells) for cells in titles)
    starts_again = head.size > _EDGE and shape.keys([*head[:_EDGE]]) == shape.keys([*tail[:_EDGE]])
    return not titles and not (starts_again and shape.in_order(spread(head)))


def _choose(tables: list[Lengths], counts: Lengths) -> int:
    """The first that is long enough; one of another width than the longest needs more rows."""
    sizes = np.array([rows.size for rows in tables])
    widths = counts[[rows[rows.size // 2] for rows in tables]]
    needed = np.where(widths == widths[sizes.argmax()], 0, sizes.max() // 4).clip(_LEAST_ROWS)
    return int(np.argmax(sizes >= needed.clip(max=sizes.max())))


def _with_other_tables(
    shape: Shape, tables: list[Lengths], chosen: int, spec: SeriesFile
) -> SeriesFile:
    lines, rows = shape.lines, tables[chosen]
    others = [table for table in tables if table is not rows]
    alike = {table[0] for table in others if shape.is_clean(shape.cells(table[table.size // 2]))}
    later = max(alike, default=0) > rows[0]
    if later and spec.skip_footer is None and not shape.in_order(spread(rows)):
        at = rows[-1] + 1 + int(lines.empty[rows[-1] + 1 :].argmin())
        raise InputError(
            f"{lines.unit} {lines.numbers[at]}: a second table seems to begin at "
            f"{lines.texts[at].as_py().strip()[:60]!r}. If the rows below continue the first, "
            f"delete what stands between; if not, set skip_footer: {(~lines.empty[at:]).sum()} "
            f"to read the first, or skip_rows: {lines.numbers[at] - 1}"
        )
    others = [table for table in others if table.size > _EDGE or table[0] in alike]
    if not others:
        return spec
    spans = [f"{lines.numbers[t[0]]} to {lines.numbers[t[-1]]}" for t in (rows, *others[:8])]
    return spec.with_note(
        f"other_table: {lines.unit}s {spans[0]} were read, and the numbers in {lines.unit}s "
        f"{', '.join(spans[1:])} left out; skip_rows would choose a later table"
    )


def _are_paired(shape: Shape, rows: Lengths) -> bool:
    """Whether each row has another below it, such as its coverage, under the same year."""
    counts = shape.lines.counts(shape.delimiter)[rows]
    if rows.size < 2 * _EDGE or np.ptp(counts[::2]) or (counts[1::2] == counts[0]).any():
        return False
    firsts = [shape.cells(at)[0] for at in rows[: 2 * _EDGE]]
    return firsts[::2] == firsts[1::2]


def _trimmed(shape: Shape, rows: Lengths, top: bool, bottom: bool) -> Lengths:
    """Without the lines at either end that only begin as rows do, such as a span of years."""
    counts = shape.lines.counts(shape.delimiter)
    for is_free, is_bottom in ((top, False), (bottom, True)):
        full = np.flatnonzero(counts[rows] == shape.width)
        keep = full[0] if full.size and is_free else 0
        while keep and _is_next(shape, rows[keep - 1 : keep + _EDGE], is_bottom):
            keep -= 1
        while is_free and keep < rows.size - 1 and _is_other_data(shape, shape.cells(rows[keep])):
            keep += 1
        # Such as the count of each column's samples, which has no time.
        keep += is_free and not is_bottom and _is_untimed(shape, rows[keep:])
        rows = rows[keep:][::-1]
    return rows


def _is_untimed(shape: Shape, rows: Lengths) -> bool:
    is_blank = shape.cells(rows[0])[0] == "" and 0 in shape.data
    return is_blank and rows.size > _LEAST_ROWS and shape.in_order(spread(rows[1:]))


def _is_next(shape: Shape, rows: Lengths, is_bottom: bool) -> bool:
    """Whether the first of these rows, which has another width, is in turn with the others."""
    cells = shape.cells(rows[0])
    padded = [*cells, *[""] * shape.width][: shape.width]
    if shape.width > 1 and len(cells) > max(*shape.data, 1) and shape.is_clean(padded):
        return True
    if shape.data.get(0) is Looks.DATE or shape.lead:
        return shape.leads(cells) and (not shape.lead or len(cells) > shape.width / 2)
    keys = shape.keys([*rows])
    if len(keys) < _EDGE or not np.isfinite(keys).all() or Looks.TEXT in map(looks, cells[:2]):
        return False
    if keys[1] in (keys[0], keys[2]):  # a year, beside its months
        return abs(keys[0] - keys[1]) <= 1 and len(cells) > 2
    return shape.in_order([*rows]) and 0 < (keys[0] - keys[1]) / (keys[1] - keys[2]) < 100


def _is_other_data(shape: Shape, cells: list[str]) -> bool:
    """A date where the rows have a number; or a rule, or a row of dashes for units."""
    if set("".join(cells)) <= set("-:") and "".join(cells) != "-":
        return True
    return len(cells) > shape.lead and looks(cells[shape.lead]) in DATA and not shape.leads(cells)


def _with_footer(shape: Shape, rows: Lengths, spec: SeriesFile) -> SeriesFile:
    lines, end = shape.lines, rows[-1] + 1
    if end < len(lines.texts) and lines.content[end]:
        cells = shape.cells(end)
        if (
            shape.shares_data(cells)
            and len(cells) > 1
            and not _are_paired(shape, np.arange(rows[0], end))
        ):
            spec = spec.with_note(
                f"line_left_out: {lines.unit} {lines.numbers[end]}, just below the table, has "
                f"numbers and is unlike its rows: {lines.texts[end].as_py().strip()[:60]!r}"
            )
    count = int(np.count_nonzero(~lines.empty[end:]))
    return spec.with_keys(skip_footer=count) if count else spec


def _with_cutting(shape: Shape, rows: Lengths, spec: SeriesFile) -> SeriesFile:
    """The keys for rows of unequal width, where the file leaves no doubt of what they mean."""
    lines, counts = shape.lines, shape.lines.counts(shape.delimiter)[rows]
    if (counts == counts[0]).all() or spec.widths or spec.ragged is not None:
        return spec
    short, long = rows[counts <= max(shape.data)], rows[counts > shape.width]
    extra = {cell for at in long[:10_000].tolist() for cell in shape.cells(at)[shape.width :][:1]}
    shifted = Looks.NUMBER in map(looks, extra)
    if shape.delimiter == " ":
        # Between spaces, only their places show which of the cells are blank.
        if (short.size or shifted) and (widths := _fixed_widths(lines, rows, shape.width)):
            return spec.with_keys(widths=widths)
        at_the_end = short.size == 1 and short[0] == rows[-1]
        return spec if shifted or (short.size and not at_the_end) else spec.with_keys(ragged=True)
    # A file whose rows often end early leaves off empty cells; one such row is damage.
    is_habit = short.size > _EDGE or not np.setdiff1d(short, rows[-1:]).size
    return spec.with_keys(ragged=True) if is_habit and (long.size > _EDGE or not shifted) else spec


def _fixed_widths(lines: Lines, rows: Lengths, least: int) -> tuple[int, ...] | None:
    """From the places that are blank in every row."""
    texts = lines.texts.take(rows[:: rows.size // 20_000 + 1]).to_pylist()
    texts = [text for text in texts if not re.search(r"\d-\d*\.\d", text)]
    if not texts or max(map(len, texts)) > 2000 or any("\t" in text for text in texts):
        return None
    letters = np.array(texts).view(np.uint32).reshape(len(texts), -1)
    filled = np.append((letters > ord(" ")).any(axis=0), False)
    ends = np.flatnonzero(filled[:-1] & ~filled[1:]) + 1
    return tuple(np.diff(ends, prepend=0).tolist()) if ends.size >= least else None
