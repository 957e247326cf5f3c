"""Files as people save them: each gives the clean result, or a message that names the cause."""

import contextlib
import datetime
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from readers.reading_aids import read, refusal

from lrdbench import InputError

LEVELS = [9.5057, -0.25, 12.0, 3.0625, 1234.5, 7.75, -8.125, 0.5, 4.0, 6.01, 2.2, 5.35]
DAYS = [datetime.date(2024, 1, 8) + datetime.timedelta(days) for days in range(len(LEVELS))]


def rows(pattern, comma=False):
    text = "".join(
        pattern.format(day=day, i=i, x=x) + "\n"
        for i, (day, x) in enumerate(zip(DAYS, LEVELS, strict=True), 1)
    )
    return text.replace(".", ",") if comma else text


BODY = rows("{day},{x}")
CLEAN = "date,level\n" + BODY
FORMS = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r").strip(),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": "      date     level\n" + rows("  {day} \t{x:10}  "),
    "padded": " Date , LEVEL \n" + rows("{day} , {x}"),
    "quoted": '"date","level"\n' + rows('"{day}","{x}"'),
    "decimal commas": "date;level\n" + rows("{day};{x}", comma=True),
    "decimal commas and spaces": "date level\n" + rows("{day} {x}", comma=True),
    "decimal commas alone": "level\n" + rows("{x}", comma=True),
    "quoted decimal commas": "date,level\n" + rows('{day},"{x}"', comma=True),
    "thousands": "date,level\n" + rows('{day},"{x:,}"'),
    "german thousands": "date;level\n" + rows("{day};{x:_}", comma=True).replace("_", "."),
    "unicode minus": CLEAN.replace(",-", ",\N{MINUS SIGN}"),
    "percentages": "date,level\n" + rows("{day},{x}%"),
    "percentages alone": rows("{x}%"),
    "dollars": "date,level\n" + rows('{day},"${x:,}"'),
    "negatives in brackets": re.sub(r",-(.*)", r",(\1)", CLEAN),
    "trailing minus": re.sub(r",-(.*)", r",\1-", CLEAN),
    "fortran exponents": rows("{i} {x:.6E}").replace("E", "D"),
    "a name that is a percentage": "date,95%\n" + BODY,
    "a name that begins as a comment": "% change\n" + rows("{x}"),
    "one column, a closing note": rows("{x}") + "Source: us\n",
    "units after a space": "level\n" + rows("{x} kg"),
    "a closing note": CLEAN + "Source: us\n",
    "closing notes": CLEAN + "\nNotes,\n1/ Provisional, as of 2024\n",
    "a repeated header": CLEAN.replace("\n2024-01-14", "\ndate,level\n2024-01-14"),
    "a note among the rows": CLEAN.replace("\n2024-01-14", "\n\nGauge moved\n2024-01-14"),
    "exponents": rows("{x:.18e}"),
    "no header": BODY,
    "no header, a counter": rows("{i},{x}"),
    "one column": rows("{x}"),
    "one column, a title": "Gauge 7, 2024\n\nlevel\n" + rows("{x}"),
    "one column, double spaced": rows("{x}\n"),
    "titles": "River levels, 2024\nStation,Roda\nRows,12\n\n" + CLEAN,
    "padded title": "River levels,\n,\n" + CLEAN,
    "title without header": "River levels\n" + BODY,
    "comments": "# 1, 2\n" * 300 + CLEAN.replace("\n2024-01-12", "\n# moved, a bit\n2024-01-12"),
    "header in a comment": "# t level\n" + rows("{i} {x}"),
    "units": "date,level\nyyyy-mm-dd,m\n" + BODY,
    "dashes for units": "date,level\n-,-\n" + BODY,
    "group names": "When,What\n" + CLEAN,
    "name on two lines": 'date,"level\n(m)"\n' + BODY,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "markdown": "| date | level |\n|---|---|\n" + rows("| {day} | {x} |"),
    "empty rows": CLEAN.replace("\n2024-01-12", "\n\n,\n  \n2024-01-12") + ",\n\n",
    "trailing delimiters": "date,level\n" + rows("{day},{x},"),
    "labels": "site,level\n" + rows("rat {i},{x}"),
    "notes": "date,level,note\n" + rows('{day},{x},"a; b,\nc"'),
    "pandas": ",0\n" + rows("{i},{x}"),
    "r": '"level"\n' + rows('"{i}" {x}'),
    "numeric name": "date,2024\n" + BODY,
    "date and clock": "Date,Time,level\n" + rows("2024-01-01,{i}:00,{x}"),
    "year and month": "year,month,level\n" + rows("2024,{i},{x}"),
    "months": "month,level\n" + rows("1854-{i:02},{x}"),
    **{
        f"dates as {form}": "date;level\n" + rows(f"{{day:{form}}};{{x}}")
        for form in (
            *("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y", "%Y%m%d"),
            *("%b-%d-%Y", "%d%b%Y", "%Y-%b-%d", "%Y%m%d %H:%M"),
            *("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S.123456789+01:00", "%m/%d/%Y %I:%M %p"),
        )
    },
}


