"""Which candidates a generation will have. This follows from the config and its parents alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from lsfe.config import Config
from lsfe.config.tables import Seed
from lsfe.evolution.context import Context
from lsfe.evolution.selection import ParentPicker
from lsfe.scores import parse_score
from lsfe_storage.models import Candidate

PICKING, PROPOSING, TUNING = range(3)
FAILED_LATER = "failed later"


@dataclass(frozen=True)
class Order:
    """One slot of a generation. `after` is the slot of a parent from the same generation."""

    operator: str
    parents: tuple[Candidate, ...] = ()
    after: int | None = None
    seed: Seed | None = None


def may_breed(candidate: Candidate) -> bool:
    """A generation that was planned before a member failed must be planned so again on resuming."""
    return candidate.rejection in (None, FAILED_LATER)


def most_candidates(config: Config, generation: int) -> int:
    """An upper bound on a generation's size, for the budget."""
    counts = config.evolution.operators.model_dump()
    proposed = sum(counts.values()) if generation else config.evolution.initial
    given = int(config.tuning.steps > 0) if generation else len(_given(config)) + 1
    return proposed * (2 if _repairs(config) else 1) + given


def _given(config: Config) -> list[Seed]:
    """The champion and the seeds, each once, but for BIC."""
    given = {seed.code: seed for seed in (config.champion, *config.seeds) if seed}
    return [seed for seed in given.values() if seed.origin != "bic"]


def first_orders(context: Context) -> list[Order]:
    """BIC, the champion and the other seeds, then variants of each seed in turn."""
    bic = Seed(origin="bic", code=context.bic.source, trusted=True)
    breeding = {bic.code if s.origin == "bic" else s.code for s in context.config.seeds}
    orders = [
        Order("seed" if seed.code in breeding else "baseline", seed=seed)
        for seed in (bic, *_given(context.config))
    ]
    shown = [slot for slot, order in enumerate(orders) if order.operator == "seed"]
    shown = shown if context.config.evolution.show_seeds else []
    return orders + [
        Order("initialisation", after=shown[turn % len(shown)] if shown else None)
        for turn in range(context.config.evolution.initial)
    ]


def later_orders(
    context: Context, generation: int, population: Sequence[Candidate], known: int
) -> list[Order]:
    """Injections come first. Each is a parent of one of the last mutations and crossovers."""
    evolution, store = context.config.evolution, context.store
    counts, random = evolution.operators, context.random(generation, PICKING)
    if not population:
        return [Order("initialisation")] * sum(counts.model_dump().values())
    children = [store.children(member.id, up_to=known) for member in population]
    picker = ParentPicker(population, children if evolution.favour_untried else None, random)
    seeds = [row for row in store.given() if row.operator == "seed" and may_breed(row)]
    orders = [Order("injection")] * counts.injection
    for _ in range(counts.initialisation):
        shown = (seeds[random.integers(len(seeds))],) if seeds and evolution.show_seeds else ()
        orders.append(Order("initialisation", shown))
    breeding = ["structural-mutation"] * counts.structural_mutation
    breeding += ["crossover"] * counts.crossover
    breeding = ["parameter-mutation"] * counts.parameter_mutation + [
        breeding[place] for place in random.permutation(len(breeding))
    ]
    for place, operator in enumerate(breeding):
        from_end = len(breeding) - 1 - place
        parents = picker.pick(2 if operator == "crossover" else 1)
        orders.append(
            Order(operator, tuple(parents), from_end if from_end < counts.injection else None)
        )
    return orders


def with_extras(
    context: Context, generation: int, orders: list[Order], population: Sequence[Candidate]
) -> list[Order]:
    """Add the tuning of the best newcomer, and a slot for each proposal's repair."""
    config = context.config
    newest = generation - 1 - config.evolution.look_ahead
    promising = [
        member
        for member in population[: (len(population) + 1) // 2]
        if member.generation == newest and member.operator != "tuning"
        if parse_score(member.code).tunable
    ]
    tuning = [Order("tuning", (promising[0],))] if promising and config.tuning.steps else []
    repairs = [Order("repair", after=slot) for slot, order in enumerate(orders) if not order.seed]
    return orders + tuning + (repairs if _repairs(config) else [])


def _repairs(config: Config) -> bool:
    """The built-in proposer cannot read an error."""
    return config.evolution.repair and config.model is not None
