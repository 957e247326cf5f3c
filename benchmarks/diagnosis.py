"""How often `lrdbench.diagnose` gives each verdict on series whose truth is known.

Prints the Markdown tables of docs/diagnosis.md:

    python benchmarks/diagnosis.py [--replicates 500] [--seed 2048] [--only TEXT]
"""

import argparse
import time
import zlib
from collections import Counter

import numpy as np
from diagnosis_cases import DEVELOPMENT, HELD_OUT
from diagnosis_series import Case, white

import lrdbench

VERDICTS = ("long_memory", "short_memory", "antipersistent", "nonstationary", "inconclusive")


def draws(case: Case, replicates: int, seed: int) -> list[np.ndarray]:
    rng = np.random.default_rng([seed, zlib.crc32(case.name.encode())])
    return [case.make(rng, case.n) for _ in range(replicates)]


def row(case: Case, results: list) -> str:
    counts = Counter(result.verdict for result in results)
    # An interval for the increments does not cover the H of the series, nor the other way round.
    comparable = [
        result
        for result in results
        if result.H is not None and (result.verdict == "nonstationary") == case.path
    ]
    covered = sum(result.ci_low <= case.H <= result.ci_high for result in comparable)
    cells = [f"{100 * counts[verdict] / len(results):.1f}" for verdict in VERDICTS]
    cells.append(f"{100 * covered / len(results):.1f}")
    for values in ([r.H for r in comparable], [r.ci_high - r.ci_low for r in comparable]):
        cells.append(f"{np.median(values):.2f}" if values else "")
    return f"| {case.name} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, default=500)
    parser.add_argument("--seed", type=int, default=2048)
    parser.add_argument("--only", default="", help="run the tables or cases that have this text")
    options = parser.parse_args()
    lrdbench.diagnose(white(np.random.default_rng(0), 2048))  # compiles
    for title, cases in (DEVELOPMENT | HELD_OUT).items():
        chosen = [case for case in cases if options.only in f"{title} {case.name}"]
        if not chosen:
            continue
        print(f"\n### {title}\n")
        print("| Series | Long | Short | Anti | Nonstat. | Inconcl. | Covers | H | Width |")
        print("|---" + "|--:" * 8 + "|")
        seconds = 0.0
        for case in chosen:
            series = draws(case, options.replicates, options.seed)
            started = time.process_time()
            results = [lrdbench.diagnose(x) for x in series]
            seconds += time.process_time() - started
            print(row(case, results), flush=True)
        print(f"\n{1000 * seconds / len(chosen) / options.replicates:.0f} ms of CPU a series.")


if __name__ == "__main__":
    main()
