"""A conda environment: the files that describe it, and what it holds once it is built."""

import json
import os
import platform
import sys
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, Self

import yaml

from lrdbench.core.errors import InputError, LrdbenchError
from lrdbench.core.hashing import sha256
from lrdbench.core.identity import digest

# Under the working directory, beside the environments that Snakemake builds.
_BUILT = Path(".snakemake", "lrdbench-environments")
# These would lead an interpreter to the packages of another environment, such as ours.
_OTHER_PACKAGES = ("PYTHONPATH", "PYTHONHOME", "R_LIBS", "R_LIBS_USER", "R_HOME", "PERL5LIB")


@dataclass(frozen=True)
class Environment:
    file: Path
    # Snakemake's pin files and post-deploy script, which lie beside it.
    companions: tuple[Path, ...]
    # Of the content of all these.
    hash: str

    @classmethod
    def find(cls, given: str, base_dir: Path) -> Self:
        file = base_dir / Path(given).expanduser()
        if file.suffix not in (".yaml", ".yml") or not file.is_file():
            raise InputError(f"conda must name an environment's .yaml file; {file} is none")
        try:
            content = yaml.safe_load(file.read_bytes())
        except yaml.YAMLError as error:
            raise InputError(f"{file} is not valid YAML: {error}") from None
        if not isinstance(content, dict) or not isinstance(content.get("dependencies"), list):
            raise InputError(f"{file} needs a list of dependencies")
        beside = sorted(p for p in file.parent.iterdir() if p.name.startswith(f"{file.stem}."))
        companions = tuple(p for p in beside if p.name.endswith((".pin.txt", ".post-deploy.sh")))
        return cls(file, companions, digest([sha256(path) for path in (file, *companions)]))

    @property
    def lock(self) -> Path:
        """Where a run folder keeps its resolved packages. If there is such a file, it is built.

        The name ties it to this platform, and to the file as it is now.
        """
        where = f"{sys.platform}-{platform.machine()}"
        return self.file.with_name(f"{self.file.stem}-{where}-{self.hash[:8]}.lock.yaml")

    @property
    def to_build(self) -> dict[str, Path]:
        """The files for Snakemake, by their suffixes."""
        files = {path.name.removeprefix(self.file.stem): path for path in self.companions}
        if not self.lock.is_file():
            return files | {".yaml": self.file}
        return {k: p for k, p in files.items() if not k.endswith(".txt")} | {".yaml": self.lock}

    @property
    def record(self) -> Path:
        """Holds the variables that activating it has set."""
        return _BUILT / f"{digest(self.hash, sha256(self.to_build['.yaml']))}.json"

    @property
    def is_built(self) -> bool:
        return self.record.is_file() and (self.prefix / "conda-meta").is_dir()

    @property
    def prefix(self) -> Path:
        return Path(self._activation["CONDA_PREFIX"])

    @property
    def _activation(self) -> dict[str, str]:
        try:
            return json.loads(self.record.read_bytes())
        except FileNotFoundError:
            raise LrdbenchError(f"{self.file} is not built; lrdbench run builds it") from None

    def variables(self) -> dict[str, str]:
        """For a process that runs in it."""
        active = outer_variables() | self._activation | {"PYTHONNOUSERSITE": "1"}
        return active | {"PATH": os.pathsep.join([active["PATH"], *os.get_exec_path()])}

    def resolved(self) -> dict[str, Any]:
        """Its file, with the packages that it holds today in place of those that were asked for."""
        names = sorted(path.stem for path in self.prefix.glob("conda-meta/*.json"))
        packages: list[Any] = ["=".join(name.rsplit("-", 2)) for name in names]
        sites = {str(path.resolve()) for path in self.prefix.glob("lib/python*/site-packages")}
        from_pip = sorted(
            _requirement(found)
            for found in metadata.distributions(path=list(sites))
            if (found.read_text("INSTALLER") or "").strip() in ("pip", "uv")
            and not any(name.startswith(f"{found.name}-{found.version}-") for name in names)
        )
        packages += [{"pip": from_pip}] if from_pip else []
        return yaml.safe_load(self.file.read_bytes()) | {"dependencies": packages}


def outer_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _OTHER_PACKAGES}


def _requirement(found: metadata.Distribution) -> str:
    """A line for pip: by version or, if it came from a repository, by commit."""
    origin = json.loads(found.read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        return f"{found.name} @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return f"{found.name} @ {origin['url']}" if origin else f"{found.name}=={found.version}"
