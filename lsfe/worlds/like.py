"""Families whose worlds resemble a user's table, and how well they do.

No graph is learnt from the table: the score that learnt it would be favoured on worlds made from
it. Instead many families are simulated, most with effects planted on the table's own columns, and
those whose samples look most like the table are kept.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.random import Generator

from lsfe.dataset import Dataset
from lsfe.discovery.pipeline import prepare_table, read_for
from lsfe.errors import InputError
from lsfe.worlds.families import (
    MOST_LEVELS,
    Curve,
    DiscreteFamily,
    LinearFamily,
    Mechanism,
    Noise,
    PlantedFamily,
    WorldFamily,
)
from lsfe.worlds.margins import Margin, margins_of, table_in
from lsfe.worlds.profile import Profile, profile_of
from lsfe.worlds.sample import Floats, standardised
from lsfe.worlds.world import draw_world

# Larger worlds would slow a run down, and a local score sees only a family at a time.
LARGEST_NODES = 60
LARGEST_ROWS = 50_000

_PROFILED_ROWS = 3000
# The last dials add departures from plain equations, each of which must earn its place.
_DIALS, _DEPARTURES, _PARSIMONY = 15, 7, 0.15
_FIRST = 140
# In each round, how many families are tried, and from how many of the best so far they descend.
_ROUNDS = ((40, 16), (40, 12), (40, 10), (40, 8))
_FINALISTS, _KEPT, _WORLDS = 18, 6, 5
# Traits are on a correlation's scale, where a smaller difference is of no consequence.
_TOLERANCE = 0.02


class Trait(NamedTuple):
    """One number of the table's profile, and the range that four in five fresh worlds are in."""

    description: str
    table: float
    low: float
    high: float

    @property
    def matches(self) -> bool:
        return self.low - _TOLERANCE <= self.table <= self.high + _TOLERANCE

    def __str__(self) -> str:
        values = f"{self.table:.2f} in the table, {self.low:.2f} to {self.high:.2f} in the worlds"
        return f"{self.description}: {values}"


@dataclass(frozen=True)
class Imitation:
    families: tuple[WorldFamily, ...]
    traits: tuple[Trait, ...]

    @property
    def verdict(self) -> str:
        """A sentence on how well the worlds match."""
        misses = [str(trait) for trait in self.traits if not trait.matches]
        if not misses:
            return (
                f"The worlds match the table in all {len(self.traits)} traits that were compared."
            )
        return (
            f"The worlds do not match the table in {len(misses)} of {len(self.traits)} traits, so "
            f"a score that does well on them may not do well on it ({'; '.join(misses)})."
        )

    @property
    def report(self) -> str:
        """Each trait, then the verdict."""
        width = max(len(trait.description) for trait in self.traits)
        lines = [
            f"{each.description:{width}}  {each.table:5.2f}  {each.low:5.2f} to {each.high:5.2f}"
            + ("" if each.matches else "  differs")
            for each in self.traits
        ]
        return "\n".join([f"{'Trait':{width}}  Table  {'Worlds':>14}", *lines, self.verdict])


def imitate_file(
    path: Path, reading: Mapping[str, Any], seed: int, tell: Callable[[str], None]
) -> Imitation:
    """Read a table with `lsfe learn`'s options, imitate it, and tell its notes and the match."""
    table = table_in(path, reading)
    for note in table.notes:
        tell(note)
    imitation = imitate(table.dataset, seed)
    tell(imitation.report)
    return imitation


def imitate(dataset: Dataset, seed: int) -> Imitation:
    """Families with the table's size, columns and gaps, and about its dependence.

    Raises InputError if the table has under 10 rows, or under 2 columns that vary.
    """
    random = np.random.default_rng(seed)
    dataset, kind = read_for(dataset, "evolved")
    prepared = prepare_table(dataset, kind, seed, numbers_are_sizes=True).dataset
    if kind != "discrete":
        # Whether a scale can be trusted is for each world's own preparation to find.
        prepared = replace(prepared, types=dataset.types)
    table = _excerpt(prepared, random)
    target = profile_of(table)
    families = _closest(table, target, random)
    # These worlds are fresh, since those that chose the families flatter them.
    fresh = np.vstack([_profiles(family, target, _WORLDS, random) for family in families])
    traits = map(Trait, target, target.values(), *np.quantile(fresh, (0.1, 0.9), axis=0).tolist())
    own = {"rows": min(prepared.rows, LARGEST_ROWS), **_flaws(dataset)}
    return Imitation(
        tuple(
            family.model_validate(family.model_dump() | own | {"name": f"like-{rank}"})
            for rank, family in enumerate(families, 1)
        ),
        tuple(traits),
    )


def _excerpt(dataset: Dataset, random: Generator) -> Dataset:
    """Some of the rows, and the columns that vary. Of a wide table, a closely related group."""
    table = dataset.select(rows=random.permutation(dataset.rows)[:_PROFILED_ROWS])
    table = Dataset(table.values, table.types).select(columns=np.ptp(table.values, axis=0) > 0)
    if table.rows < 10 or table.nodes < 2:
        raise InputError("worlds cannot imitate this table; it needs 10 rows and 2 varying columns")
    if table.nodes <= LARGEST_NODES:
        return table
    # Columns picked at random would look sparser than the table is.
    standard = np.array([standardised(column) for column in table.values.T])
    group, closeness = [int(random.integers(table.nodes))], np.zeros(table.nodes)
    while len(group) < LARGEST_NODES:
        closeness += (standard @ standard[group[-1]]) ** 2
        closeness[group] = -np.inf
        group.append(int(closeness.argmax()))
    return table.select(columns=group)


