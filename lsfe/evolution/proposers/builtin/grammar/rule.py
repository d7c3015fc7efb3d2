"""One production of the grammar."""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.resources import files

from lsfe.evolution.proposers.builtin.definitions import definitions_in, needed_by


@dataclass(frozen=True, eq=False)
class Rule:
    """`symbol` may be written as the expression `code`, which `phrase` puts in words.

    Names in capitals in `code` are the `holes`: symbols that other rules fill. The phrase refers
    to them as {0}, {1} and so on. `constants` holds the range that each first value comes from,
    and `definitions` the source of the imports and helpers that the code needs, by name.
    An `inherited` rule is not the grammar's: it stands for a part of a parent, kept as it was.
    Rules that share one of their `traits` are a small step apart.
    """

    symbol: str
    code: str
    phrase: str
    constants: Mapping[str, tuple[float, float]]
    definitions: Mapping[str, str]
    holes: tuple[str, ...] = ()
    inherited: bool = False
    traits: frozenset[str] = frozenset()

    def expression(self) -> ast.expr:
        return ast.parse(self.code, mode="eval").body


def rules_over(helper_file: str) -> Callable[..., Rule]:
    """A maker of rules that may call the functions in this file, which is read and never run."""
    module = ast.parse(files(__package__).joinpath(helper_file).read_text(encoding="utf-8"))
    for node in ast.walk(module):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    helpers = definitions_in(module)

    def rule(symbol: str, code: str, phrase: str, **constants: tuple[float, float]) -> Rule:
        tree = ast.parse(code)
        names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        names.sort(key=lambda node: node.col_offset)
        holes = tuple(node.id for node in names if node.id.isupper())
        return Rule(symbol, code, phrase, constants, needed_by(tree, helpers), holes)

    return rule
