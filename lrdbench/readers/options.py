"""What a manifest, or the command line, may say about a file of series."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from lrdbench.core.estimands import Kind
from lrdbench.core.parameters import Positive, Settings, Text
from lrdbench.readers.path_patterns import pattern_expression
from lrdbench.records.step_entries import Chain

_DELIMITER_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}
# The delimiter of a file with one column: a control character that no text has.
NO_DELIMITER = _DELIMITER_NAMES["none"] = "\x1f"


class SeriesLabels(Settings):
    record_id: Text | None = Field(None, description="The name of the series.")
    kind: Kind = Field(Kind.NOISE, description="Whether the values are noise or a path.")
    sampling_rate: Positive | None = Field(
        None, description="Samples a second, for scales such as 2s. Times may imply one."
    )
    transform: Chain = Field([], description="Steps that are applied in turn.")
    metadata: dict[str, Any] = Field(
        {}, description="Labels; subject, session, channel, condition and segment_id are strata."
    )
    na_values: tuple[str, ...] | dict[str, tuple[str, ...]] | None = Field(
        None,
        description="More words or codes that mean missing; or, by column, all that do. "
        "An empty list keeps every number.",
    )

    def missing(self, column: str = "") -> tuple[frozenset[str], list[float]]:
        """The words, in lower case, and the codes that ``na_values`` gives for a column."""
        given = self.na_values or ()
        words, codes = set(), []
        for text in given.get(column, ()) if isinstance(given, dict) else given:
            try:
                codes.append(float(text.replace(",", ".")))
            except ValueError:
                words.add(text.strip().lower())
        return frozenset(words), codes

    @field_validator("na_values", mode="before")
    @classmethod
    def _one_code(cls, codes: object) -> object:
        return (codes,) if isinstance(codes, str | int | float) else codes


class SeriesFile(SeriesLabels):
    path: Text = Field(description="A file or a glob, relative to the manifest.")
    value_column: Text | None = Field(None, description="The column to read.")
    value_columns: Literal["all", "auto"] | tuple[Text, ...] | None = Field(
        None,
        description="Several columns, a series each. auto is like all, except that it reads a "
        "year-by-month table as one series.",
    )
    series_by: Text | None = Field(
        None, description="A column, such as station, whose every value has a series of its own."
    )
    signal_type: Literal["eeg"] | None = Field(
        None, description="Take only the channels of this kind, unless columns are named."
    )
    time_column: Text | tuple[Text, ...] | None = Field(
        None, description="Numbers or dates; or several columns, such as a year and a month."
    )
    time_format: Text | tuple[Text, ...] | None = Field(
        None,
        description="For each time column: a format such as %d/%m/%Y, a part such as month, "
        "a unit such as ms, or clock, excel or number.",
    )
    across: Literal["year", "quarter", "month", "day", "hour"] | None = Field(
        None, description="The part of the time that changes along the rows of a grid."
    )
    grid: dict[str, Annotated[int, Field(ge=-24, le=9999)]] | None = Field(
        None, description="The columns of a grid, each with its value of that part."
    )
    missing_policy: Literal["drop", "error", "interpolate", "longest_run"] | None = Field(
        None, description="How to close gaps. By default they stay, and values keep their times."
    )
    ignore_time: bool = Field(False, description="Take the rows in the file's order.")
    date_order: Literal["dmy", "mdy"] | None = Field(
        None, description="Whether 01/02/2024 has the day or the month first."
    )
    delimiter: Text | None = Field(
        None, description="One character, or comma, semicolon, tab, space or none."
    )
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark; the other one may group thousands."
    )
    encoding: Text = Field("utf-8-sig", description="Of a text file: utf-16, cp1252, ...")
    header: bool | None = Field(
        None, description="Whether the first row, after skip_rows, names the columns."
    )
    skip_rows: int = Field(0, ge=0, description="Lines to leave out at the top.")
    skip_footer: Annotated[int, Field(ge=0)] | None = Field(
        None,
        description="Rows to leave out at the bottom. 0 says that a last row labelled Total or Max "
        "is data.",
    )
    skip_lines: tuple[str, ...] | None = Field(
        None, description="The text of lines among the rows that are no data."
    )
    names: tuple[str, ...] | None = Field(None, description="The names of the columns, in order.")
    widths: tuple[Annotated[int, Field(ge=1, le=10_000)], ...] | None = Field(
        None, description="How many characters each column has, if they are of fixed width."
    )
    ragged: bool | None = Field(None, description="Whether rows may end early.")
    marks: tuple[Text, ...] | None = Field(
        None, description="Letters or words that may follow a value without changing it."
    )
    member: Text | None = Field(None, description="The file to read in a zip.")
    sheet: Text | None = Field(None, description="The sheet of an xlsx file, by name.")
    series_in: Literal["columns", "rows", "lines"] | None = Field(
        None,
        description="Which way the series run; lines is one series that runs on from line to line.",
    )
    path_pattern: Text | None = Field(
        None, description="Labels from the end of each file's path: sub-{subject}_{condition}."
    )
    participants: Text | None = Field(
        None, description="A table of labels, with a row for each subject or file."
    )
    labels: tuple[Text, ...] = Field(
        (), description="The columns of participants to take, beside subject and condition."
    )
    notes: tuple[str, ...] = Field(
        (), description="Warnings about the choice of these keys, to repeat on every estimate."
    )
    skip_unreadable: bool | None = Field(
        None, description="Report an unreadable file and go on. By default, among several files."
    )

    @property
    def named_columns(self) -> tuple[str, ...]:
        """The value columns that are asked for by name."""
        if self.value_column:
            return (self.value_column,)
        return self.value_columns if isinstance(self.value_columns, tuple) else ()

    @property
    def time_columns(self) -> tuple[str, ...]:
        return _several(self.time_column)

    @property
    def time_formats(self) -> tuple[str, ...]:
        return _several(self.time_format)

    def with_keys(self, **keys: Any) -> Self:
        """With those of the keys that are not set yet."""
        new = {k: v for k, v in keys.items() if getattr(self, k) is None and v is not None}
        return self.model_copy(update=new) if new else self

    def with_note(self, note: str) -> Self:
        return self.model_copy(update={"notes": tuple(dict.fromkeys((*self.notes, note)))})

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, given: str | None) -> str | None:
        mark = given and _DELIMITER_NAMES.get(given.lower(), given)
        if mark and (len(mark) > 1 or not mark.isascii() or mark.isalnum() or mark in '"\r\n\0'):
            raise ValueError("should be one punctuation mark, or comma, semicolon, tab or space")
        return mark

    @field_validator("path_pattern")
    @classmethod
    def _labels_in_braces(cls, pattern: str | None) -> str | None:
        if pattern:
            pattern_expression(pattern)
        return pattern

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.value_column and self.value_columns is not None:
            raise ValueError("give value_column or value_columns, not both")
        if self.value_columns == ():
            raise ValueError("value_columns is empty; list some columns, or write all")
        if self.time_column and self.ignore_time:
            raise ValueError("give time_column or ignore_time, not both")
        if self.time_format and len(self.time_formats) != max(len(self.time_columns), 1):
            raise ValueError("time_format needs one entry for each of time_column")
        times = (self.time_column, self.time_format)
        if bool(self.grid) != bool(self.across) or (self.grid and not all(times)):
            raise ValueError("give grid, across, time_column and time_format together")
        if self.labels and not self.participants:
            raise ValueError("labels names columns of participants, which is not given")
        return self


def _several(given: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else given or ()
