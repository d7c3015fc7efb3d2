"""Sharing the machine code of helper functions among scores, since a child has its parent's.

A score's own fork may forge anything, so its code serves no other score. A helper that comes a
second time is compiled in a fork that runs only that helper's text, and the code is kept under
that text. Whatever could have tampered with the code is therefore part of each score that loads it.
"""

import ast
import contextlib
import symtable
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lsfe.confined.code_cache import CodeCache
from lsfe.errors import ScoreError
from lsfe.scores.form import Score
from lsfe_sandbox import ForkResult, plain_text

_MOST_NOTED = 2000
_DEFINITIONS = (ast.FunctionDef, ast.Import, ast.ImportFrom)


class Helper(NamedTuple):
    """A function, and the statements that decide what it does.

    `within` names the helpers whose statements are all among those, itself included.
    """

    name: str
    text: str
    within: frozenset[str]

    @property
    def key(self) -> str:
        return f"helper {self.name}\n{self.text}"


Compile = Callable[[str, str, list[str], dict[str, bytes]], ForkResult]
"""Takes a text, its helper's name, the forms to add, and the code that there is, by name."""


class HelperStore:
    """The helpers' code, and the types of arguments that scores have lacked code for."""

    def __init__(self) -> None:
        self._code = CodeCache(on_disk=True)
        self._lacked: dict[str, list[str]] = {}

    def code_for(self, helpers: Sequence[Helper], run: Compile) -> tuple[dict[str, bytes], float]:
        """Each helper's code, which may be empty, and the CPU seconds spent on adding to it."""
        codes, seconds = {helper.name: self._code.get(helper.key) for helper in helpers}, 0.0
        for helper in helpers:
            if forms := self._lacked.pop(helper.key, None):
                inner = {name: code for name, code in codes.items() if name in helper.within}
                # The forms may be forged, and the score's own fork can still compile the helper.
                with contextlib.suppress(ScoreError):
                    result = run(helper.text, helper.name, forms, inner)
                    codes[helper.name], seconds = result.payload, seconds + result.cpu_seconds
                    self._code.put(helper.key, result.payload)
        return codes, seconds

    def note(self, helpers: Sequence[Helper], lacked: Mapping[str, list[str]]) -> None:
        self._lacked |= {each.key: lacked[each.name] for each in helpers if lacked.get(each.name)}
        while len(self._lacked) > _MOST_NOTED:
            del self._lacked[next(iter(self._lacked))]


def helpers_of(score: Score) -> list[Helper]:
    """The functions that need neither the entry point nor a hook, with callees before callers."""
    statements = ast.parse(plain_text(score.source)).body
    texts = [ast.unparse(statement) for statement in statements]
    binds = [set(_bound_by(statement)) for statement in statements]
    reads = [set(_globals_in(symtable.symtable(text, "<score>", "exec"))) for text in texts]
    # Any other statement may change what a name holds.
    always = {n for n, each in enumerate(statements) if not isinstance(each, _DEFINITIONS)}

    def needed_by(name: str) -> set[int]:
        chosen, names = set(always), {name}
        while True:
            names = names.union(*(reads[n] for n in chosen))
            if not (more := {n for n, bound in enumerate(binds) if bound & names} - chosen):
                return chosen
            chosen |= more

    own = {score.entry_point, *score.hooks}
    needs = {s.name: needed_by(s.name) for s in statements if isinstance(s, ast.FunctionDef)}
    return [
        Helper(
            name,
            "\n".join(texts[n] for n in sorted(needs[name])),
            frozenset(other for other in needs if needs[other] <= needs[name]),
        )
        for name in sorted(needs, key=lambda name: len(needs[name]))
        if not any(binds[n] & own for n in needs[name])
    ]


def _bound_by(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef):
        yield statement.name
    elif isinstance(statement, ast.Import | ast.ImportFrom):
        yield from (alias.asname or alias.name.partition(".")[0] for alias in statement.names)


def _globals_in(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (each.get_name() for each in table.get_symbols() if each.is_global())
    for child in table.get_children():
        yield from _globals_in(child)
