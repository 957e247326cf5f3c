"""A command or a function in its environment. A function is called by `call_function.py` there."""

import json
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from lrdbench.core.errors import InputError
from lrdbench.core.identity import digest
from lrdbench.core.parameters import Params
from lrdbench.core.plugins.depends import files_under
from lrdbench.core.plugins.loading import split_reference
from lrdbench.core.plugins.provenance import Provenance, of_source
from lrdbench.estimators.commands import UserCommand
from lrdbench.estimators.conda.environment import Environment

_CALL_FUNCTION = Path(__file__).with_name("call_function.py")
# The only programs that may come from outside the environment.
_SHELLS = ("sh", "bash")


@dataclass(frozen=True, kw_only=True)
class CondaCommand(UserCommand):
    environment: Environment

    @classmethod
    def of(cls, command: UserCommand, environment: Environment) -> Self:
        own = command.provenance
        files = (*own.files, environment.file, *environment.companions)
        both = replace(command, provenance=Provenance(digest(own.key, environment.hash), files))
        return cls(**vars(both), environment=environment)

    def _found_again(self) -> Self:
        depends = map(str, self.depends)
        command = UserCommand.find(self.words, self.base_dir, depends, search_path=False)
        return self.of(command, self._environment_now())

    def _environment_now(self) -> Environment:
        return Environment.find(str(self.environment.file), self.base_dir)

    def key(self, params: Params) -> str:
        """Only a dry run asks for it before the environment is built, and then finds no fits."""
        environment = self.environment
        return digest(super().key(params), environment.is_built and environment.resolved())

    def require_program(self) -> None:
        """Or the machine's own Rscript, say, would silently serve."""
        program, folder = self.words[0], self.environment.prefix / "bin"
        if "/" not in program and program not in _SHELLS and not shutil.which(program, path=folder):
            raise InputError(f"{self.environment.file} has no {program}; add it to the file")

    def _variables(self) -> dict[str, str]:
        return self.environment.variables()


@dataclass(frozen=True, kw_only=True)
class CondaFunction(CondaCommand):
    batched: bool = False

    @classmethod
    def locate(
        cls, reference: str, base_dir: Path, depends: Iterable[str], environment: Environment
    ) -> Self:
        """Nothing is imported, since what it needs is not installed here."""
        where, name = split_reference(reference, base_dir)
        paths = tuple(base_dir / Path(path).expanduser() for path in depends)
        provenance = of_source(where, name, files_under(paths, base_dir))
        words = "python", str(_CALL_FUNCTION), where, name
        return cls.of(
            UserCommand(f"{where}:{name}", provenance, paths, base_dir, words=words), environment
        )

    def _found_again(self) -> Self:
        depends = map(str, self.depends)
        return self.locate(self.reference, self.base_dir, depends, self._environment_now())

    def _arguments(self, params: Params) -> list[str]:
        return [json.dumps({"params": dict(params), "batched": self.batched})]
