"""The machine code of one of a score's helper functions, for other scores that have its text.

A form is the types of a call's arguments, as plain text. Forms are all that passes from the fork
of one score to that of another, so reading one trusts nothing.
"""

import json
import warnings
from collections.abc import Iterable
from typing import Any

from numba import types
from numba.core import caching, compiler, environment

from lsfe.discovery.compiler.machine_code import (
    is_portable,
    library_of,
    pieces_of,
    sealed,
    unsealed,
)

_MOST_FORMS = 8
_NUMBERS = {str(kind): kind for kind in (*types.integer_domain, *types.real_domain, types.boolean)}


class HelperCode(caching.NullCache):
    """Numba's cache for one helper. `lacked` lists the forms that had to be compiled."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed
        self.lacked: list[str] = []

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if not (entry := self._entries().get(_form_of(sig))):
            return None
        pieces, description, signature = entry
        if not (library := library_of(pieces)):
            return None
        surroundings = environment.Environment.from_fndesc(description)  # type: ignore[no-untyped-call]
        return compiler.compile_result(  # type: ignore[no-untyped-call]
            typing_context=target_context.typing_context,
            target_context=target_context,
            entry_point=target_context.get_executable(library, description, surroundings),
            library=library,
            signature=signature,
            fndesc=description,
            environment=surroundings,
            objectmode=False,
            lifted=(),
        )

    def save_overload(self, sig: Any, cres: Any) -> None:
        if (form := _form_of(sig)) and is_portable(cres):
            self.lacked.append(form)

    def extended(self, dispatcher: Any, forms: Iterable[str]) -> bytes:
        """The code, with these forms too. `dispatcher` is the helper, and this is its cache."""
        entries = self._entries()
        for form in forms:
            arguments = tuple(map(_type_from, json.loads(form)))
            with warnings.catch_warnings(action="ignore"):
                dispatcher.compile(arguments)
            result = dispatcher.overloads[arguments]
            if pieces := pieces_of(result):
                result.fndesc.typemap = result.fndesc.calltypes = None
                entries[_form_of(arguments)] = pieces, result.fndesc, result.signature
        return sealed(dict(list(entries.items())[-_MOST_FORMS:]))

    def _entries(self) -> dict[str, Any]:
        return (self._packed and unsealed(self._packed)) or {}


def _form_of(arguments: Iterable[Any]) -> str:
    """Empty unless they are all numbers, arrays of numbers, or tuples of those."""
    plain = [_plain(kind) for kind in arguments]
    try:
        return json.dumps(plain) if list(map(_type_from, plain)) == list(arguments) else ""
    except ValueError:
        return ""


def _plain(kind: Any) -> object:
    if isinstance(kind, types.BaseAnonymousTuple):
        return {"tuple": [_plain(each) for each in kind.types]}  # type: ignore[attr-defined]
    if isinstance(kind, types.Array):
        return [str(kind.dtype), kind.ndim, kind.layout]
    if isinstance(kind, types.IntegerLiteral):
        return kind.literal_value
    return str(kind)


def _type_from(plain: object) -> Any:
    match plain:
        case str(name) if name in _NUMBERS:
            return _NUMBERS[name]
        case int(value):
            return types.IntegerLiteral(value)
        case [str(name), 1 | 2 | 3 as dimensions, "C" | "F" | "A" as layout] if name in _NUMBERS:
            return types.Array(_NUMBERS[name], int(dimensions), layout)
        case {"tuple": list(members)}:
            return types.Tuple([_type_from(each) for each in members])  # type: ignore[no-untyped-call]
    raise ValueError("not a plain type")
