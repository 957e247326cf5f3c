"""From a list of operators to the steps that each make a copy of every record."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Kind
from lrdbench.core.limits import MAX_CELLS
from lrdbench.core.parameters import Location
from lrdbench.manifest.components import grid_points, known_params, reporting
from lrdbench.manifest.document import Document
from lrdbench.manifest.settings import OperatorEntry
from lrdbench.manifest.structure import entries
from lrdbench.records.chain import Step
from lrdbench.records.registry import CONTAMINATIONS, GENERATORS, PREPROCESSING, TRANSFORMS
from lrdbench.records.sources import Observed, Simulated
from lrdbench.records.spec import RecordSpec
from lrdbench.records.step_entries import find, make_step


def copying_steps(
    document: Document,
    where: Location,
    sources: Sequence[Simulated | Observed],
    specs: Iterable[RecordSpec],
    base_dir: Path,
    *,
    corrects: bool,
    before: Sequence[Step] = (),
) -> list[Step]:
    """``specs`` are those of the records that the steps will be given, some after ``before``."""
    found: dict[str, Step] = {}
    shapes = {(spec.n, spec.kind, spec.sampling_rate): spec for spec in specs}
    for place, entry in entries(document, where, OperatorEntry):
        with reporting(document, (*place, "function" if entry.function else "name")):
            if not entry.function and entry.name not in TRANSFORMS:
                _ = (PREPROCESSING if corrects else CONTAMINATIONS)[entry.name]
            operator, code = find(entry, base_dir)
            if operator.splits or operator.drops_rows:
                raise InputError(f"{entry.name} belongs in the transform of a source")
            earlier = [*before, *(step for source in sources for step in source.transform)]
            check_latent(entry.name, operator.needs_latent, sources, earlier)
            at = (*place, "params")
            grid = known_params(document, at, operator, entry.params, ["severity"])
            for written in grid_points(document, at, grid):
                with reporting(document, at):
                    step = make_step(entry, code, written, corrects=corrects)
                    for spec in shapes.values():
                        check_suits(step, spec)
                    if found.setdefault(step.identity, step) is not step:
                        document.error(at, f"the grid point {written} is repeated")
        if len(found) > MAX_CELLS:
            break
    return list(found.values())


def check_latent(
    name: str, needed: Sequence[str], sources: Iterable[object], earlier: Iterable[Step] = ()
) -> None:
    providers = [each.name for each in GENERATORS if set(needed) <= set(each.latent)]
    if needed and any(getattr(source, "family", None) not in providers for source in sources):
        raise InputError(f"{name} works only on records of {', '.join(providers)}")
    for step in earlier if needed else ():
        if not (step.code or step.operator.splits or step.name in CONTAMINATIONS):
            raise InputError(
                f"{name} needs the generator's own {', '.join(needed)}, which no longer describes "
                f"the series after {step.name}"
            )


def check_suits(step: Step, spec: RecordSpec) -> RecordSpec:
    """The spec after the step. Raises `InputError`."""
    after = step.after(spec)
    if step.code and not step.kind and spec.kind is Kind.PATH and after.n != spec.n:
        raise InputError(
            f"{step.name} shortens a path, as differencing would; say what it returns with "
            "kind: noise or kind: path"
        )
    return after
