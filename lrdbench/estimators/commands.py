"""Estimators in another language or environment. ``docs/your-code.md`` gives the files' format."""

import csv
import json
import math
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from lrdbench.core.arrays import Batch
from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Estimand, Kind, Null
from lrdbench.core.hashing import sha256
from lrdbench.core.identity import digest
from lrdbench.core.parameters import Params
from lrdbench.core.plugins.calling import SEED_LIMIT, Caller
from lrdbench.core.plugins.depends import files_under, is_marked
from lrdbench.core.plugins.loading import UserCode
from lrdbench.core.plugins.provenance import Provenance, hashes
from lrdbench.estimators.registry import Fit, Method
from lrdbench.estimators.user_estimates import Estimate, UserEstimates

FAILED = "command_failed"
# After this many series have each failed alone, and none has worked, the command is to blame.
_PATIENCE = 8


@dataclass(frozen=True, kw_only=True)
class UserCommand(UserCode):
    words: tuple[str, ...]

    @classmethod
    def find(
        cls, words: Sequence[str], base_dir: Path, depends: Iterable[str], search_path: bool = True
    ) -> Self:
        """Its key covers the program, its words, the files among them, and ``depends``."""
        paths = tuple(base_dir / Path(path).expanduser() for path in depends)
        named = [base_dir / word for word in words[1:] if os.path.isfile(base_dir / word)]  # noqa: PTH113
        is_path, built = "/" in words[0], None
        if is_path or search_path:
            program = shutil.which(base_dir / Path(words[0]).expanduser() if is_path else words[0])
            if program is None:
                raise InputError(f"no such program, or it is not executable: {words[0]}")
            if is_path and _is_the_users(Path(program), base_dir):
                named.insert(0, Path(program))
            built = sha256(Path(program))
        files = files_under([*named, *paths], base_dir)
        provenance = Provenance(digest(words, built, hashes(files)), tuple(files.values()))
        return cls(shlex.join(words), provenance, paths, base_dir, words=tuple(words))

    def _found_again(self) -> Self:
        return self.find(self.words, self.base_dir, map(str, self.depends))

    def method(self, name: str, estimand: Estimand, takes: Kind, null: Null | None) -> Method:
        _check_once(self)

        def kernel(x: Batch, seeds: Sequence[int], /, **params: Any) -> Fit:
            out = UserEstimates(len(x), estimand.role)
            self._fit(x, seeds, params, out)
            return out.fit()

        return Method(
            name=name,
            function=kernel,
            caller=Caller(lambda x, /, **params: None),
            family="plugin",
            estimand=estimand,
            takes=takes,
            null_hypothesis=null,
            seeded=True,
            seed_limit=SEED_LIMIT,
            has_stderr=True,
            has_interval=True,
            n_bootstrap=0,
            starts_a_process=True,
            cost=lambda n: 2e-6 * n,
        )

    def _fit(self, x: Batch, seeds: Sequence[int], params: Params, out: UserEstimates) -> None:
        """A batch that fails is halved, until the series to blame stand alone."""
        pending, worked = [range(len(x))], False
        while pending:
            rows = pending.pop()
            try:
                results = self._run(x[rows], [seeds[row] for row in rows], params)
            except (OSError, ValueError, csv.Error) as error:
                hopeless = not worked and len(out.failures) >= _PATIENCE
                if len(rows) == 1 or hopeless:
                    out.failures |= dict.fromkeys(rows, f"{FAILED}: {error}"[:500])
                else:
                    pending += [rows[len(rows) // 2 :], rows[: len(rows) // 2]]
                continue
            worked = True
            for row, result in zip(rows, results, strict=True):
                _add(out, row, result)

    def _arguments(self, params: Params) -> list[str]:
        return [f"{k}={v if isinstance(v, str) else json.dumps(v)}" for k, v in params.items()]

    def _variables(self) -> dict[str, str]:
        return dict(os.environ)

    def _run(self, x: Batch, seeds: Sequence[int], params: Params) -> list[dict[str, str]]:
        with tempfile.TemporaryDirectory(prefix="lrdbench-") as scratch:
            given, wanted = Path(scratch, "series.csv"), Path(scratch, "estimates.csv")
            with given.open("w") as stream:
                for seed, series in zip(seeds, x, strict=True):
                    print(seed % SEED_LIMIT, *series.tolist(), sep=",", file=stream)
            program = os.path.expanduser(self.words[0])  # noqa: PTH111
            done = subprocess.run(
                [program, *self.words[1:], given, wanted, *self._arguments(params)],
                env=self._variables(),
                cwd=self.base_dir,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                check=False,
            )
            said = " ".join(done.stderr.decode(errors="replace").replace(scratch, "").split())
            if done.returncode:
                raise ValueError(f"exit status {done.returncode}: {said[-400:]}")
            if not wanted.exists():
                raise ValueError(f"it did not write the file in its second argument. {said[-300:]}")
            with wanted.open(encoding="utf-8-sig", newline="") as stream:
                table = csv.DictReader(stream, restkey="", restval="")
                results = list(table)
                if "point" not in (table.fieldnames or ()):
                    raise ValueError("its output needs a header with the column point")
        if len(results) != len(x):
            raise ValueError(f"it wrote {len(results)} rows for {len(x)} series")
        if any(isinstance(result.get(""), list) for result in results):
            raise ValueError("a row of its output has more fields than the header")
        return results


_check_once = cache(UserCommand.unchanged)


def _is_the_users(program: Path, base_dir: Path) -> bool:
    """Whether to keep a copy: of a script, or of a binary in the project, but no interpreter."""
    in_project = program.resolve().is_relative_to(base_dir.resolve())
    with program.open("rb") as stream:
        return stream.read(2) == b"#!" or (in_project and not is_marked(program.parent.parent))


def _add(out: UserEstimates, row: int, result: dict[str, str]) -> None:
    cells = {name: _cell(text) for name, text in result.items() if name}
    if (error := cells.pop("error", None)) is not None:
        out.failures[row] = f"exception:{error}"[:500]
        return
    point, stderr, low, high = (
        math.nan if (cell := cells.pop(name, None)) is None else cell
        for name in ("point", "stderr", "ci_low", "ci_high")
    )
    try:
        estimate = Estimate(point, stderr=stderr, ci=(low, high), diagnostics=cells or None)
        out.add(range(row, row + 1), estimate)
    except (TypeError, ValueError) as fault:
        out.failures[row] = f"{FAILED}: {fault}"


def _cell(text: str) -> float | str | None:
    try:
        return float(text)
    except ValueError:
        return None if text.strip() in ("", "NA") else text
