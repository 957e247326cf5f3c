"""Module names that say where a user's file lies, so that any process can import it by name.

A function that starts processes sends them its helpers as pickles, which hold only such a name.
"""

import base64
import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import Any

# Makes this module a package, so that importing one of those names imports it first.
__path__: list[str] = []


def module_name(file: str) -> str:
    return f"{__name__}.{base64.b32encode(os.fsencode(file)).decode().replace('=', '_')}"


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, spelt = name.rpartition(".")
        if package != __name__:
            return None
        file = Path(os.fsdecode(base64.b32decode(spelt.replace("_", "="))))
        if str(file.parent) not in sys.path:
            sys.path.append(str(file.parent))
        return spec_from_file_location(name, file)


sys.meta_path.append(_Finder)
