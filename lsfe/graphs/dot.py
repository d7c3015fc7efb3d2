"""The edges that Graphviz would draw from a text in its language, DOT."""

import contextlib
import io
import re
from collections.abc import Iterator, Mapping
from typing import Any

import pydot

from lsfe.errors import InputError
from lsfe.graphs.edge_lists import NamedEdge
from lsfe.tables.names import NameIndex
from lsfe.wording import quoted

# pydot reads about a thousand edges a second.
MOST_CHARACTERS = 5_000_000
_DEFAULTS = ("graph", "node", "edge")
_NODE_AND_PORT = re.compile(r'("(?:[^"\\]|\\.)*"|[^:]*).*', re.DOTALL)

Statement = Mapping[str, Any]
"""pydot's form of a node, an edge or a graph. Only in this form does it keep their order."""


def dot_edges(text: str, index: NameIndex) -> Iterator[NamedEdge]:
    """A node goes by its label if it is a number, or if the table has no column of its name."""
    graph = _parsed(text)
    labels = {
        _name(node["name"]): _unquoted(node["attributes"]["label"])
        for node in _nodes(graph)
        if node["attributes"].get("label")
    }
    defaults = {"dir": "forward" if graph["type"] == "digraph" else "none"}
    for *ends, mark in _edges(graph, defaults):
        source, target = (
            labels.get(end, end) if end.isdigit() or index.get(end) is None else end for end in ends
        )
        yield NamedEdge(source, target, mark, "an edge")


def _parsed(text: str) -> Statement:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"DOT may have at most {MOST_CHARACTERS // 10**6} MB; use CSV or GraphML")
    # pydot prints what is wrong, and does not raise it.
    with contextlib.redirect_stdout(io.StringIO()) as complaint:
        graphs = pydot.graph_from_dot_data(text)
    if not graphs:
        cause = quoted(complaint.getvalue().strip().rpartition("\n")[2])
        raise InputError(f"this is not valid DOT ({cause}); correct it")
    if len(graphs) > 1:
        raise InputError(f"the file holds {len(graphs)} graphs; keep one")
    return graphs[0].obj_dict


def _statements(graph: Statement) -> list[Statement]:
    groups = (group for part in ("nodes", "edges", "subgraphs") for group in graph[part].values())
    return sorted((each for group in groups for each in group), key=lambda each: each["sequence"])


def _nodes(part: Statement | str) -> Iterator[Statement]:
    """Every mention of a node in a graph, or at one end of an edge."""
    if isinstance(part, str):
        yield {"name": part, "attributes": {}}
    elif "points" in part or "nodes" in part:
        for inner in part.get("points") or _statements(part):
            yield from _nodes(inner)
    elif part["name"] not in _DEFAULTS:
        yield part


def _edges(graph: Statement, defaults: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """Defaults hold from where they are set to the end of their graph."""
    for statement in _statements(graph):
        style = {**defaults, **statement["attributes"]}
        if "nodes" in statement:
            yield from _edges(statement, defaults)
        elif "points" in statement:
            for end in statement["points"]:
                if not isinstance(end, str):
                    yield from _edges(end, defaults)
            sources, targets = (
                [_name(node["name"]) for node in _nodes(end)] for end in statement["points"]
            )
            if mark := _mark({key: _unquoted(value or "") for key, value in style.items()}):
                yield from ((source, target, mark) for source in sources for target in targets)
        elif statement["name"] == "edge":
            defaults = style


def _mark(style: Mapping[str, str]) -> str | None:
    """An edge as it looks, such as `-->`, or `o->` with a circle. None if it only aligns nodes."""
    if "invis" in style.get("style", ""):
        return None

    def end(shape: str, direction: str, arrow: str) -> str:
        if style["dir"] not in (direction, "both") or style.get(shape) == "none":
            return "-"
        return "o" if style.get(shape) == "odot" else arrow

    if style["dir"] not in ("forward", "back", "both", "none"):
        return style["dir"]
    return f"{end('arrowtail', 'back', '<')}-{end('arrowhead', 'forward', '>')}"


def _name(node: str) -> str:
    return _unquoted(_NODE_AND_PORT.sub(r"\1", node, count=1))


def _unquoted(text: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", text[1:-1]) if text.startswith('"') else text
