"""The searches by name, and what they return."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from lsfe.discovery.problem import Problem


@dataclass(frozen=True)
class Found:
    """A DAG, or else a pattern: [i, j] for i → j, and both ways for an undirected edge.

    `ambiguous` holds the unshielded triples (a, middle, b) that tests could not decide.
    """

    graph: NDArray[np.bool_]
    is_dag: bool
    ambiguous: tuple[tuple[int, int, int], ...] = ()


@dataclass(frozen=True)
class Search:
    """Where a search is, and about how many families it scores for each ordered pair of nodes.

    `options` are those of the settings that only some searches read.
    """

    location: str
    families_per_pair: float
    options: tuple[str, ...] = ("effort",)

    @property
    def uses_score(self) -> bool:
        return self.families_per_pair > 0

    def load(self) -> Callable[["Problem"], Found]:
        return cast(Callable[["Problem"], Found], pkgutil.resolve_name(self.location))


_TESTING = ("effort", "test", "level")
SEARCHES = {
    "hc": Search("lsfe.discovery.climbing:hill_climbing", 3.5, options=()),
    "tabu": Search("lsfe.discovery.climbing:tabu_search", 6),
    "iterated": Search("lsfe.discovery.ordering.iterated:iterated", 500),
    "boss": Search("lsfe.discovery.ordering.boss:boss", 30),
    "grasp": Search("lsfe.discovery.ordering.grasp:grasp", 30),
    "ges": Search("lsfe.discovery.ges:greedy_equivalence_search", 8),
    "xges": Search("lsfe.discovery.ges:deletions_first", 8),
    "pc": Search("lsfe.discovery.constraints.searches:pc", 0, _TESTING),
    "cpc": Search("lsfe.discovery.constraints.searches:conservative_pc", 0, _TESTING),
    "pc-stable": Search("lsfe.discovery.constraints.searches:stable_pc", 0, _TESTING),
    "mmhc": Search("lsfe.discovery.constraints.searches:max_min_hill_climbing", 0.5, _TESTING),
    "mmpc+tabu": Search("lsfe.discovery.constraints.searches:max_min_tabu_search", 0.5, _TESTING),
    "pc+ges": Search("lsfe.discovery.constraints.searches:pc_then_ges", 5, _TESTING),
}
PLAIN_SEARCHES = tuple(SEARCHES)
CONSERVATIVE = "+c"
SEARCHES |= {
    name + CONSERVATIVE: Search(
        "lsfe.discovery.constraints.searches:then_conservative",
        search.families_per_pair,
        (*_TESTING, "alpha"),
    )
    for name, search in SEARCHES.items()
}
