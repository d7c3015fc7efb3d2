"""A disk cache for compiled code, keyed by content.

Numba's own cache notices a change only in a function's own file, and so serves stale code once a
callee changes. It also shares an index between processes, which race for it.
"""

import functools
import gc
import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import caching, compiler, registry, serialize
from numba.core.runtime import rtsys

from lsfe.discovery.compiler.native.cache_folder import entry_name, read_entry, write_entry


class ContentCache(caching.NullCache):
    """One file for each signature of a function. A cache that cannot be used is only a miss."""

    def __init__(self, name: str, content: Callable[[], str]) -> None:
        self._name = name
        self._content = content

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if not (entry := read_entry(self._entry_for(sig))):
            return None
        # Numba's cache would refresh the whole context here, which imports most of the compiler.
        rtsys.initialize(target_context)
        return compiler.CompileResult._rebuild(target_context, *pickle.loads(entry))

    def save_overload(self, sig: Any, cres: Any) -> None:
        cres.library.get_pointer_to_function(cres.fndesc.llvm_func_name)  # This assembles it.
        if not cres.library.has_dynamic_globals:
            write_entry(self._entry_for(sig), serialize.dumps(cres._reduce()))
        # The compiler's objects stay. This makes them old, without a collection's look at each.
        if not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()

    def _entry_for(self, sig: Any) -> str:
        return entry_name(self._name, repr((self._content(), str(sig), foundations())))


def foundations() -> object:
    """What all machine code depends on: the processor, the libraries' releases and this package."""
    machine = registry.cpu_target.target_context.codegen().magic_tuple()
    return machine, sys.implementation.cache_tag, numba.__version__, np.__version__, _OWN_FILES


@functools.cache
def digest_of(path: Path) -> str:
    """Ask at import: a file may be replaced between then and the first use of its functions."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


_OWN_FILES = [digest_of(path) for path in sorted(Path(__file__).parent.glob("*.py"))]


def content_of(function: Callable[..., Any]) -> str:
    """The files of every function that this one can reach, and the constants that they read."""
    parts, seen, waiting = set(), set(), [function]
    while waiting:
        current = waiting.pop()
        if current in seen:
            continue
        seen.add(current)
        parts.add(digest_of(Path(current.__code__.co_filename)))
        for name in _names_in(current.__code__):
            value = current.__globals__.get(name)
            value = getattr(value, "py_func", value)
            if inspect.isfunction(value):
                waiting.append(value)
            elif isinstance(value, int | float | tuple | np.generic):
                parts.add(f"{current.__module__}.{name}={value!r}")
            elif isinstance(value, ModuleType) and value.__name__.startswith("lsfe."):
                raise TypeError(f"{current.__name__} must import names from {name}, not the module")
    return repr(sorted(parts))


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
