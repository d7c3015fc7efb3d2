"""Writing a graph as CSV, DOT, GraphML or a picture."""

import csv
import io
import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from lsfe.atomic import replace_file
from lsfe.errors import InputError
from lsfe.graphs.bitsets import Graph
from lsfe.graphs.edges import Measures, edges_of, to_networkx

PICTURES = (".svg", ".png", ".pdf")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_graph(
    path: str | PathLike[str], graph: Graph, names: Sequence[str], measures: Measures | None = None
) -> None:
    """Write the format that the suffix names. A failure leaves any older file as it was."""
    path = Path(path)
    check_destination(path)
    replace_file(path, FORMATS[path.suffix.lower()](graph, names, measures or {}))


def check_destination(path: Path) -> None:
    """Raise InputError if a graph could not be written here. Nothing is created."""
    if path.is_dir():
        problem = "it is a folder; name a file in it"
    elif path.suffix.lower() not in FORMATS:
        problem = f"its suffix names no format; use one of {', '.join(FORMATS)}"
    elif not path.parent.is_dir():
        problem = f"there is no folder {path.parent}; create it first"
    elif not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        problem = "it is read-only; choose another path"
    else:
        return
    raise InputError(f"cannot write {path}: {problem}")


def inert(words: Sequence[str]) -> tuple[str, ...]:
    """A word that a spreadsheet would run as a formula gets an apostrophe in front."""
    return tuple(f"'{w}" if w.lstrip(" ").startswith(FORMULA_STARTS) else w for w in words)


def as_csv(graph: Graph, names: Sequence[str], measures: Measures, separator: str = ",") -> bytes:
    safe = inert(names)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerow(["source", "target", "type", *measures])
    for source, target, mark in edges_of(graph, names):
        values = [f"{matrix[source, target]:.3g}" for matrix in measures.values()]
        writer.writerow([safe[source], safe[target], mark, *values])
    return text.getvalue().encode()


def _as_dot(graph: Graph, names: Sequence[str], measures: Measures) -> bytes:
    nodes = ['"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"' for name in names]
    lines = [f"  {node};" for node in nodes]
    for source, target, mark in edges_of(graph, names):
        attributes = ["dir=none"] if mark == "--" else []
        attributes += [f'{key}="{matrix[source, target]:.3g}"' for key, matrix in measures.items()]
        suffix = f" [{', '.join(attributes)}]" if attributes else ""
        lines.append(f"  {nodes[source]} -> {nodes[target]}{suffix};")
    return "\n".join(["digraph {", *lines, "}\n"]).encode()


def _as_graphml(graph: Graph, names: Sequence[str], measures: Measures) -> bytes:
    import networkx as nx

    content = io.BytesIO()
    nx.write_graphml_xml(to_networkx(graph, _printable(names), measures), content)
    return content.getvalue()


def as_picture(graph: Graph, names: Sequence[str], measures: Measures, form: str) -> bytes:
    """A drawing in SVG, PNG or PDF. The first of the measures sets the weight of each line."""
    from lsfe.graphs.drawing import draw

    return draw(graph, _printable(names), next(iter(measures.values()), None), form)


def _printable(names: Sequence[str]) -> list[str]:
    return [NOT_IN_XML.sub(lambda match: repr(match[0])[1:-1], name) for name in names]


FORMATS: dict[str, Callable[[Graph, Sequence[str], Measures], bytes]] = {
    ".csv": as_csv,
    ".tsv": partial(as_csv, separator="\t"),
    ".dot": _as_dot,
    ".gv": _as_dot,
    ".graphml": _as_graphml,
    **{suffix: partial(as_picture, form=suffix[1:]) for suffix in PICTURES},
}
