"""Background knowledge, from the names that a user writes to the matrices that searches read."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from lsfe.discovery import Knowledge
from lsfe.discovery.knowledge import require_acyclic
from lsfe.errors import InputError
from lsfe.graphs import Graph
from lsfe.graphs.edge_lists import ARROW_LINE, NamedEdge
from lsfe.graphs.reading import graph_of, read_graph
from lsfe.tables import Table
from lsfe.tables.names import NameIndex
from lsfe.wording import quoted

EdgeRule = str | PathLike[str] | Sequence[Hashable]
EdgeRules = str | PathLike[str] | Iterable[EdgeRule]
Tiers = Iterable[str | Iterable[Hashable]]

ANY_COLUMN = "*"


def knowledge_of(
    table: Table, required: EdgeRules, forbidden: EdgeRules, tiers: Tiers, max_parents: int | None
) -> Knowledge | None:
    """The knowledge, or None if there is none. Raises InputError if no DAG can obey it."""
    rules = [_several(required), _several(forbidden)]
    layers = [tiers] if isinstance(tiers, str) else list(tiers)
    if not (rules[0] or rules[1] or layers):
        return None
    index = NameIndex(table.names)
    needed = _edges(rules[0], index, "--require")
    banned = _edges(rules[1], index, "--forbid") | _against_tiers(layers, index)
    _check(table, needed, banned, max_parents)
    return Knowledge(needed, banned)


def _several(rules: EdgeRules) -> list[EdgeRule]:
    return [rules] if isinstance(rules, str | PathLike) else list(rules)


def _edges(rules: Iterable[EdgeRule], index: NameIndex, where: str) -> Graph:
    graph = graph_of([], index)
    edges: list[NamedEdge] = []
    for rule in rules:
        if isinstance(rule, PathLike) or (isinstance(rule, str) and _is_file(rule)):
            graph |= read_graph(rule, index.names)
        else:
            edges += _expanded(_parsed(rule, where), index)
    return graph | graph_of(edges, index)


def _is_file(text: str) -> bool:
    return ">" not in text and Path(text).is_file()


def _parsed(rule: str | Sequence[Hashable], where: str) -> NamedEdge:
    if isinstance(rule, str):
        if match := ARROW_LINE.fullmatch(rule):
            return NamedEdge(match[1], match[3], match[2], where)
    elif hasattr(rule, "__len__") and len(rule) in (2, 3):
        source, target, mark = [*map(str, rule), "->"][:3]
        return NamedEdge(source, target, mark, where)
    raise InputError(
        f"{where}: {quoted(rule)} is neither an edge nor a file; write an edge as 'a->b' in "
        "quotes, or in Python as a list of pairs"
    )


def _expanded(edge: NamedEdge, index: NameIndex) -> Iterator[NamedEdge]:
    if ANY_COLUMN not in edge[:2] or ANY_COLUMN in index.names:
        yield edge
        return
    side, other = ("source", edge.target) if edge.source == ANY_COLUMN else ("target", edge.source)
    own = index.find(other, edge.where)
    for place, name in enumerate(index.names):
        if place != own:
            yield edge._replace(**{side: name})


def _against_tiers(tiers: Tiers, index: NameIndex) -> Graph:
    """The edges from a later tier into an earlier one. A column in no tier is free."""
    tier_of = np.full(len(index.names), np.nan)
    for number, tier in enumerate(tiers):
        if isinstance(tier, str):
            tier = [tier] if tier in index.names else tier.split(",")
        for name in tier if isinstance(tier, Iterable) else [tier]:
            place = index.find(name, "--tier")
            if tier_of[place] < number:
                raise InputError(f"--tier: {quoted(name)} is in two tiers; keep it in one")
            tier_of[place] = number
    later: Graph = np.greater.outer(tier_of, tier_of)
    return later


def _check(table: Table, required: Graph, forbidden: Graph, max_parents: int | None) -> None:
    names = table.names
    unusable = ~np.isin(np.arange(len(names)), table.usable)
    for wrong, problem in (
        (required & required.T, "required both ways; choose one direction"),
        (required & forbidden, "required, but forbidden by a rule or a tier; drop one of them"),
        (required & (unusable | unusable[:, None]), "required, but one end is left unconnected"),
    ):
        for source, target in np.argwhere(wrong):
            raise InputError(f"{quoted(names[source])} -> {quoted(names[target])} is {problem}")
    require_acyclic(required, "the required edges", lambda node: quoted(names[node]))
    parents = required.sum(axis=0)
    if max_parents is not None and parents.max() > max_parents:
        raise InputError(
            f"{quoted(names[parents.argmax()])} has {parents.max()} required parents; "
            "raise --max-parents to that"
        )
