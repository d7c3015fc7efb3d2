"""Answers a request with a score from the grammar."""

import contextlib
from functools import lru_cache
from random import Random

from lsfe.dataset import Kind
from lsfe.errors import ScoreError
from lsfe.evolution.proposers.builtin import operators
from lsfe.evolution.proposers.builtin.derivation import Grower, Terms, nodes_of
from lsfe.evolution.proposers.builtin.grammar import GRAMMARS
from lsfe.evolution.proposers.builtin.reading import read_terms
from lsfe.evolution.proposers.builtin.writing import write_score
from lsfe.evolution.proposers.identity import fingerprint
from lsfe.evolution.proposers.interface import Operator, Reply, Request
from lsfe.scores.form import parse_score

MOST_TERMS = 5
MOST_RULES = 12
_ATTEMPTS = 30
# A parent that the user wrote may hold constants that overflow, or code that `ast` cannot write.
_ODD_PARENT = (ScoreError, ArithmeticError, ValueError, RecursionError)
# The same few survivors are parents again and again.
_read_once = lru_cache(maxsize=256)(read_terms)


class BuiltinProposer:
    """Its reply is a function of the request. It reads only the examples' code.

    A child may hold code from its parents, so it is no more to be trusted than they are.
    """

    name = "built-in"

    def propose(self, request: Request) -> Reply:
        rules = GRAMMARS[_kind_of(request)]
        parents: dict[str, Terms] = {}
        for example in request.examples:
            # The example of a repair may be no score at all.
            with contextlib.suppress(*_ODD_PARENT):
                parents[example.code] = list(_read_once(example.code, rules))
        grower = Grower(rules, Random(request.seed))
        if request.operator == "injection":
            grower.used.update(n.rule for p in parents.values() for n in nodes_of(p))
        known = {fingerprint(code) for code in parents}
        for _ in range(_ATTEMPTS):
            with contextlib.suppress(*_ODD_PARENT):
                code = _child(request.operator, parents, grower)
                if code and fingerprint(code) not in known:
                    break
        else:
            code = write_score(operators.invent(grower))
        return Reply(prompt="", text=f"```python\n{code}```", finish_reason="stop")


def _kind_of(request: Request) -> Kind:
    """Block regressions suit any data, and the children of a score that reads them keep to them."""
    with contextlib.suppress(ScoreError):
        if request.examples and parse_score(request.examples[0].code).kind == "mixed":
            return "mixed"
    return request.kind


def _child(operator: Operator, parents: dict[str, Terms], grower: Grower) -> str | None:
    """One attempt, or None if it is too large or would compute a dear part twice."""
    trees = list(parents.values())
    if not parents or operator == "injection":
        terms = operators.invent(grower)
    elif operator == "parameter-mutation":
        return _with_other_constants(*next(iter(parents.items())), grower)
    elif operator == "crossover":
        terms = operators.cross(trees[0], trees[-1], grower)
    elif operator == "initialisation":
        terms = operators.vary(grower.random.choice(trees), grower)
    elif operator == "repair":
        terms = operators.repair(trees[0], grower)
    else:
        terms = operators.mutate_structure(trees[0], grower)
    nodes = nodes_of(terms)
    dear = [node.phrase for node in nodes if node.rule.inherited or node.symbol == "MECHANISM"]
    if len(terms) > MOST_TERMS or len(nodes) > MOST_RULES or len(set(dear)) < len(dear):
        return None
    return write_score(terms)


def _with_other_constants(code: str, terms: Terms, grower: Grower) -> str:
    """The parent's own text if it has constants; else a form of it that has some."""
    score = parse_score(code)
    if not score.tunable:
        score = parse_score(write_score(terms))
    if not score.tunable:
        return write_score([*terms, grower.grow("STRUCTURE")])
    child = score.with_constants(operators.nudged(score.tunable, grower.random))
    return child.source.rstrip() + "\n"
