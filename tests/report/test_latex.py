import shutil
import subprocess

import pytest
from evaluation.studies import fgn
from report.report_aids import AWKWARD, as_study, with_errors

from lrdbench.report.latex.escaping import escape
from lrdbench.report.latex.tables import latex_files

needs_pdflatex = pytest.mark.skipif(
    not shutil.which("pdflatex"), reason="pdflatex is not installed"
)


def compile_in(folder, name="all_tables"):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", name]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log
    assert "Overfull" not in log and "too large" not in log, log


def test_metrics_are_estimators_by_h_and_n_with_errors():
    cells = [fgn(H, 2, n=n) for n in (64, 128) for H in (0.5, 0.8)]
    points = [0.51, 0.53, 0.7, 0.8, 0.5, 0.52, 0.79, 0.83]
    text = latex_files(as_study(cells, {"A": points}, ["bias"]))["latex/metrics_summary.tex"]
    assert r"Estimator & H = 0.5 & H = 0.8 \\" in text
    assert "n=64} \\\\\nA & 0.020 (0.010) & $-$0.050 (0.050) \\\\" in text
    assert "n=128} \\\\\nA & 0.010 (0.010) & 0.010 (0.020) \\\\" in text


@needs_pdflatex
def test_the_tables_of_a_run_compile_and_fit(simulated_run, tmp_path):
    shutil.copytree(simulated_run / "latex", tmp_path, dirs_exist_ok=True)
    compile_in(tmp_path)
    assert (simulated_run / "figures/degradation_curve.pdf").read_bytes().startswith(b"%PDF")


@needs_pdflatex
def test_wide_and_long_tables_are_split_to_fit(tmp_path):
    names = [*AWKWARD, "W" * 70, "漢字" * 4, r"\input{/none}", "[x]", *map(str, range(10))]
    cells = [fgn(H / 10, 2, n=n) for n in (64, 128, 256) for H in range(1, 10)]
    study = with_errors(
        cells, dict.fromkeys(names, 0.1), ["rmse", "pairwise_estimator_disagreement"]
    )
    for path, text in latex_files(study).items():
        (tmp_path / path.removeprefix("latex/")).write_text(text, encoding="utf-8")
    compile_in(tmp_path)


@needs_pdflatex
def test_any_character_compiles_without_further_packages(tmp_path):
    characters = " ".join(map(chr, [*range(0x400), 0x2212, 0x2028, 0x1F600]))
    body = rf"\documentclass{{article}}\begin{{document}}\raggedright {escape(characters)}"
    (tmp_path / "plain.tex").write_text(body + r"\end{document}", encoding="utf-8")
    compile_in(tmp_path, "plain")


@needs_pdflatex
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_names_print_as_themselves(tmp_path):
    names = [*AWKWARD, r"\relax--~#'`"]
    body = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern}\begin{document}"
    body += r"\par ".join(map(escape, names)) + r"\end{document}"
    (tmp_path / "names.tex").write_text(body, encoding="utf-8")
    compile_in(tmp_path, "names")
    printed = subprocess.check_output(["pdftotext", tmp_path / "names.pdf", "-"]).decode()
    assert printed.splitlines()[: len(names)] == names