@pytest.mark.parametrize("keys", [{}, {"value_columns": "all"}], ids=["default", "all"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_result(tmp_path, form, keys):
    (series,) = read(tmp_path, FORMS[form], **keys)
    assert series.values.tolist() == LEVELS
    assert series.warnings == ()


@pytest.mark.parametrize(
    ("content", "message", "keys", "expected"),
    [
        (
            "9,5057\n8,25\n9,75\n",
            "line 1: '9,5057' may be one",
            {"decimal": ","},
            [9.5057, 8.25, 9.75],
        ),
        (
            "9,57\n8,25\n9,75\n",
            "delimiter",
            {"delimiter": "comma", "value_column": 2},
            [57, 25, 75],
        ),
        ("x\n1,5\n2,7\n3,1\n", "one number or two", {"decimal": ","}, [1.5, 2.7, 3.1]),
        ("0\n1.5\n0.7\n", "line 1 .* header", {"header": False}, [0, 1.5, 0.7]),
        ("who,x\nAl,1.5\nMax,2.5\n", "line 3: .* 0 if it is data", {"skip_footer": 0}, [1.5, 2.5]),
        ("Level, m\n9,5\n8,25\n9,75\n", "one number or two", {"decimal": ","}, [9.5, 8.25, 9.75]),
        (
            "x\n1,234\n987\n1,002\n",
            "line 2: '1,234' .* decimal",
            {"decimal": "."},
            [1234, 987, 1002],
        ),
        ("t;x\n1;1.234\n2;987\n", "line 2: '1.234' .* decimal", {"decimal": ","}, [1234, 987]),
        ("t;x\n0,5;1.234\n1,5;2.987\n", "line 2: .* decimal", {"decimal": ","}, [1234, 2987]),
        ("t;x\n1;1.5\n2;1,234\n3;2.5\n", "line 3: .* decimal", {"decimal": "."}, [1.5, 1234, 2.5]),
        ("x\n1.5\nERR\n2.5\n", "line 3: 'ERR' .* na_values", {"na_values": "err"}, [1.5, 2.5]),
        ("x\nabout 3.5\n1.5\n2.5\n", "line 2: .* skip_rows: 2", {"skip_rows": 2}, [1.5, 2.5]),
        ("~3\n1.5\n2.5\n", "line 1: '~3' .* header", {"header": True}, [1.5, 2.5]),
        (
            "k,x\na,1.5\nb,2.5\nTotal,4\n\n",
            "line 4: 'Total' .* skip_footer: 1",
            {"skip_footer": 1},
            [1.5, 2.5],
        ),
        (
            "0,1\n.5,.7\n.2,.1\n.4,.9\n",
            "line 1 .* header",
            {"header": True, "value_column": 1},
            [0.7, 0.1, 0.9],
        ),
        ("1.5,7,2,4,3\n", "series_in", {"series_in": "rows"}, [1.5, 7, 2, 4, 3]),
        ("x\n1.5\n2\n".encode("utf-16"), "encoding", {"encoding": "utf-16"}, [1.5, 2]),
        ("x\n1.5\n2\n".encode("utf-16-le"), "encoding", {"encoding": "utf-16-le"}, [1.5, 2]),
        (
            "#\n°C\n1.5\n2\n".encode("cp1252"),
            "line 2 .* encoding",
            {"encoding": "cp1252"},
            [1.5, 2],
        ),
        (
            "d,x\n01/02/2024,1\n02/01/2024,2\n",
            "line 2: .* date_order",
            {"date_order": "dmy"},
            [2, 1],
        ),
    ],
)
def test_an_ambiguity_names_the_key_that_settles_it(tmp_path, content, message, keys, expected):
    refusal(tmp_path, content, f"^data.csv: .*{message}", value_columns="all")
    assert read(tmp_path, content, **keys)[0].values.tolist() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("date,level\n", "no rows of data"),
        ("date,level\n" + rows("{day},{x}", comma=True), "2 names, .* from line 2 have 3 fields"),
        (CLEAN.replace("7.75", "7,75"), "line 7: .* has 3 fields"),
        (CLEAN.replace("7.75", '"7,75"'), "line 7: '7,75' .* decimal mark is '.'"),
        (CLEAN.replace(",9.5057", ""), "line 2: .* has 1 fields"),
        (CLEAN.replace("9.5057", "oops"), "line 2: 'oops'"),
        (BODY.replace("9.5057", "oops"), "line 1: 'oops'"),
        (rows("{x},{i}").replace("9.5", "about 9.5"), "line 1: 'about 9.5057' is stray"),
        ("date,level\n" + rows("{day},{x}m"), r"line 2: '9.5057m' .* 11 more"),
        (CLEAN.replace("7.75", "7.75%"), "line 7: '7.75%'"),
        (CLEAN.replace("7.75", "(7.75)"), r"line 7: '\(7.75\)'"),
        (FORMS["notes"].replace("7.75", "oops"), "line 12: 'oops'"),
        (FORMS["empty rows"].replace("7.75", "oops"), "line 10: 'oops'"),
        ("level,note\n" + rows("{x},ok").replace("7.75,", '7.75,"'), "line 7: .* quotation mark"),
        ("a,b\n" + rows("{x},{x}"), "several columns could be the series: 'a', 'b'"),
        ("date\n" + rows("{day}"), "no column holds numbers"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_file_names_its_line(tmp_path, content, message):
    refusal(tmp_path, content, message)


def test_workbooks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes only"])
    sheet = book.create_sheet("Gauge")
    for row in (["Levels"], [], ["Date", "Level"], *reversed(list(zip(DAYS, LEVELS, strict=True)))):
        sheet.append([None, *row])
    book.save(tmp_path / "a.XLSX")
    assert read(tmp_path, path="a.XLSX")[0].values.tolist() == LEVELS
    book.copy_worksheet(sheet)["C5"] = "oops"
    book.save(tmp_path / "a.XLSX")
    refusal(tmp_path, None, "set sheet to one of", path="a.XLSX")
    refusal(tmp_path, None, "did you mean 'Gauge'", path="a.XLSX", sheet="gage")
    refusal(tmp_path, None, "row 5: 'oops'", path="a.XLSX", sheet="Gauge Copy")
    assert read(tmp_path, path="a.XLSX", sheet="Gauge", decimal=",")[0].values.tolist() == LEVELS


def test_parquet(tmp_path):
    frame = pd.DataFrame({"level": LEVELS, "ok": True}, pd.to_datetime(DAYS, utc=True))
    frame["site"] = pd.Categorical(["Roda"] * 12)
    frame["count"] = pd.array([None, *[3, 1] * 5, 7], dtype="Int64")
    frame[::-1].to_parquet(tmp_path / "a.parquet")
    level, count = read(tmp_path, path="a.parquet", value_columns="all")
    assert level.values.tolist() == LEVELS
    assert count.values.tolist() == [*[3, 1] * 5, 7]


def test_npy(tmp_path):
    def saved(array):
        np.save(tmp_path / "a.npy", array)
        return {"path": "a.npy", "value_columns": "all"}

    for array in (LEVELS, [LEVELS], np.array(LEVELS, ">f8"), np.c_[range(12), LEVELS]):
        assert [series.values.tolist() for series in read(tmp_path, **saved(array))] == [LEVELS]
    wide = saved([LEVELS, LEVELS[::-1]])
    refusal(tmp_path, None, "2 by 12, .* series_in", **wide)
    assert read(tmp_path, series_in="rows", **wide)[1].values.tolist() == LEVELS[::-1]
    refusal(tmp_path, None, "plain numbers", **saved(np.array([{}, {}])))
    refusal(tmp_path, None, "complex128", **saved([1j, 2]))
    refusal(tmp_path, None, r"shape \(2, 2, 2\)", **saved(np.ones((2, 2, 2))))


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.npy", "a.xls", "a.csv.gz"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, name):
    refusal(tmp_path, CLEAN, f"^{name}: .*(is not a|is not read)", path=name)


PIECES = st.sampled_from(
    [
        *',;\t "#-.\n\n\n',
        "1",
        "25",
        "1,234",
        "2024-01-31",
        "1/2/24",
        "10:30",
        "NA",
        "year",
        "t",
        "é",
    ]
)


@settings(max_examples=300)
@given(edits=st.lists(st.tuples(st.integers(0, 150), st.integers(0, 150), PIECES), max_size=6),
       form=st.sampled_from(sorted(FORMS)))  # fmt: skip
def test_damage_never_gives_a_traceback(tmp_path_factory, edits, form):
    text = FORMS[form]
    for start, length, piece in edits:
        text = text[:start] + piece + text[start + length**2 // 150 :]
    with contextlib.suppress(InputError):
        for series in read(tmp_path_factory.getbasetemp(), text, value_columns="all"):
            assert np.isfinite(series.values).all()
            assert series.values.size or series.unusable


def test_a_few_wide_rows_do_not_make_a_huge_table(tmp_path):
    wide = "".join(f"{at:4}" + "  1.5" * 99 + "\n" for at in range(410))
    refusal(
        tmp_path,
        wide + "   7\n" * 50_000,
        "far fewer than 100",
        ragged=True,
        delimiter=" ",
        header=False,
    )


@pytest.mark.filterwarnings("error")
def test_the_largest_floats_raise_no_warning(tmp_path):
    text = "".join(
        f"{t},{x}\n"
        for t, x in zip([-1e308, 0, 1e-300, 2e-300, 3e-300, 1e308], LEVELS, strict=False)
    )
    assert read(tmp_path, text)[0].values.tolist() == LEVELS[:6]