def _flaws(dataset: Dataset) -> dict[str, float]:
    flaws = {}
    if dataset.missing is not None:
        flaws["gaps"] = min(float(dataset.missing.mean()), 0.6)
    if dataset.intervened is not None:
        flaws["experiments"] = min(float(dataset.intervened.any(axis=1).mean()), 0.9)
        flaws["targets"] = float(dataset.intervened.any(axis=0).mean())
    return flaws


def _closest(table: Dataset, target: Profile, random: Generator) -> list[WorldFamily]:
    """A small evolutionary search over the dials that `_family` reads."""
    margins, wanted = margins_of(table), np.array([*target.values()])

    def profiles(settings: Floats, worlds: int) -> Floats:
        families = (_family(dials, table, margins) for dials in settings)
        return np.array([_profiles(each, target, worlds, random).mean(0) for each in families])

    settings = random.random((_FIRST, _DIALS))
    found = profiles(settings, 1)
    spread = found.std(axis=0) + _TOLERANCE

    def best(settings: Floats, found: Floats, count: int) -> Floats:
        distances = (((found - wanted) / spread) ** 2).sum(axis=1)
        departures = [sum(_rarely(dial, 1) for dial in dials[-_DEPARTURES:]) for dials in settings]
        return settings[np.argsort(distances + _PARSIMONY * np.array(departures))[:count]]

    for tried, chosen in _ROUNDS:
        parents = random.choice(best(settings, found, chosen), tried)
        steps = random.normal(0, 0.2, parents.shape) * (random.random(parents.shape) < 0.4)
        children = np.clip(parents + steps, 0, 0.999)
        settings, found = np.vstack([settings, children]), np.vstack([found, profiles(children, 1)])
    finalists = best(settings, found, _FINALISTS)
    kept = best(finalists, profiles(finalists, _WORLDS), _KEPT)
    return [_family(dials, table, margins) for dials in kept]


def _profiles(family: WorldFamily, traits: Profile, worlds: int, random: Generator) -> Floats:
    """Worlds by traits. A world whose rare values never occur may lack a trait, which is then 0."""
    drawn = (draw_world(family, seed) for seed in random.integers(2**62, size=worlds).tolist())
    profiles = (profile_of(world.dataset) for world in drawn)
    return np.array([[profile.get(trait, 0) for trait in traits] for profile in profiles])


def _family(dials: Floats, table: Dataset, margins: tuple[Margin, ...]) -> WorldFamily:
    """The family that these numbers between 0 and 1 stand for."""
    generator, graph, degree, strength, *rest, isolated = dials.tolist()
    shape: dict[str, Any] = {
        "graph": _one_of(("hubs", "hubs", "random"), graph),
        "nodes": table.nodes,
        "rows": table.rows,
        "degree": _around(8**degree),
        "isolated": _rarely(isolated, 0.7),
    }
    if table.kind == "discrete" and generator < 0.7:
        return DiscreteFamily(
            **shape,
            tables=tuple(sorted(_one_of(get_args(Mechanism), dial) for dial in rest[:4])),
            level_choices=tuple(sorted(min(len(each.counts), MOST_LEVELS) for each in margins)),
            strength=_around(0.1 + 1.7 * strength),
        )
    evenness, noise, curve, underlying, *departures = rest
    curved, interactions, uneven, confounding, groups, error = departures
    largest = 0.2 * 30**strength
    sizes = round(largest * evenness / 2, 2), round(largest, 2)
    noises = (_one_of(("gaussian", "gaussian", *get_args(Noise)), noise),)
    if table.kind == "continuous" and generator < 0.25:
        smaller = (round(sizes[0] ** 0.7, 2), round(sizes[1] ** 0.7, 2))
        return LinearFamily(**shape | {"isolated": 0}, coefficients=smaller, noise=noises)
    bent = round(_rarely(curved, 8))
    return PlantedFamily(
        **shape,
        margins=margins,
        effects=sizes,
        noise=noises,
        curves=(
            *("line",) * (8 - bent),
            *np.resize(np.roll(get_args(Curve)[1:], int(5 * curve)), bent).tolist(),
        ),
        interactions=_rarely(interactions, 1),
        uneven_noise=_rarely(uneven, 1),
        underlying=round(underlying, 2),
        confounding=_around(_rarely(confounding, 0.8)),
        groups=_around(_rarely(groups, 1.2)),
        error=_around(_rarely(error, 0.5)),
    )


def _one_of(choices: Sequence[Any], dial: float) -> Any:
    return choices[int(dial * len(choices))]


def _rarely(dial: float, most: float) -> float:
    """0 over much of the dial, so that worlds have only the departures that the table asks for."""
    return round(most * max(0, (dial - 0.45) / 0.55), 2)


def _around(value: float) -> tuple[float, float]:
    return round(value / 1.15, 2), round(value * 1.15, 2)
