"""From a score's text to machine code.

The entry point is rewritten to take one `Family`, and the calls that Numba lacks or runs slowly
are pointed at `numerics`. Only definitions are executed here, never the text's other statements.
"""

import ast
import hashlib
import inspect
import math
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np

from lsfe.discovery.compiler import numerics
from lsfe.discovery.compiler.native.cache import ContentCache, digest_of, foundations
from lsfe.discovery.compiler.native.compilation import UNWRAPPED, address_of
from lsfe.discovery.compiler.native.intrinsics import shaped
from lsfe.discovery.compiler.native.lowering import ScorePipeline
from lsfe.discovery.compiler.numerics.reductions import REDUCTIONS, reduction
from lsfe.discovery.compiler.numerics.selection import is_mask, selected
from lsfe.discovery.compiler.numerics.special import REPLACEMENTS
from lsfe.discovery.compiler.refusals import explained
from lsfe.discovery.statistics.family import Family, reader_of
from lsfe.scores.form import Score

_JOINERS: dict[str, tuple[Callable[..., Any], ...]] = {
    "vstack": (np.asarray, np.atleast_2d),
    "hstack": (np.asarray, np.atleast_1d),
    "column_stack": (np.asarray,),
    "stack": (np.asarray,),
    "concatenate": (np.asarray,),
}
_SOURCES = (Path(__file__), *sorted(Path(numerics.__file__).parent.glob("*.py")))
_DIGESTS = [digest_of(path) for path in _SOURCES]


class NotCompiled(Exception):
    """Why a score runs in the interpreter, in one line that its author can act on."""


