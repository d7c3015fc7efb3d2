"""From a table to the graph that a user gets: preparation, a search, then orientation.

`learn`, `evaluate` and a run's fitness all take these steps. Only the search runs the score, so
only the search may need the sandbox.
"""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import NamedTuple

import numpy as np

from lsfe.dataset import Dataset, Kind
from lsfe.discovery.orientation import orient
from lsfe.discovery.preparation.missing import filled, with_random_cells
from lsfe.discovery.preparation.orders import (
    as_categories,
    has_ratings,
    judge_orders,
    with_long_codes,
)
from lsfe.discovery.preparation.pilots import default_pilot
from lsfe.discovery.preparation.repeats import drop_copies
from lsfe.discovery.preparation.scales import settle_scales
from lsfe.discovery.preparation.slack import with_slack
from lsfe.discovery.preparation.sums import with_sums
from lsfe.discovery.preparation.units import thin_units
from lsfe.discovery.statistics.table import prepare
from lsfe.graphs import Graph
from lsfe.scores.catalogue import kinds_of
from lsfe.tables.kinds import as_continuous, as_discrete, plain_kind
from lsfe.tables.missing import empty_cells

__all__ = ["Prepared", "orient", "prepare_table", "read_for", "related_pairs"]


class Prepared(NamedTuple):
    """A table that is ready to be searched, and what a user should know of how it became so."""

    dataset: Dataset
    notes: tuple[str, ...]


def read_for(
    dataset: Dataset, score_name: str | PathLike[str], *, numbers_are_sizes: bool = False
) -> tuple[Dataset, Kind]:
    """The table with the types by which a score is chosen, and the kind as which it is read.

    The score is given by its name or its file. Unless `numbers_are_sizes`, the default score may
    find the measurements to be long lists of codes.
    """
    if score_name == "evolved" and not numbers_are_sizes:
        dataset = with_long_codes(dataset)
    return dataset, _kind_for(dataset, score_name)


def _kind_for(dataset: Dataset, score_name: str | PathLike[str]) -> Kind:
    """Few-valued columns are counted, unless the default score finds them to be ratings."""
    offered = kinds_of(score_name)
    if "measurement" not in dataset.types:
        if score_name != "evolved" or dataset.kind == "discrete":
            return "discrete"
        rough = with_random_cells(dataset, np.random.default_rng(0))
        return "mixed" if has_ratings(rough) else "discrete"
    if dataset.kind == "continuous":
        return "continuous"
    preferred: tuple[Kind, ...] = ("mixed", "discrete", "continuous")
    return next((kind for kind in preferred if kind in offered), "mixed")


def prepare_table(
    dataset: Dataset,
    kind: Kind | None,
    seed: int = 0,
    *,
    names: Sequence[str] = (),
    bins: int | None = None,
    numbers_are_sizes: bool = False,
) -> Prepared:
    """The table as a score of this kind reads it. It keeps every column, in its place.

    A raw score has no kind. `bins` is for measurements that have to be counted. Unless
    `numbers_are_sizes`, a column of few numbers may turn out to be a category.
    """
    dataset, on_rows = _independent_rows(dataset, seed)
    dataset, notes = _for_kind(
        dataset, kind or plain_kind(dataset), seed, names, bins, numbers_are_sizes
    )
    return Prepared(dataset, (*on_rows, *notes))


def _independent_rows(dataset: Dataset, seed: int) -> Prepared:
    dataset, on_copies = drop_copies(dataset)
    dataset, on_units = thin_units(dataset, seed)
    return Prepared(dataset, (*on_copies, *on_units))


def _for_kind(
    dataset: Dataset,
    kind: Kind,
    seed: int,
    names: Sequence[str] = (),
    bins: int | None = None,
    numbers_are_sizes: bool = False,
) -> Prepared:
    notes: list[str] = []
    names = names or [f"X{column + 1}" for column in range(dataset.nodes)]
    given = dataset
    if kind == "discrete" and not (numbers_are_sizes or bins):
        dataset = with_long_codes(dataset)
    if kind == "discrete" and "measurement" not in dataset.types:
        dataset = as_discrete(dataset, names, bins, notes)
    elif kind == "continuous":
        dataset = as_continuous(dataset, names)
    if kind == "mixed" or dataset.missing is not None:
        keeps_numbers = numbers_are_sizes or kind != "mixed"
        before = dataset.types
        dataset = filled(dataset, settle_scales if keeps_numbers else _settle_types, seed)
        if kind == "mixed":
            dataset = with_slack(with_sums(dataset))
        else:
            dataset = replace(dataset, types=before)
    if given.missing is not None:
        notes.append(
            f"Used every row: {empty_cells(given, names)} got values that fit the rest of the row."
        )
    if kind == "discrete":
        dataset = as_discrete(dataset, names, bins, notes)
    return Prepared(dataset, tuple(notes))


def related_pairs(dataset: Dataset, seed: int, *, emptiness_counts: bool) -> Graph | None:
    """The pairs that may be joined once this table's gaps are dropped or made levels; None if all.

    Either can join columns that the whole rows part. Dropping selects on whatever causes the gaps,
    and a cell that is merely empty blocks no path. If `emptiness_counts`, a column is also related
    to those that tell when it is empty.
    """
    dataset, kind = read_for(dataset, "evolved")
    dataset = _independent_rows(dataset, seed).dataset
    if dataset.missing is None:
        return None
    incomplete = np.flatnonzero(dataset.missing.any(axis=0) & ~dataset.missing.all(axis=0))
    gaps = dataset.missing[:, incomplete]
    # The gaps join the table only once it is filled: a cell's value cannot follow from its own gap.
    whole = _for_kind(dataset, kind if kind == "discrete" else "mixed", seed).dataset
    intervened, in_sums = whole.intervened, whole.in_sums
    both = replace(
        whole,
        values=np.hstack([whole.values, gaps]),
        types=whole.types + Dataset(gaps).types,
        intervened=None if intervened is None else np.hstack([intervened, np.zeros_like(gaps)]),
        in_sums=None if in_sums is None else np.pad(in_sums, (0, len(incomplete))),
    )
    graph = default_pilot(prepare(both), effort=1)
    adjacent, nodes = graph | graph.T, dataset.nodes
    if not emptiness_counts:
        return adjacent[:nodes, :nodes] if adjacent[nodes:, :nodes].any() else None
    owners = np.eye(nodes, dtype=np.bool_)[[*range(nodes), *incomplete]]
    return np.asarray(owners.T @ adjacent @ owners)


def _settle_types(dataset: Dataset) -> Dataset:
    return settle_scales(as_categories(dataset, judge_orders(dataset).refuted))
