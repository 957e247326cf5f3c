"""From ``generators`` to simulated sources."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Estimand, Kind
from lrdbench.core.limits import MAX_CELLS, MAX_SERIES_LENGTH
from lrdbench.core.parameters import Length, Location, ParameterError, Params
from lrdbench.core.plugins.loading import UserFunction
from lrdbench.manifest.components import grid_points, known_params, reporting
from lrdbench.manifest.document import Document
from lrdbench.manifest.settings import GeneratorEntry
from lrdbench.manifest.steps import check_latent, check_suits
from lrdbench.manifest.structure import entries
from lrdbench.records.plugins import user_generator
from lrdbench.records.registry import GENERATORS, Generator
from lrdbench.records.sources import Simulated
from lrdbench.records.spec import Truths, completed
from lrdbench.records.step_entries import make_chain
from lrdbench.records.windows import windows_of


def simulated_sources(
    document: Document,
    where: Location,
    seed: int,
    stream: str,
    base_dir: Path,
) -> list[Simulated]:
    found: dict[str, Simulated] = {}
    for place, entry in entries(document, where, GeneratorEntry):
        with reporting(document, (*place, "function" if entry.function else "family")):
            generator, code = _find(entry, base_dir)
            blank = Simulated(
                entry.family,
                {},
                entry.replicates,
                seed,
                stream,
                function=code,
                makes=generator.kind,
                sampling_rate=entry.sampling_rate,
                scenario=entry.scenario,
            )
            with reporting(document, (*place, "transform")):
                blank = replace(blank, transform=make_chain(entry.transform, base_dir))
            at, also = (*place, "params"), ["n"] if code else []
            grid = known_params(document, at, generator, entry.params, also)
            for written in grid_points(document, at, grid):
                with reporting(document, at):
                    params = _resolve(generator, written)
                    defaulted = frozenset(params.keys() - written.keys() if code else ())
                    point = replace(blank, params=params, defaulted=defaulted)
                    for source in _completed(document, place, entry, point):
                        if found.setdefault(source.identity, source) is not source:
                            document.error(at, f"the grid point {written} is repeated")
                if len(found) > MAX_CELLS:
                    return list(found.values())
    return list(found.values())


def _find(entry: GeneratorEntry, base_dir: Path) -> tuple[Generator, UserFunction | None]:
    if entry.function is None:
        if entry.kind or entry.depends:
            raise InputError("kind and depends are for your own functions only")
        return GENERATORS[entry.family], None
    if entry.family in GENERATORS:
        raise InputError(f"{entry.family} is a built-in generator; give yours another name")
    code = UserFunction.find(entry.function, base_dir, entry.depends)
    if "n" in code.load().keys or code.load().first in ("", "rng", "seed"):
        raise InputError("a generator takes the length first: f(n, rng, **params)")
    return user_generator(code, entry.family, entry.kind or Kind.NOISE), code


def _resolve(generator: Generator, written: Params) -> dict[str, Any]:
    """A user's defaults are filled in too, since ``truth`` may name one of them."""
    caller = generator.caller
    if caller is None:
        return generator.resolve(written)
    try:
        n = TypeAdapter(Length).validate_python(written.get("n"))
    except ValidationError:
        message = f"the length is required, as a whole number from 2 to {MAX_SERIES_LENGTH:,}"
        raise ParameterError(generator.name, [(("n",), message)]) from None
    defaults = {
        key: value
        for key, value in caller.defaults.items()
        if type(value) in (int, float, str, bool) and key not in caller.supplied
    }
    return {"n": n} | defaults | generator.resolve(written, ["n"])


def _completed(
    document: Document, place: Location, entry: GeneratorEntry, source: Simulated
) -> list[Simulated]:
    """The source with the truth that the entry states, as a source for each window."""
    if entry.truth is not None:
        with reporting(document, (*place, "truth")):
            source = replace(source, stated_truths=_stated(entry.truth, source.params))
    with reporting(document, (*place, "transform")):
        spec = source.declared
        for at, step in enumerate(source.transform):
            if step.operator.drops_rows or _lacks_dates(step.operator.dates_unless, step.params):
                raise InputError(f"{step.name} needs a file's rows or dates; this is no file")
            check_latent(step.name, step.operator.needs_latent, [source], source.transform[:at])
            spec = check_suits(step, spec)
        if entry.truth is None and not spec.truths:
            document.warn(
                place, "these series have no known truth; to score them, give one: truth: {H: 0.5}"
            )
        elif entry.truth is None and any(step.code for step in source.transform):
            document.warn(
                (*place, "transform"),
                "the generator's truth is taken to hold after your step; confirm it with truth",
            )
        return windows_of(source)
    return []


def _lacks_dates(dates_unless: tuple[str, ...], params: Params) -> bool:
    return bool(dates_unless) and all(params[key] is None for key in dates_unless)


def _stated(truth: dict[str, float | str | None], params: Params) -> Truths:
    stated: dict[Estimand, float | None] = {}
    for name, given in truth.items():
        value = params.get(given, given) if isinstance(given, str) else given
        if value is not None and type(value) not in (int, float):
            raise InputError(f"{given!r} is neither a number nor a parameter that holds one")
        stated[Estimand.parse(name)] = None if value is None else float(value)
    try:
        return completed(stated)
    except ValueError as error:
        raise InputError(str(error)) from None
