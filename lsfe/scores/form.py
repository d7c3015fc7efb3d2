"""What a score's text says about it. Nothing here runs the text."""

import ast
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from lsfe.dataset import Kind
from lsfe.errors import ScoreError
from lsfe.scores.statistics import (
    HOOKS,
    KIND_OF_SOURCE,
    STATISTICS,
    names_from,
    offered_for,
    sources_of,
)
from lsfe.wording import printable

SIZES = names_from("sizes")
RAW = names_from("raw")
ENTRY_POINTS = ("score", "subscoreLLM")


@dataclass(frozen=True)
class Score:
    """A score's text and signature.

    Its function is called with the `statistics`, then the values of the `constants`, by position.
    `trusted` is true only of text that lsfe itself wrote; any other text runs in the sandbox.
    `hooks` are the functions by which it looks at the table first.
    """

    source: str
    entry_point: str
    idea: str
    statistics: tuple[str, ...]
    constants: Mapping[str, float]
    trusted: bool = False
    hooks: tuple[str, ...] = ()

    @property
    def kind(self) -> Kind | None:
        """The data that it reads. None if it names no statistic of one kind, as a raw score."""
        kinds = [KIND_OF_SOURCE[source] for source in sources_of(self.statistics)]
        return "mixed" if len(kinds) > 1 else next(iter(kinds), None)

    @property
    def size(self) -> int:
        """Its statements and expressions. The time that it takes to compile follows this."""
        nodes = ast.walk(ast.parse(self.source))
        return sum(isinstance(node, ast.stmt | ast.expr) for node in nodes)

    @property
    def tunable(self) -> dict[str, float]:
        """Its constants, less those that it names in quotes for `table_values` to replace."""
        nodes = ast.walk(ast.parse(self.source)) if "table_values" in self.hooks else ()
        quoted = {node.value for node in nodes if isinstance(node, ast.Constant)}
        return {name: value for name, value in self.constants.items() if name not in quoted}

    def require_kind(self, kind: Kind) -> None:
        """Raise ScoreError unless the score can read data of this kind. A mixed score reads any."""
        if self.kind not in (None, "mixed", kind):
            name = next(name for name in self.statistics if sources_of([name]))
            lack = "has only beside a block statistic" if kind == "mixed" else "does not have"
            raise ScoreError(
                f"the score asks for `{name}`, which {kind} data {lack}; "
                f"it has {', '.join(offered_for(kind))}"
            )

    def with_constants(self, values: Mapping[str, float]) -> "Score":
        """The same score with other defaults written into its text."""
        for name in values:
            if name not in self.constants:
                known = ", ".join(self.constants) or "none"
                raise ScoreError(f"the score has no constant `{name}`; it has {known}")
        # Columns in the tree count bytes, and later edits must not move earlier ones.
        lines = self.source.encode().splitlines(keepends=True)
        defaults = _defaults(_entry_point(ast.parse(self.source)))
        for name, node in reversed(defaults.items()):
            if name in values:
                first, last = node.lineno - 1, node.end_lineno or node.lineno
                before, after = lines[first][: node.col_offset], lines[last - 1]
                text = repr(float(values[name])).encode()
                lines[first:last] = [before + text + after[node.end_col_offset :]]
        return replace(parse_score(b"".join(lines).decode()), trusted=self.trusted)


def parse_score(source: str, *, trusted: bool = False) -> Score:
    """Read a score's signature from its text, or raise ScoreError with what is wrong."""
    try:
        module = ast.parse(source)
    except SyntaxError as error:
        raise ScoreError(f"line {error.lineno or 1}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise ScoreError(f"the text cannot be read as Python: {error}") from None
    function = _entry_point(module)
    arguments = function.args
    if arguments.vararg or arguments.kwarg or arguments.kwonlyargs:
        raise ScoreError("a score takes plain parameters only: no *args, **kwargs or bare *")
    defaults = _defaults(function)
    names = [argument.arg for argument in (*arguments.posonlyargs, *arguments.args)]
    return Score(
        source=source,
        entry_point=function.name,
        idea=" ".join(printable(ast.get_docstring(function) or "").split()),
        statistics=statistics_named(name for name in names if name not in defaults),
        constants={name: _number(name, node) for name, node in defaults.items()},
        trusted=trusted,
        hooks=_hooks(module),
    )


def statistics_named(parameters: Iterable[str]) -> tuple[str, ...]:
    """The statistics that these parameters ask for. The paper's `Data` is `data`."""
    names = tuple("data" if name == "Data" else name for name in parameters)
    for name in names:
        if name not in STATISTICS:
            raise ScoreError(
                f"parameter `{name}` is no statistic ({', '.join(STATISTICS)}); "
                "give it a numeric default to make it a constant"
            )
    return names


def _entry_point(module: ast.Module) -> ast.FunctionDef:
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    for name in ENTRY_POINTS:
        if name in functions:
            return functions[name]
    if "local_score" in functions:
        raise ScoreError("this is an export for other programs; export it with `--format lsfe`")
    raise ScoreError("there is no top-level function named `score`")


def _hooks(module: ast.Module) -> tuple[str, ...]:
    """A function that the text itself uses is a helper, whatever its name."""
    defined = {node.name for node in module.body if isinstance(node, ast.FunctionDef)}
    if defined.isdisjoint(HOOKS):
        return ()
    used = {node.id for node in ast.walk(module) if isinstance(node, ast.Name)}
    return tuple(name for name in HOOKS if name in defined - used)


def _defaults(function: ast.FunctionDef) -> dict[str, ast.expr]:
    parameters = [*function.args.posonlyargs, *function.args.args]
    defaulted = parameters[len(parameters) - len(function.args.defaults) :]
    return {p.arg: node for p, node in zip(defaulted, function.args.defaults, strict=True)}


def _number(name: str, node: ast.expr) -> float:
    if name in STATISTICS and STATISTICS[name].reserved:
        raise ScoreError(f"`{name}` is a statistic, so it takes no default")
    try:
        value = ast.literal_eval(node)
        if isinstance(value, int | float) and math.isfinite(value):
            return float(value)
    except (ValueError, TypeError, OverflowError):
        pass
    raise ScoreError(f"the default of `{name}` must be a plain finite number")
