import pytest

from lrdbench import InputError
from lrdbench.readers.options import SeriesFile
from lrdbench.readers.read import read_series


def read(folder, content=None, path="data.csv", **keys):
    """Write the file, if it is given, and read it as a manifest's entry would."""
    if content is not None:
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_series(SeriesFile(path=path, **keys), folder)


def refusal(folder, content, message, **keys):
    with pytest.raises(InputError, match=message):
        read(folder, content, **keys)


def codes(series):
    return [warning.split(":")[0] for warning in series.warnings]


def by_column(found):
    return {series.annotations["value_column"]: series for series in found}
