"""Where the PyPI package lrdbench 2.0.0 keeps its command and manifests, in its own environment."""

import subprocess
from pathlib import Path


def peer_command(python: Path) -> Path:
    return python.with_name("lrdbench")


def peer_suites(python: Path) -> Path:
    ask = "import sysconfig; print(sysconfig.get_path('purelib'))"
    packages = subprocess.run([python, "-c", ask], capture_output=True, text=True, check=True)
    return Path(packages.stdout.strip(), "lrdbench", "configs", "suites")
