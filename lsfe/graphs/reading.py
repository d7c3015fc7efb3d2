"""Reading a graph whose nodes are a table's columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from lsfe.errors import InputError
from lsfe.graphs.bitsets import Graph
from lsfe.graphs.edge_lists import NamedEdge, arrow_edges, listed_edges
from lsfe.graphs.matrices import matrix_edges
from lsfe.tables.files import read_rows, reading
from lsfe.tables.names import NameIndex
from lsfe.wording import quoted

MOST_BYTES = 100_000_000
FORWARD = re.compile(r"-+>|=+>|→|directed", re.I)
BACKWARD = re.compile(r"<-+|←")
BOTH_WAYS = re.compile(r"-+|[\u2013\u2014]|undirected", re.I)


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
            from lsfe.graphs.dot import dot_edges

            return dot_edges(path.read_text(encoding="utf-8-sig"), index)
        case ".graphml":
            return _graphml_edges(path, index)
        case ".txt" if edges := arrow_edges(path.read_text(encoding="utf-8-sig"), index):
            return edges
    rows = read_rows(path)
    return matrix_edges(rows, index) or listed_edges(rows, index)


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
