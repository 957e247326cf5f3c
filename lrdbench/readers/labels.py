"""Labels for a file's series, such as subject and condition, from its path or from a table."""

import re
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from lrdbench.core.errors import InputError, unknown
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.path_patterns import pattern_expression
from lrdbench.readers.paths import read_bytes, stem_of
from lrdbench.readers.sniffing.sniff import open_tables

Labels = dict[str, str]

_SUBJECT = re.compile(r"(subj(ect)?|participant|patient)(_?(id|no|nr|number))?|id")
_FILE = re.compile(r"file(_?name)?|path")


def label_name(text: str) -> str:
    """A column's name as a label's: `Age (years)` is age_years, and `participant_id` subject."""
    name = "_".join(re.findall(r"[^\W_]+", text.casefold())) or "label"
    return "subject" if _SUBJECT.fullmatch(name) else "file" if _FILE.fullmatch(name) else name


def labels_in_path(pattern: str, file: Path) -> Labels:
    path = file.absolute().as_posix()
    without_suffix = path.removesuffix(file.name) + stem_of(file)
    expression = pattern_expression(pattern)
    found = expression.search(without_suffix) or expression.search(path)
    if found is None:
        raise InputError(
            f"its path does not end as path_pattern says, {pattern!r}; * stands for any other text"
        )
    return found.groupdict()


@dataclass(frozen=True)
class Participants:
    name: str
    rows: list[Labels]
    # Such tables also hold names and dates of birth, so only these enter the results.
    taken: frozenset[str]

    @classmethod
    def read(cls, file: Path, entry: SeriesFile) -> "Participants":
        spec = SeriesFile(path=file.name, header=True, skip_footer=0, encoding=entry.encoding)
        (table, *_), *_ = open_tables(read_bytes(file), file.name, spec)
        try:
            cells = [column.cells.cast(pa.large_string()).to_pylist() for column in table.columns]
        except pa.ArrowException:
            raise InputError("a column holds something other than text or numbers") from None
        lines = [
            [c.name for c in table.columns],
            *(list(map(_as_label, r)) for r in zip(*cells, strict=True)),
        ]
        # Titles may stand above the names.
        heads = [list(map(label_name, line)) for line in lines[:10]]
        at = next((at for at, head in enumerate(heads) if {"subject", "file"} & set(head)), None)
        names = ["subject", *heads[0][1:]] if at is None else heads[at]
        if len(set(names)) < len(names):
            raise InputError(f"two columns would give one label; the labels are {', '.join(names)}")
        rows = [dict(zip(names, line, strict=True)) for line in lines[(at or 0) + 1 :]]
        if not rows:
            raise InputError("this is not a table of labels")
        for asked in entry.labels:
            if label_name(asked) not in names:
                raise InputError(unknown("label", asked, names))
        taken = {"subject", "condition", *map(label_name, entry.labels)} - {"file"}
        return cls(file.name, rows, frozenset(taken))

    def labels_for(self, file: Path, known: Labels) -> Labels:
        """The row that names the file, or else agrees with the labels that it has."""
        shared = {name: value for name, value in known.items() if name in self.rows[0]}
        if "file" in self.rows[0]:
            sought = f"file {file.name!r}"
            rows = [row for row in self.rows if _names_file(row["file"], file)]
        elif "subject" in shared:
            sought = ", ".join(f"{name} {value!r}" for name, value in shared.items())
            rows = [r for r in self.rows if all(_id(r[k]) == _id(v) for k, v in shared.items())]
        else:
            sought = "a subject that the path names (path_pattern can say where it stands)"
            parts = (stem_of(file), *reversed(file.parent.parts[-3:]))
            named = ([row for row in self.rows if _has_word(p, row["subject"])] for p in parts)
            rows = next(filter(None, named), [])
        if len(rows) != 1:
            raise InputError(f"{self.name} has {len(rows) or 'no'} rows for {sought}; it needs one")
        return {name: value for name, value in rows[0].items() if value and name in self.taken}


def _as_label(cell: str | None) -> str:
    text = (cell or "").strip()
    if re.fullmatch(r"-?\d\.\d{16}e[-+]\d+", text):  # as a sheet's fractions arrive
        return f"{float(text):.15g}"
    return "" if text.lower() in ("n/a", "na", "nan") else text


def _id(text: str) -> str:
    """BIDS writes sub-01 where a pattern finds 01, and a spreadsheet makes that 1."""
    return text.casefold().removeprefix("sub-").lstrip("0")


def _names_file(written: str, file: Path) -> bool:
    path = file.absolute().as_posix()
    ends = (path, path.removesuffix(file.name) + stem_of(file))
    return any(end.endswith("/" + written.replace("\\", "/").lstrip("./")) for end in ends)


def _has_word(text: str, word: str) -> bool:
    return bool(word and re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", text, re.IGNORECASE))
