"""Run every manifest that the PyPI package lrdbench 2.0.0 ships, from where it is installed.

    python benchmarks/peer_manifests.py --peer-python PEER_ENV/bin/python

Each run folder must pass our ``validate-output`` and the peer's. One manifest needs the nn extra.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from peer import peer_command, peer_suites


def check(manifest: Path, peer: Path, folder: str) -> tuple[bool, list[object]]:
    def call(*command: object) -> subprocess.CompletedProcess[str]:
        words = list(map(str, command))
        return subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)

    ours = (sys.executable, "-m", "lrdbench")
    started = time.perf_counter()
    run = call(*ours, "run", manifest)
    seconds = time.perf_counter() - started
    if run.returncode:
        return False, [manifest.stem, run.stderr.strip().splitlines()[-1]]
    result = dict(line.split("=", 1) for line in run.stdout.splitlines())["result_store"]
    valid = pd.read_parquet(Path(result, "raw/estimates.parquet"))["valid"]
    accepted = [
        call(*command, "validate-output", result).returncode == 0
        for command in (ours, [peer_command(peer)])
    ]
    verdicts = ["accepted" if each else "REJECTED" for each in accepted]
    return all(accepted), [manifest.stem, len(valid), (~valid).sum(), f"{seconds:.0f}", *verdicts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", type=Path, required=True)
    peer = parser.parse_args().peer_python.absolute()
    print("| Manifest | Fits | Invalid | Seconds | Our check | The peer's check |")
    print("| --- " * 6 + "|")
    outcomes = []
    with tempfile.TemporaryDirectory() as folder:
        for manifest in sorted(peer_suites(peer).glob("*.yaml")):
            passed, row = check(manifest, peer, folder)
            outcomes.append(passed)
            print(f"| {' | '.join(map(str, row))} |", flush=True)
    print(f"\n{sum(outcomes)} of {len(outcomes)} pass")
    sys.exit(0 if outcomes and all(outcomes) else 1)


if __name__ == "__main__":
    main()
