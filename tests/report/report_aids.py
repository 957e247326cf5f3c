"""Studies with chosen errors, and ways to read what the report makes of them."""

import html
import re
from dataclasses import replace

import numpy as np
from evaluation import studies

from lrdbench.manifest.outline import outline_of
from lrdbench.report.render import Extras, render
from lrdbench.report.views.study import Study

AWKWARD = ["<script>", "a_b & 5% $x^{2}$", "=1+1", "../x", "007", "Ångström"]


def with_errors(cells, spreads, metrics=("rmse",), seed=0, **settings):
    """Each estimator gives H plus normal noise; a spread of NaN in a cell fails every fit there."""
    rng = np.random.default_rng(seed)
    sizes = [cell.size for cell in cells]
    truth = np.repeat([cell.source.params.get("H", 0.5) for cell in cells], sizes)
    points = {
        name: truth
        + np.repeat(np.broadcast_to(sd, len(cells)), sizes) * rng.normal(size=truth.size)
        for name, sd in spreads.items()
    }
    return as_study(cells, points, metrics, **settings)


def as_study(cells, points, metrics, **settings):
    made = studies.study(cells, points, metrics, **{"report": {"figure_set": []}} | settings)
    run = made.run
    reasons = np.where(run.estimates["valid"], "", "insufficient_signal_for_a: needs 100 points")
    estimates = run.estimates.assign(failure_reason=reasons, warnings="")
    return Study(replace(run, estimates=estimates), outline_of(made.manifest))


def files_of(study, **extras):
    given = {"artefacts": ["tables/per_stratum_metrics.csv"], "values": None} | extras
    return dict(render(study.run, study.outline, Extras(**given)))


def words(page, section=None):
    """The text of the page, or of one section."""
    page = page.decode()
    if section:
        page = page.partition(f'<section id="{section}">')[2].partition("</section>")[0]
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page)).split())


def said(study, section="summary", **extras):
    return words(files_of(study, **extras)["html/report.html"], section)
