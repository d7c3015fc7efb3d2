"""What a family's generator makes: the nodes' values, parents first, with their graph."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsfe.graphs import Graph

Floats = NDArray[np.float64]


class Node(NamedTuple):
    """A column. With `labels` its values are codes that index them; without, they are numbers."""

    values: NDArray[Any]
    labels: tuple[str, ...] = ()
    name: str = ""

    @classmethod
    def category(cls, codes: NDArray[Any]) -> "Node":
        labels = tuple(f"s{code}" for code in range(codes.max() + 1))
        return cls(codes.astype(np.int16, copy=False), labels)


@dataclass(frozen=True)
class Sample:
    """`identifiable` says that the values determine every direction, and `partly_identifiable`
    that they may determine more than the pattern has.
    """

    dag: Graph
    nodes: list[Node]
    identifiable: bool = False
    partly_identifiable: bool = False

    def beside(self, isolated: list[Node]) -> "Sample":
        return replace(self, dag=np.pad(self.dag, (0, len(isolated))), nodes=self.nodes + isolated)


def standardised(values: NDArray[Any]) -> Floats:
    """With mean 0 and deviation 1, unless they are constant."""
    # These are the steps of `mean` and `std`, whose own overhead is most of a small world's cost.
    centred = values - values.sum(dtype=np.float64) / len(values)
    if values[0] == values[-1] and not np.ptp(values):
        return np.asarray(centred * 0.0)
    rest = centred - centred.sum() / len(values)
    rest *= rest
    centred /= math.sqrt(rest.sum() / len(values))
    return np.asarray(centred)
