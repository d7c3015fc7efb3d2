"""Reading a graph whose nodes are a table's columns."""

import contextlib
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from lsfe.errors import InputError
from lsfe.graphs.bitsets import Graph
from lsfe.graphs.edge_lists import ARROW_LINE, NamedEdge, edges_in
from lsfe.tables.files import read_rows, reading
from lsfe.tables.names import NameIndex
from lsfe.wording import quoted

if TYPE_CHECKING:
    import pydot

MOST_BYTES = 100_000_000
FORWARD = re.compile(r"-+>|=+>|→|directed", re.I)
BACKWARD = re.compile(r"<-+|←")
BOTH_WAYS = re.compile(r"-+|[\u2013\u2014]|undirected", re.I)
DOT_DIRECTIONS = {"forward": "->", "back": "<-", "none": "--", "both": "<->"}


def read_graph(path: str | PathLike[str], names: Sequence[str]) -> Graph:
    """Read a list of edges or an adjacency matrix from text or a workbook, or DOT, or GraphML.

    An edge listed both ways is undirected. Raises InputError, which names the file.
    """
    path, index = Path(path), NameIndex(names)
    with reading(path):
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"a graph's file may have at most {MOST_BYTES // 10**6} MB")
        return graph_of(_edges_in_file(path, index), index)


def graph_of(edges: Iterable[NamedEdge], index: NameIndex) -> Graph:
    graph = np.zeros((len(index.names), len(index.names)), dtype=np.bool_)
    for edge in edges:
        source, target = (index.find(name, edge.where) for name in (edge.source, edge.target))
        mark = edge.mark.lstrip("'").rstrip(".")
        if source == target:
            raise InputError(
                f"{edge.where}: {quoted(edge.source)} has an edge to itself; remove it"
            )
        if not any(form.fullmatch(mark) for form in (FORWARD, BACKWARD, BOTH_WAYS)):
            raise InputError(f"{edge.where}: {quoted(mark)} is no type of edge; write -> or --")
        graph[source, target] |= not BACKWARD.fullmatch(mark)
        graph[target, source] |= not FORWARD.fullmatch(mark)
    return graph


def _edges_in_file(path: Path, index: NameIndex) -> Iterable[NamedEdge]:
    match path.suffix.lower():
        case ".dot" | ".gv":
            return _dot_edges(path)
        case ".graphml":
            return _graphml_edges(path, index)
        case ".txt":
            return _arrow_lines(path, index) or edges_in(read_rows(path), index)
    return edges_in(read_rows(path), index)


def _arrow_lines(path: Path, index: NameIndex) -> list[NamedEdge]:
    """Lines such as `a -> b`, and Tetrad's `1. a --> b`."""
    lines = enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1)
    edges = [
        NamedEdge(match[1], match[3], match[2], f"line {number}")
        for number, line in lines
        if (match := ARROW_LINE.fullmatch(line))
    ]
    return edges if any(index.get(edge.source) is not None for edge in edges) else []


def _graphml_edges(path: Path, index: NameIndex) -> Iterator[NamedEdge]:
    from xml.etree.ElementTree import ParseError

    import networkx as nx

    try:
        graph = nx.read_graphml(path)
    except (ParseError, nx.NetworkXError, ValueError, KeyError) as error:
        raise InputError(f"this is not valid GraphML ({error}); save it again") from None
    # igraph, Gephi and yEd number the nodes, and keep their names in an attribute.
    name_of = {
        node: node if index.get(node) is not None else str(own.get("name", own.get("label", node)))
        for node, own in graph.nodes(data=True)
    }
    mark = "->" if graph.is_directed() else "--"
    for source, target in graph.edges():
        yield NamedEdge(name_of[source], name_of[target], mark, "an edge")


def _dot_edges(path: Path) -> Iterator[NamedEdge]:
    import pydot

    # pydot prints what is wrong, and does not raise it.
    with contextlib.redirect_stdout(io.StringIO()) as complaint:
        graphs = pydot.graph_from_dot_data(path.read_text(encoding="utf-8-sig"))
    if not graphs:
        cause = quoted(complaint.getvalue().strip().rpartition("\n")[2])
        raise InputError(f"this is not valid DOT ({cause}); correct it")
    yield from _edges_under(graphs[0], "forward" if graphs[0].get_type() == "digraph" else "none")


def _edges_under(graph: "pydot.Graph", direction: str) -> Iterator[NamedEdge]:
    for defaults in graph.get_edge_defaults() or ():
        direction = _unquoted(defaults.get("dir", direction))
    labels = {n.get_name(): n.get("label") for n in graph.get_nodes() if n.get_name().isdigit()}
    for edge in graph.get_edges():
        own = _unquoted(edge.get("dir") or direction)
        sources, targets = (
            list(end["nodes"]) if isinstance(end, dict) else [str(end)]
            for end in (edge.get_source(), edge.get_destination())
        )
        for source in sources:
            for target in targets:
                first, second = (_unquoted(labels.get(end) or end) for end in (source, target))
                yield NamedEdge(first, second, DOT_DIRECTIONS.get(own, own), "an edge")
    for subgraph in graph.get_subgraphs():
        yield from _edges_under(subgraph, direction)


def _unquoted(text: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", text[1:-1]) if text.startswith('"') else text
