"""Calling other people's libraries on bytes that may be damaged."""

import io
import json
import os
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from lrdbench.core.errors import InputError
from lrdbench.readers.table import unpacked_limit

_SCRIPT = Path(__file__).with_name("unpacking_script.py")


@contextmanager
def failing_as(what: str) -> Iterator[None]:
    """A damaged file can raise nearly anything from inside a library, and warn of much else."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, ImportError):
        raise
    except Exception as error:
        cause = str(error)[:200] or type(error).__name__
        raise InputError(f"this is not a readable {what}: {cause}") from None


def arrays_in(data: bytes, what: str, wanted: tuple[str, ...] = ()) -> dict[str, Any]:
    """A NetCDF or MATLAB file's arrays, read in another process.

    The compiled readers of these formats can crash, hang or fill the memory on a damaged file.
    """
    request = {"format": what, "limit": unpacked_limit(len(data)), "wanted": wanted}
    done = subprocess.run(
        [sys.executable, "-P", _SCRIPT, json.dumps(request)],
        input=data,
        capture_output=True,
        check=False,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
    )
    if done.returncode:
        *_, cause = ["", *done.stderr.decode(errors="replace").strip().splitlines()]
        if done.returncode < 0:
            cause = "it is damaged, and its reader crashed or did not finish"
        raise InputError(f"this is not a readable {what} file: {cause[:400]}")
    with np.load(io.BytesIO(done.stdout), allow_pickle=False) as stored:
        names = json.loads(str(stored["names"]))
        return {name: stored[f"arr_{at}"] for at, name in enumerate(names)}
