"""``lrdbench check-estimator``: the checks that built-in estimators pass, on a user's function."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from lrdbench.core.errors import InputError
from lrdbench.core.estimands import Estimand, Kind

app = typer.Typer()

EstimatorName = Annotated[
    str, typer.Argument(help="my_file.py:name, package.module:name or an estimator's name.")
]
ParamPairs = Annotated[
    list[str] | None,
    typer.Option(help="A parameter of the estimator, as key=value; repeat for several."),
]
Takes = Annotated[
    Kind, typer.Option(help="What the function expects: noise, or its running sum (a path).")
]
Batched = Annotated[
    bool, typer.Option("--batched", help="The function takes an array with one series per row.")
]


def parse_params(pairs: Iterable[str]) -> dict[str, Any]:
    """Each ``--param key=value``, with the value read as YAML."""
    from lrdbench.manifest.document import parse_document

    params: dict[str, Any] = {}
    for pair in pairs:
        if "=" not in pair:
            raise InputError(f"--param takes key=value, not {pair!r}")
        params |= parse_document(pair.replace("=", ": ", 1), "--param").data
    return params


@app.command()
def check_estimator(
    function: EstimatorName,
    param: ParamPairs = None,
    takes: Takes = Kind.NOISE,
    estimand: Annotated[
        str, typer.Option(help="What it returns: H, d, beta, tau (a timescale) or class (a score).")
    ] = "H",
    batched: Batched = False,
) -> None:
    """Check that an estimator is repeatable, ignores units and finds a known H; exit 1 if not."""
    from lrdbench.core.plugins.loading import UserFunction
    from lrdbench.estimators.configured import configure
    from lrdbench.estimators.contract import check_contract
    from lrdbench.estimators.plugins import find_method, wrap

    params = parse_params(param or ())
    if ":" in function:
        caller = UserFunction.find(function, Path.cwd()).load()
        method = wrap(
            caller, function.rpartition(":")[2], Estimand.parse(estimand), takes, batched=batched
        )
        checks = check_contract(configure(method, params))
    else:
        checks = check_contract(configure(find_method(function), params))
    for check in checks:
        print(f"{'pass' if check.passed else 'FAIL'}  {check.name}: {check.detail}")
    raise typer.Exit(0 if all(check.passed for check in checks) else 1)
