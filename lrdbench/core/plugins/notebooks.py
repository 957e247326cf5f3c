"""A function that lives in a notebook or a script, written to a file that workers can import."""

import base64
import dis
import hashlib
import inspect
import io
import sys
import textwrap
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from lrdbench.core.errors import InputError
from lrdbench.core.identity import slug

FOLDER = ".lrdbench"
_MODULE = '''"""A function from a notebook or a script, with the values that it used.

It loads in Python {python} only.
"""

{source}
import base64
import pickle
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # what it uses, so that an edit or an upgrade is noticed
    pass
{imports}
{name} = pickle.loads(base64.b64decode({payload!r}))
'''


class _Pickler(cloudpickle.Pickler):
    """Notes the modules that the function refers to."""

    modules: set[str]

    def persistent_id(self, value: Any) -> None:
        if isinstance(value, CodeType):
            steps = dis.get_instructions(value)
            self.modules.update(step.argval for step in steps if step.opname == "IMPORT_NAME")
        elif isinstance(value, ModuleType):
            self.modules.add(value.__name__)
        elif callable(value):
            self.modules.add(str(getattr(value, "__module__", "")))


def reference_to(function: Callable[..., Any], base_dir: Path) -> str:
    """``module:name`` if a worker could import it; otherwise that of a file that holds it."""
    name = getattr(function, "__name__", "")
    module = sys.modules.get(getattr(function, "__module__", ""))
    importable = module and module.__name__ != "__main__" and module.__spec__
    if module and importable and getattr(module, name, None) is function:
        return f"{module.__name__}:{name}"
    name = name if name.isidentifier() else "function"
    text = _module_text(function, name).encode()
    file = Path(FOLDER, f"{slug(name)}-{hashlib.sha256(text).hexdigest()[:12]}.py")
    (base_dir / FOLDER).mkdir(parents=True, exist_ok=True)
    if not (base_dir / file).is_file() or (base_dir / file).read_bytes() != text:
        (base_dir / file).write_bytes(text)
    return f"{file.as_posix()}:{name}"


def _module_text(function: Callable[..., Any], name: str) -> str:
    stream = io.BytesIO()
    pickler = _Pickler(stream)
    pickler.modules = set()
    try:
        pickler.dump(function)
    except Exception as error:
        raise InputError(
            f"{name} cannot be sent to a worker ({error}); put it in a file and name that"
        ) from None
    source = ""
    with suppress(OSError, TypeError):
        source = inspect.getsource(function)
    used = (m for m in pickler.modules if all(map(str.isidentifier, m.split("."))))
    return _MODULE.format(
        python="{}.{}".format(*sys.version_info),
        source=textwrap.indent(source, "# ", lambda line: True),
        imports="".join(f"    import {m}\n" for m in sorted(used) if m not in ("__main__", "None")),
        name=name,
        payload=base64.b64encode(stream.getvalue()).decode(),
    )
