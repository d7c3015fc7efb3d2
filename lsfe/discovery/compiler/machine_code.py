"""Compiled functions as bytes, so that a later fork, on any worker, need not compile them again.

The bytes come from a fork that held untrusted code. They are opened only in another confined fork
that holds all of that code; to the driver, the workers and the warm parents they are opaque.
"""

import pickle
import zlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from numba.core import registry

from lsfe.discovery.compiler.binding import Scorer
from lsfe.discovery.compiler.translation import setting_of
from lsfe.scores.form import Score

# Numba fills these in, by address, for functions that call each other.
_MUTUAL_CALL = ".numba.unresolved"


class Piece(NamedTuple):
    """One function's object code, and the symbols that it needs to find in the process."""

    symbol: str
    needed: list[str]
    code: bytes


_loaded: dict[str, tuple[Piece, Any]] = {}


def pack(scorer: Scorer) -> bytes:
    """The code, or why there is none. Empty if the code is valid only in this process."""
    content: object = scorer.not_compiled
    if scorer.compiled:
        (result,) = scorer.owner.overloads.values()
        if not (content := pieces_of(result)):
            return b""
    return sealed(content, scorer.score.statistics)


def unpack(packed: bytes, score: Score, function: Callable[..., Any]) -> Scorer | None:
    """None if the code is for another processor or release, or calls what this process lacks."""
    content = unsealed(packed, score.statistics)
    if isinstance(content, str):
        return Scorer(score, function, not_compiled=content)
    if not (content and (library := library_of(content))):
        return None
    return Scorer(score, function, library, library.get_pointer_to_function(content[-1].symbol))


def sealed(content: object, statistics: Sequence[str] = ()) -> bytes:
    return zlib.compress(pickle.dumps((setting_of(statistics), pickle.dumps(content))), 1)


def unsealed(packed: bytes, statistics: Sequence[str] = ()) -> Any:
    """None if it is for another processor or release."""
    setting, content = pickle.loads(zlib.decompress(packed))
    return pickle.loads(content) if setting == setting_of(statistics) else None


def is_portable(result: Any) -> bool:
    """Whether a compiled function is valid in another process."""
    names = (each.name for each in result.library._final_module.global_variables)
    return not result.library.has_dynamic_globals and not any(_MUTUAL_CALL in n for n in names)


def pieces_of(result: Any) -> list[Piece]:
    """A compiled function, after all the loaded ones that it calls. Empty unless it is portable."""
    library, symbol = result.library, result.fndesc.llvm_func_name
    if symbol in _loaded:
        return _after_callees(_loaded[symbol][0])
    if not is_portable(result):
        return []
    library.get_pointer_to_function(symbol)  # This assembles it.
    symbols = (*library._final_module.functions, *library._final_module.global_variables)
    needed = [each.name for each in symbols if each.is_declaration and _is_defined(each.name)]
    return _after_callees(Piece(symbol, needed, library._get_compiled_object()))


def library_of(pieces: Sequence[Piece]) -> Any:
    """Load the pieces, and return the last one's library. None if they call what is not here."""
    for piece in pieces:
        if piece.symbol in _loaded:
            continue
        if not all(map(_is_defined, piece.needed)):
            return None
        library = _generator().create_library(piece.symbol)
        library.enable_object_caching()
        library._set_compiled_object(piece.code)
        library._finalize_final_module()
        library._codegen._engine._defined_symbols.add(piece.symbol)
        library.is_lent = True
        _loaded[piece.symbol] = piece, library
    return _loaded[pieces[-1].symbol][1]


def _after_callees(piece: Piece) -> list[Piece]:
    callees = (_loaded[name][0] for name in piece.needed if name in _loaded)
    earlier = {each.symbol: each for callee in callees for each in _after_callees(callee)}
    return [*earlier.values(), piece]


def _generator() -> Any:
    return registry.cpu_target.target_context.codegen()


def _is_defined(symbol: str) -> bool:
    return bool(_generator()._engine.is_symbol_defined(symbol))