def compile_score(
    score: Score, function: Callable[..., Any], caches: Mapping[str, Any] | None = None
) -> tuple[Any, int]:
    """The compiled score and its address. Raises NotCompiled.

    `caches` are Numba's kind, by the name of the helper whose code they may hold.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            dispatcher = _translate(score, function, caches or {})
            return dispatcher, address_of(dispatcher, Family._numba_type_)
    except Exception as error:  # Numba refuses code with errors of many types.
        raise NotCompiled(explained(error, score.source)) from None


def translate_helpers(
    source: str, names: Mapping[str, Any], caches: Mapping[str, Any]
) -> dict[str, Any]:
    """The functions of a text without an entry point, ready to compile. `names` are its globals."""
    namespace = _namespace_for(names)
    definitions = _rewritten(source, namespace, ())
    _define(definitions, namespace, repr(_statements(source)), caches)
    return namespace


def setting_of(statistics: Sequence[str] = ()) -> str:
    """All that the code of a function of these statistics depends on, but for its own text."""
    readers = [reader_of(name, slot) for slot, name in enumerate(statistics)]
    return repr((foundations(), _DIGESTS, Family._numba_type_.name, readers))


def _translate(score: Score, function: Callable[..., Any], caches: Mapping[str, Any]) -> Any:
    namespace = _namespace_for(
        {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
    )
    definitions = _rewritten(score.source, namespace, score.hooks)
    _take_family(definitions[score.entry_point], score)
    surroundings = repr(_statements(score.source))
    if score.trusted:
        numbers = {k: v for k, v in namespace.items() if isinstance(v, int | float | tuple)}
        surroundings += repr((numbers, _DIGESTS))
    content = _define(definitions, namespace, surroundings, caches)
    entry_point: Any = namespace[score.entry_point]
    if score.trusted:
        entry_point._cache = ContentCache("score", lambda: content)
    return entry_point


def _namespace_for(names: Mapping[str, Any]) -> dict[str, Any]:
    # Numba imports the module of this name when it loads the code again.
    return {"np": np, "math": math, **names, "_shaped": shaped, "__name__": __name__}


def _rewritten(
    source: str, namespace: dict[str, Any], skipped: Collection[str]
) -> dict[str, ast.FunctionDef]:
    return {
        node.name: _Rewriter(namespace).visit(node)
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef) and node.name not in skipped
    }


def _define(
    definitions: dict[str, ast.FunctionDef],
    namespace: dict[str, Any],
    surroundings: str,
    caches: Mapping[str, Any],
) -> str:
    """Put a dispatcher for each function in the namespace. Returns all that their code rests on."""
    module = ast.fix_missing_locations(ast.Module(list(definitions.values()), []))
    exec(compile(module, "<score>", "exec"), namespace)
    content = ast.dump(module) + surroundings
    # Symbols are global to the process, and every score is called `score`.
    suffix = hashlib.sha256(content.encode()).hexdigest()[:16]
    jit = numba.njit(boundscheck=True, pipeline_class=ScorePipeline, **UNWRAPPED)
    for name in definitions:
        namespace[name].__qualname__ += suffix
        namespace[name] = jit(namespace[name])
        if name in caches:
            namespace[name]._cache = caches[name]
    return content


def _statements(source: str) -> list[str]:
    """What the text does at the top level, which decides the globals of its functions."""
    body = ast.parse(source).body
    return [ast.dump(node) for node in body if not isinstance(node, ast.FunctionDef)]


def _take_family(definition: ast.FunctionDef, score: Score) -> None:
    """Read the parameters from a family. Constants are read too, so tuning never recompiles."""
    values = [reader_of(name, slot) for slot, name in enumerate(score.statistics)]
    values += [f"_family.constants[{index}]" for index in range(len(score.constants))]
    parameters = (*definition.args.posonlyargs, *definition.args.args)
    reads = [f"{p.arg} = {value}" for p, value in zip(parameters, values, strict=True)]
    definition.body[:0] = ast.parse("\n".join(reads)).body
    definition.args = ast.arguments([], [ast.arg("_family")], None, [], [], None, [])


class _Rewriter(ast.NodeTransformer):
    """Rewrites one function. What it calls instead is added to the namespace."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._locals: set[str] = set()
        self._masks: set[str] = set()

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if node.decorator_list:
            raise NotImplementedError(f"`{node.name}` has a decorator")
        node.returns = None
        for part in ast.walk(node):
            if isinstance(part, ast.arg):
                part.annotation = None
                self._locals.add(part.arg)
            elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                self._locals.add(part.id)
        return self.generic_visit(node)

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.AST:
        exec(compile(ast.Module([node], []), "<score>", "exec"), self._namespace)
        return ast.Pass()

    visit_ImportFrom = visit_Import

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if is_mask(node.value, self._masks):
            self._masks.update(target.id for target in node.targets if isinstance(target, ast.Name))
        return self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load) and is_mask(node.slice, self._masks):
            return self._call(selected, [node.value, node.slice])
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        callee = self._resolve(node.func)
        name = getattr(callee, "__name__", "")
        if callee is None and isinstance(node.func, ast.Attribute):
            return self._reduce(node, node.func.attr, [node.func.value, *node.args])
        if not _is_from_library(callee, name):
            return node
        if name in _JOINERS and node.args and isinstance(node.args[0], ast.List | ast.Tuple):
            node.args[0] = self._joinable(name, node.args[0].elts)
        if name in REPLACEMENTS and not node.keywords:
            return self._call(REPLACEMENTS[name], node.args)
        return self._reduce(node, name, node.args)

    def _joinable(self, joiner: str, parts: list[ast.expr]) -> ast.Tuple:
        """Numba joins only a tuple of arrays, all with the same number of dimensions."""
        for convert in _JOINERS[joiner]:
            parts = [self._call(convert, [part]) for part in parts]
        return ast.Tuple(parts, ast.Load())

    def _reduce(self, node: ast.Call, name: str, arguments: list[ast.expr]) -> ast.AST:
        options = {keyword.arg: keyword.value for keyword in node.keywords}
        if len(arguments) == 2:
            options["axis"] = arguments[1]
        if name not in REDUCTIONS or len(arguments) > 2 or set(options) - {"axis", "keepdims"}:
            return node
        try:
            values = {key: ast.literal_eval(value) for key, value in options.items()}
        except ValueError:
            return node
        function = reduction(name, values.get("axis"), values.get("keepdims", False))
        return self._call(function, arguments[:1])

    def _call(self, function: Callable[..., Any], arguments: list[ast.expr]) -> ast.Call:
        name = f"_{function.__name__}"
        self._namespace[name] = function
        return ast.Call(ast.Name(name, ast.Load()), arguments, [])

    def _resolve(self, node: ast.expr) -> Any:
        """The global, or the member of a module, that an expression names. Otherwise None."""
        if isinstance(node, ast.Name) and node.id not in self._locals:
            return self._namespace.get(node.id)
        if isinstance(node, ast.Attribute):
            owner = self._resolve(node.value)
            return getattr(owner, node.attr) if isinstance(owner, ModuleType) else None
        return None


def _is_from_library(callee: Any, name: str) -> bool:
    """Whether this is NumPy's or SciPy's function, and not the score's own of the same name."""
    origin = getattr(callee, "__module__", None) or ""
    return bool(name) and (isinstance(callee, np.ufunc) or origin.startswith(("numpy", "scipy")))
