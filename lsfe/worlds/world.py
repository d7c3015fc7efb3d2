"""Draw one world of a family."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from lsfe.dataset import ColumnType, Dataset, Kind
from lsfe.graphs import Graph, Marks, apply_meek_rules, pag_of, pattern_of
from lsfe.tables import Table
from lsfe.tables.variables import FEW_LEVELS
from lsfe.worlds.dags import Dag, draw_dag
from lsfe.worlds.discrete import sample_generated
from lsfe.worlds.equations import sample_equations
from lsfe.worlds.experiments import Experiments
from lsfe.worlds.families import SHAPES, UnrelatedFamily, WorldFamily
from lsfe.worlds.flaws import among_observed, draw_gaps, draw_rows, hidden_last
from lsfe.worlds.linear import LinearModel, draw_model, example_model, sample_linear
from lsfe.worlds.networks import sample_network
from lsfe.worlds.sample import Node, Sample
from lsfe.worlds.spans import between, log_uniform
from lsfe.worlds.unrelated import unrelated_nodes


@dataclass(frozen=True)
class World:
    """A table and the DAG that made it. Only `dataset` may be shown to a score.

    `identifiable` says that the values determine every direction, and `partly_identifiable` that
    they may determine some beyond the target's. `names` are the columns', and
    `labels[column][code]` is a level's name. If nodes are hidden, `full` is the whole DAG, with
    the columns first. `marks` are for a user's table whose truth is only an ancestral graph.
    """

    dataset: Dataset
    truth: Dag
    family: str
    identifiable: bool
    names: tuple[str, ...] = ()
    labels: tuple[tuple[str, ...], ...] = ()
    partly_identifiable: bool = False
    full: Dag | None = None
    marks: Marks | None = None

    @property
    def table(self) -> Table:
        """As `encode` would give it."""
        return Table(self.dataset, self.names, self.names, tuple(range(self.dataset.nodes)), (), ())

    @cached_property
    def pattern(self) -> Graph:
        """The true pattern, with the directions that the experiments identify.

        Those are the edges of which a row sets one end only (Hauser and Bühlmann 2012).
        """
        pattern, cells = pattern_of(self.truth), self.dataset.intervened
        if cells is None:
            return pattern
        identified = self.truth.copy()
        for source, target in np.argwhere(self.truth):
            identified[source, target] = (cells[:, source] != cells[:, target]).any()
        return apply_meek_rules(pattern, required=identified)

    @property
    def target(self) -> Graph:
        """The graph that a perfect learner would return."""
        return self.truth if self.identifiable else self.pattern

    @cached_property
    def ancestral(self) -> Marks:
        """The target of a learner that allows for hidden causes: the partial ancestral graph."""
        if self.marks is not None:
            return self.marks
        return pag_of(self.truth if self.full is None else self.full, range(self.dataset.nodes))


def draw_world(family: WorldFamily, seed: int) -> World:
    """The world that this seed names. Its columns, and each column's codes, are in random order."""
    sizing, random, flaws = np.random.default_rng(seed).spawn(3)
    rows = round(log_uniform(sizing, *family.rows))
    sample, experiments = _sample(family, rows, random)
    order = hidden_last(sizing.permutation(len(sample.dag)), sample.dag, family.hidden)
    full, observed = sample.dag[np.ix_(order, order)], order[: len(order) - family.hidden]
    nodes, truth = [sample.nodes[node] for node in observed], among_observed(full, len(observed))
    gaps, chosen = draw_gaps(family, nodes, truth, flaws), draw_rows(family, rows, flaws)
    missing = None if gaps is None else gaps[:, chosen]
    kind, targets = family.kind, experiments.targets[chosen]
    columns, types = [], []
    for column, node in enumerate(nodes):
        values = node.values[chosen]
        if missing is not None:
            # What an empty cell really was must not reach a score.
            values = np.where(missing[column], values[missing[column].argmin()], values)
        read, column_type = _as_read(node._replace(values=values), kind, random)
        columns.append(read)
        types.append(column_type)
    dtype = np.int16 if kind == "discrete" else np.float64
    dataset = Dataset(
        np.stack([each.values for each in columns], dtype=dtype).T,
        tuple(types),
        None if missing is None else missing.T,
        (observed[:, None] == targets).T if targets.max() >= 0 else None,
    )
    return World(
        dataset,
        truth,
        family.name,
        sample.identifiable and not family.hidden,
        tuple(node.name or f"X{column}" for column, node in enumerate(nodes, 1)),
        tuple(each.labels for each in columns),
        sample.partly_identifiable,
        full if family.hidden else None,
    )


def _sample(family: WorldFamily, rows: int, random: Generator) -> tuple[Sample, Experiments]:
    if family.type == "network":
        experiments = Experiments(family, family.size, rows, random)
        return sample_network(family, rows, experiments, random), experiments
    if family.type == "example":
        experiments = Experiments(family, 4, rows, random)
        sample = _linear(example_model(family.number, random), rows, experiments, random)
        named = [node._replace(name=f"V{at}") for at, node in enumerate(sample.nodes, 1)]
        return Sample(sample.dag, named), experiments
    if family.type == "unrelated":
        count, shapes = between(random, family.nodes), family.shapes or SHAPES[family.kind]
        nodes = unrelated_nodes(count, shapes, family.levels, rows, random)
        experiments = Experiments(family, count, rows, random)
        return Sample(np.zeros((count, count), bool), nodes), experiments
    dag, isolated = draw_dag(family, random)
    if family.type == "planted":
        dag, isolated = np.pad(dag, (0, isolated)), 0
    experiments = Experiments(family, len(dag), rows, random)
    if family.type == "discrete":
        codes = sample_generated(family, dag, rows, experiments, random)
        sample = Sample(dag, list(map(Node.category, codes)))
    elif family.type == "linear":
        sample = _linear(draw_model(family, dag, random), rows, experiments, random)
    else:
        sample = sample_equations(family, dag, rows, experiments, random)
    if isolated:
        levels = UnrelatedFamily().levels
        sample = sample.beside(unrelated_nodes(isolated, SHAPES[family.kind], levels, rows, random))
    return sample, experiments


def _linear(model: LinearModel, rows: int, experiments: Experiments, random: Generator) -> Sample:
    nodes = list(map(Node, sample_linear(model, rows, experiments, random)))
    gaussian = [noise == "gaussian" for noise in model.noises]
    return Sample(model.dag, nodes, not any(gaussian), not all(gaussian))


def _as_read(node: Node, kind: Kind, random: Generator) -> tuple[Node, ColumnType]:
    """The column and its type, as a reader of the saved table would have them."""
    if node.labels:
        return _renumbered(node, random), "category"
    if kind == "continuous":
        return node, "measurement"
    distinct = np.unique(node.values)
    if len(distinct) <= 2:
        labels = tuple(f"{value:g}" for value in distinct)
        return _renumbered(Node(np.searchsorted(distinct, node.values), labels), random), "category"
    few = len(distinct) <= min(FEW_LEVELS, max(5, len(node.values) // 2))
    return node, "ordered" if few else "measurement"


def _renumbered(node: Node, random: Generator) -> Node:
    """With the levels that occur numbered from 0.

    The order is random because a user's codes follow the alphabet, not the levels' meaning.
    """
    occurring = random.permutation(np.flatnonzero(np.bincount(node.values)))
    new = np.zeros(len(node.labels), node.values.dtype)
    new[occurring] = np.arange(len(occurring))
    return Node(new.take(node.values), tuple(node.labels[level] for level in occurring))
