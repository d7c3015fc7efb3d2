"""From untrusted text to a checked tree, and from there to functions."""

import ast
import builtins
import dis
import functools
import traceback
import warnings
from collections.abc import Iterator
from types import CodeType
from typing import Any

from lsfe_sandbox.errors import Misbehaviour
from lsfe_sandbox.policy import NumericPolicy
from lsfe_sandbox.purity import require_stateless
from lsfe_sandbox.vocabulary import BUILTINS, IMPLICIT_MODULES

MAX_CHARACTERS = 100_000
FILE_NAME = "<score>"

# `site` and notebooks add the last ones, in whatever process runs a copy of the text.
_HIDDEN_BUILTINS = {*vars(builtins), "exit", "quit", "help", "display", "get_ipython"} - BUILTINS


def check(source: str) -> None:
    """Raise Misbehaviour, naming the line and a remedy, unless the policy accepts the text.

    Nothing is run.
    """
    _checked(source, simplified=False)


def imports_of(source: str) -> set[str]:
    """The modules that checked text needs, so that a warm parent can import them only once."""
    modules: set[str] = set()
    for node in ast.walk(_checked(source)):
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules.add(node.module)
    return {"scipy.special" if module == "scipy" else module for module in modules}


def plain_text(source: str) -> str:
    """Checked text as `load` runs it: with every import, without comments, types or printing."""
    return ast.unparse(_checked(source))


def line_of(error: BaseException | None) -> int | None:
    """The line of loaded text at which an exception was raised, if it was raised in any."""
    frames = traceback.walk_tb(error.__traceback__ if error else None)
    lines = [line for frame, line in frames if frame.f_code.co_filename == FILE_NAME]
    return lines[-1] if lines else None


def load(source: str) -> dict[str, Any]:
    """Check the text, run its top level and return its names. Call this only inside a fork."""
    allowed = {name: getattr(builtins, name) for name in BUILTINS}
    # NumPy imports lazily through its caller's builtins. The code itself cannot name `__import__`.
    allowed.update(__import__=__import__, print=lambda *values, **options: None)
    namespace: dict[str, Any] = {"__builtins__": allowed, "__name__": "score"}
    exec(_compiled(_checked(source)), namespace)
    return namespace


@functools.lru_cache(maxsize=16)
def _checked(source: str, *, simplified: bool = True) -> ast.Module:
    """Callers share the tree, and so must not change it."""
    if len(source) > MAX_CHARACTERS:
        raise Misbehaviour(f"the text is longer than {MAX_CHARACTERS:,} characters; shorten it")
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
        NumericPolicy().visit(module)
        require_stateless(module)
        implicit = _resolve_names(_compiled(module))
        if simplified:
            _simplify(module, implicit)
    except SyntaxError as error:
        raise Misbehaviour(f"line {error.lineno or 1}: {error.msg}") from None
    except (RecursionError, MemoryError):
        raise Misbehaviour("the text is nested too deeply; split up its expressions") from None
    except ValueError as error:
        raise Misbehaviour(f"the text cannot be read as Python: {error}") from None
    return module


def _compiled(module: ast.Module) -> CodeType:
    with warnings.catch_warnings(action="ignore"):
        return compile(ast.fix_missing_locations(module), FILE_NAME, "exec", dont_inherit=True)


def _resolve_names(code: CodeType) -> list[str]:
    """Refuse global names that are not offered. Return the modules used without an import."""
    uses = list(_global_names(code))
    defined = {name for name, _, stored in uses if stored}
    for name, line, stored in uses:
        if name in _HIDDEN_BUILTINS and name != "__doc__":
            advice = "choose another name" if stored else "use arithmetic, numpy and math"
            raise Misbehaviour(f"line {line}: the builtin `{name}` is not available; {advice}")
        if name not in defined and name not in BUILTINS and name not in IMPLICIT_MODULES:
            raise Misbehaviour(
                f"line {line}: `{name}` is not defined; make it a parameter, or define or import it"
            )
    return sorted(IMPLICIT_MODULES.keys() & {name for name, _, _ in uses} - defined)


def _global_names(code: CodeType) -> Iterator[tuple[str, int | None, bool]]:
    """Each use of a global name, its line, and whether it is a store: the compiler knows scopes."""
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME", "STORE_NAME"):
            line = instruction.positions.lineno if instruction.positions else None
            yield instruction.argval, line, instruction.opname == "STORE_NAME"
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _simplify(module: ast.Module, implicit: list[str]) -> None:
    """Move imports to the top and drop `print` statements: Numba can compile neither."""
    simplifier = _Simplifier(module)
    simplifier.visit(module)
    imports: list[ast.stmt] = [
        ast.Import([ast.alias(IMPLICIT_MODULES[name], None if name == "math" else name)])
        for name in implicit
    ]
    module.body[:0] = [*imports, *simplifier.hoisted]
    for node in ast.walk(module):
        if isinstance(node, ast.Module | ast.FunctionDef):
            node.body = [line for line in node.body if not isinstance(line, ast.Pass)] or node.body
    ast.fix_missing_locations(module)


class _Simplifier(ast.NodeTransformer):
    def __init__(self, module: ast.Module) -> None:
        self.hoisted: list[ast.stmt] = []
        self._top_level = set(module.body)
        self._meanings: dict[str, set[str]] = {name: {""} for name in BUILTINS}
        self._meanings.update({name: {module} for name, module in IMPLICIT_MODULES.items()})
        for node in ast.walk(module):
            for name, meaning in _bindings(node):
                self._meanings.setdefault(name, set()).add(meaning)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        match node.value:
            case ast.Call(ast.Name("print")):
                return ast.copy_location(ast.Pass(), node)
        return node

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.AST:
        # An import stays where it is if its name means something else in another scope.
        if node in self._top_level or any(len(self._meanings[n]) > 1 for n, _ in _bindings(node)):
            return node
        self.hoisted.append(node)
        return ast.copy_location(ast.Pass(), node)

    visit_ImportFrom = visit_Import


def _bindings(node: ast.AST) -> Iterator[tuple[str, str]]:
    """The names that a node binds, each with what it imports, or with "" if it imports nothing."""
    match node:
        case ast.Import(names):
            for alias in names:
                root = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (root, root)
        case ast.ImportFrom(module, names):
            for alias in names:
                yield alias.asname or alias.name, f"{module}.{alias.name}"
        case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.arg(name):
            yield name, ""
