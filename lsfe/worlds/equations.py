"""Worlds in which each node is a sum of its parents' effects plus noise, recorded in some form.

Every cause is standardised before it acts, so an effect's size means the same all over the graph,
and no column's spread tells its place in the causal order.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from lsfe.worlds.dags import Dag
from lsfe.worlds.experiments import Experiments
from lsfe.worlds.families import Curve, EquationFamily, PlantedFamily
from lsfe.worlds.forms import Recording, recording_in, recording_like
from lsfe.worlds.linear import NOISES
from lsfe.worlds.sample import Floats, Sample, standardised
from lsfe.worlds.spans import pick, within

Equations = EquationFamily | PlantedFamily

# No cause or effect counts for more than this many deviations, or a few rows would decide an edge.
_REACH = 4
_GUMBEL_DEVIATION = np.pi / 6**0.5
_CURVES: dict[Curve, Callable[[Generator, Floats], Floats]] = {
    "line": lambda random, x: x,
    "saturating": lambda random, x: np.tanh(random.uniform(1, 2.5) * (x - random.normal(0, 0.4))),
    "bend": lambda random, x: np.logaddexp(0, random.choice([-4, 4]) * (x - random.normal(0, 0.4))),
    "turn": lambda random, x: np.abs(x - random.normal(0, 0.3)) ** random.uniform(1, 2),
    "wave": lambda random, x: np.sin(random.uniform(1.2, 2.2) * x + random.uniform(0, 2 * np.pi)),
    "step": lambda random, x: np.sign(x - np.quantile(np.unique(x), random.uniform(0.25, 0.75))),
}


def sample_equations(
    family: Equations, dag: Dag, rows: int, experiments: Experiments, random: Generator
) -> Sample:
    background = _Background(family, len(dag), rows, random)
    causes: list[NDArray[Any]] = []
    nodes = []
    for child, recording in enumerate(_recordings(family, len(dag), random)):
        parents = [causes[parent] for parent in np.flatnonzero(dag[:, child])]
        terms = _terms(family, parents, random) + background.terms()
        exact: NDArray[Any]
        if recording.shares is None:
            exact = _number(family, terms, parents, rows, random)
        else:
            exact = _level(terms, recording.shares, rows, random)
        experiments.apply(child, exact)
        error = within(random, family.error)
        node = recording.write(_blurred(exact, error, random) if error else exact)
        underlying = family.underlying if recording.underlying is None else recording.underlying
        is_exact = recording.shares is not None or error or random.random() < underlying
        causes.append(exact if is_exact else _bounded(node.values))
        nodes.append(node)
    return Sample(dag, nodes, partly_identifiable=True)


def _recordings(family: Equations, count: int, random: Generator) -> list[Recording]:
    if family.type == "planted":
        chosen = np.resize(random.permutation(len(family.margins)), count)
        return [recording_like(family.margins[column], random) for column in chosen]
    return [
        recording_in(pick(random, family.columns), pick(random, family.level_choices), random)
        for _ in range(count)
    ]


class _Term(NamedTuple):
    """`draw` gives an effect of deviation 1. For a category as the cause, each call differs."""

    size: float
    draw: Callable[[], Floats]


def effect_of(cause: NDArray[Any], curve: Curve, random: Generator) -> Floats:
    """With deviation 1. A cause is a category's codes, or standardised numbers."""
    if cause.dtype.kind != "f":
        return _bounded(random.standard_normal(cause.max() + 1)[cause])
    return cause if curve == "line" else _bounded(_CURVES[curve](random, cause))


def _terms(family: Equations, parents: Sequence[NDArray[Any]], random: Generator) -> list[_Term]:
    def size() -> float:
        return within(random, family.effects) * (-1, 1)[random.integers(2)]

    def term(cause: NDArray[Any]) -> _Term:
        if cause.dtype.kind != "f":
            return _Term(size(), lambda: effect_of(cause, "line", random))
        effect = effect_of(cause, pick(random, family.curves), random)
        return _Term(size(), lambda: effect)

    terms = [term(parent) for parent in parents]
    if len(parents) > 1 and random.random() < family.interactions:
        first, second = (
            effect_of(parents[at], "line", random) for at in random.choice(len(parents), 2, False)
        )
        product = _bounded(first * second)
        terms.append(_Term(size(), lambda: product))
    return terms


class _Background:
    """Causes that are no nodes: weak hidden ones, and the group that a row comes from."""

    def __init__(self, family: Equations, nodes: int, rows: int, random: Generator) -> None:
        self._random = random
        self._causes: list[tuple[NDArray[Any], float, float]] = []
        if size := within(random, family.confounding):
            factors = random.standard_normal((1 + nodes // 10, rows))
            self._causes += [(factor, size, 0.4) for factor in factors]
        if size := within(random, family.groups):
            shares = random.dirichlet(np.full(random.integers(2, 7), 3.0))
            self._causes.append((random.choice(len(shares), rows, p=shares), size, 0.7))

    def terms(self) -> list[_Term]:
        """Those of one node."""
        random = self._random
        return [
            _Term(random.normal(0, size), partial(effect_of, cause, "line", random))
            for cause, size, reach in self._causes
            if random.random() < reach
        ]


def _number(
    family: Equations,
    terms: Sequence[_Term],
    parents: Sequence[NDArray[Any]],
    rows: int,
    random: Generator,
) -> Floats:
    values = NOISES[pick(random, family.noise)](random, rows)
    if parents and random.random() < family.uneven_noise:
        cause = effect_of(pick(random, tuple(parents)), "line", random)
        spread = np.exp(random.uniform(0.3, 0.7) * random.choice([-1, 1]) * np.clip(cause, -2, 2))
        values = standardised((values - values.mean()) * spread)
    for term in terms:
        values += term.size * term.draw()
    return standardised(values)


def _level(
    terms: Sequence[_Term], shares: Floats, rows: int, random: Generator
) -> NDArray[np.intp]:
    """A multinomial logit: the level of the highest utility, with about these shares."""
    levels = len(shares)
    utility = np.zeros((levels, rows))
    for term in terms:
        # A category can favour each level in its own way, and a number only along one line.
        effects = np.zeros((levels, rows))
        for _ in range(min(levels - 1, 3)):
            effects += standardised(random.standard_normal(levels))[:, None] * term.draw()
        utility += _GUMBEL_DEVIATION * term.size * effects / (effects.std() or 1)
    odds, base = np.exp(utility[:, :2000] - utility[:, :2000].max(axis=0)), shares.copy()
    for _ in range(8):
        base *= shares / (base * (odds / (base @ odds)).mean(axis=1) + 1e-12)
    utility += np.log(base)[:, None] + random.gumbel(size=utility.shape)
    return np.asarray(utility.argmax(axis=0))


def _blurred(exact: NDArray[Any], error: float, random: Generator) -> NDArray[Any]:
    """A category is swapped in as many rows as leave it a number's correlation with the truth."""
    if exact.dtype.kind == "f":
        return standardised(exact + random.normal(0, error, len(exact)))
    kept = random.random(len(exact)) < (1 + error**2) ** -0.5
    return np.where(kept, exact, random.permutation(exact))


def _bounded(values: NDArray[Any]) -> Floats:
    return standardised(values).clip(-_REACH, _REACH)
