"""Results as plain bytes. A score may have forged them, so reading trusts nothing."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsfe.discovery import Found
from lsfe.errors import ScoreError
from lsfe.graphs import is_acyclic

_FORGED = "it tampered with its result"
_LONGEST_REASON = 250
_MOST_FORMS, _LONGEST_FORM = 4, 1000


def encode_graphs(results: Iterable[Found]) -> bytes:
    return json.dumps(
        [
            [
                np.flatnonzero(found.graph).tolist(),
                bool(found.is_dag),
                [int(node) for triple in found.ambiguous for node in triple],
            ]
            for found in results
        ]
    ).encode()


def decode_graphs(payload: bytes, sizes: Sequence[int]) -> list[Found]:
    """One acyclic graph of each size, or ScoreError."""
    try:
        entries = zip(json.loads(payload), sizes, strict=True)
        return [_found(nodes, *entry) for entry, nodes in entries]
    except (ValueError, TypeError, RecursionError):
        raise ScoreError(_FORGED) from None


def decode_reason(payload: bytes) -> str:
    """One short line, with nothing that a terminal would obey."""
    text = payload[:_LONGEST_REASON].decode(errors="replace")
    return "".join(filter(str.isprintable, text))


def decode_forms(payload: bytes) -> dict[str, list[str]]:
    """A few short texts for each name, or ScoreError."""
    try:
        forms = {name: list(each[:_MOST_FORMS]) for name, each in json.loads(payload).items()}
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise ScoreError(_FORGED) from None
    if not all(type(form) is str for each in forms.values() for form in each):
        raise ScoreError(_FORGED)
    return {name: [f for f in each if len(f) <= _LONGEST_FORM] for name, each in forms.items()}


def decode_values(payload: bytes, count: int) -> NDArray[np.float64]:
    """That many local scores, each finite or -inf; or ScoreError."""
    if len(payload) != 8 * count or not (np.frombuffer(payload) < np.inf).all():
        raise ScoreError(_FORGED)
    return np.frombuffer(payload).copy()


def _found(nodes: int, cells: Any, is_dag: Any, ambiguous: Any) -> Found:
    graph = np.zeros((nodes, nodes), dtype=bool)
    graph.flat[_indices(cells, nodes * nodes)] = True
    if graph.diagonal().any() or not is_acyclic(graph) or (is_dag and (graph & graph.T).any()):
        raise ValueError("not acyclic")
    triples = _indices(ambiguous, nodes).reshape(-1, 3).tolist()
    return Found(graph, bool(is_dag), tuple((a, b, c) for a, b, c in triples))


def _indices(values: Any, bound: int) -> NDArray[np.intp]:
    if not all(type(value) is int and 0 <= value < bound for value in values):
        raise ValueError("not an index")
    return np.array(values, dtype=np.intp)
