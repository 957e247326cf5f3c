"""Fuzzing: any bytes must give a result or an InputError, soon and in little memory.

    pip install atheris
    python tests/fuzz/fuzz.py TARGET CORPUS_FOLDER -max_total_time=120

TARGET is text, manifest, or a suffix such as edf, xlsx, parquet, npy, csv.gz, mat or nc. The folder
is filled with seeds, and any input that fails is saved in it. Make each finding a test.
"""

import contextlib
import gzip
import sys
import tempfile
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["lrdbench", "edfio"]):
    from lrdbench.campaign.loading import load_manifest
    from lrdbench.core.errors import InputError
    from lrdbench.manifest.document import read_document
    from lrdbench.readers.api import read

ROOT = Path(__file__).parents[2]
LIMITS = ["-timeout=20", "-rss_limit_mb=1500", "-max_len=12000"]
# A text input's first byte chooses among these.
KEYS = [
    {},
    {},
    {"value_columns": "all", "missing_policy": "interpolate"},
    {"value_column": "value", "transform": "diff"},
    {"series_in": "rows"},
    {"series_by": "1"},
    {"series_in": "lines", "na_values": []},
    {"time_column": ["1", "2"], "ragged": True, "marks": ["M"]},
    {"time_column": "1", "time_format": "%d/%m/%y", "widths": [8, 3, 6]},
    {"decimal": ",", "date_order": "dmy", "na_values": ["-1", "x"]},
    {"header": True, "skip_rows": 1, "skip_footer": 1, "time_column": "date"},
    {"header": False, "delimiter": "space", "sampling_rate": 3},
]
# Pieces that the fuzzer inserts; it cannot find them by coverage, inside regular expressions.
WORDS = [
    *("\n", "\n\n", "\n# a\n", "\n% ", ",", ";", "\t", "   ", '"', "NA", "***", "-99.99", "inf"),
    *("1e308", "0", "12", "31", "1999", "199912", "1600000000", "(1.5)", "5%", "1,234", "Total"),
    *(
        "2024-01-31",
        "1/2/24",
        "Jan-50",
        "10:30",
        "2024-W53",
        "0000",
        "year",
        "month",
        "day",
        "hour",
    ),
    *("date", "time", "value", "subject", "Jan", ": ", "- ", "[", "{", "&a ", "*a", "<<: ", "2s"),
]
# These would run a program or a module that the input names, or read outside the scratch folder.
UNSAFE = (b"function", b"command", b"path", b"participants", b"\\", b"benchmark_run")


def text_seeds():
    sys.path.insert(0, str(ROOT / "tests"))
    from readers.test_forms import FORMS
    from readers.test_layouts import ONLY_X

    texts = [*FORMS.values(), *(text for text, *_ in ONLY_X.values())]
    texts += [file.read_text("utf-8") for file in (ROOT / "tests/readers/cases").iterdir()]
    for number, text in enumerate(texts):
        lines = text.splitlines(keepends=True)
        yield bytes([number]) + "".join(lines[:36] + lines[36:][-6:]).encode()


def binary_seed(suffix, scratch):
    import edfio
    import numpy as np
    import pandas as pd
    from scipy.io import savemat

    x, file = np.sin(np.arange(40.0) ** 2), scratch / f"seed.{suffix}"
    frame = pd.DataFrame({"x": x, "site": "A"}, pd.period_range("2000", periods=40, freq="M"))
    if suffix == "edf":
        signals = [edfio.EdfSignal(x, 10, label="Fz"), edfio.EdfSignal(x[:8], 2, label="Resp")]
        edfio.Edf(signals, annotations=[]).write(file)
    elif suffix == "nc":
        import netCDF4

        with netCDF4.Dataset(file, "w") as made:
            made.createDimension("time", 40)
            made.createVariable("time", "f8", ["time"]).units = "days since 2000-01-01"
            made["time"][:], made.createVariable("x", "f4", ["time"])[:] = np.arange(40), x
    else:
        {
            "xlsx": lambda: frame.to_timestamp().to_excel(file),
            "parquet": lambda: frame.to_parquet(file, compression=None),
            "npy": lambda: np.save(file, np.c_[x, x**2]),
            "mat": lambda: savemat(file, {"EEG": {"data": np.c_[x, x**2], "srate": 250}}),
            "csv.gz": lambda: file.write_bytes(gzip.compress(frame.to_csv().encode())),
        }[suffix]()
    return file.read_bytes()


def main():
    target, corpus, *flags = sys.argv[1:]
    scratch = Path(tempfile.mkdtemp())
    if target == "manifest":
        seeds = [file.read_bytes() for file in (ROOT / "configs").rglob("*.yaml")]
    else:
        seeds = list(text_seeds()) if target == "text" else [binary_seed(target, scratch)]
    Path(corpus).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        Path(corpus, f"seed-{number}").write_bytes(seed)
    file = scratch / {"text": "data.csv", "manifest": "study.yaml"}.get(target, f"data.{target}")

    def one_input(data):
        keys = KEYS[data[0] % len(KEYS)] if target == "text" and data else {}
        file.write_bytes(data[1:] if target == "text" else data)
        with contextlib.suppress(InputError):
            if target != "manifest":
                read(file, **keys)
            elif any(word in data for word in UNSAFE):
                read_document(file)
            else:
                load_manifest(file)

    entries = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in WORDS)
    (scratch / "words").write_text("".join(f'"{entry}"\n' for entry in entries))
    flags = [f"-dict={scratch / 'words'}", *flags]
    warnings.simplefilter("ignore", UserWarning)
    atheris.Setup([sys.argv[0], corpus, f"-artifact_prefix={corpus}/", *LIMITS, *flags], one_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
