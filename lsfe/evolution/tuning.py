"""Tunes constants with CMA-ES."""

import math
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from lsfe.config.tables import TuningSettings
from lsfe.discovery import SearchSettings
from lsfe.errors import ScoreError
from lsfe.evaluation.judge import Losses, in_order
from lsfe.evolution.context import Context
from lsfe.scores import Score

FIRST_STEP = 0.4
Constants = Mapping[str, float]
Objective = Callable[[Sequence[Constants], range], Awaitable[Losses]]


async def tuned_score(
    context: Context, score: Score, worlds: range, random: np.random.Generator
) -> Score:
    async def objective(variants: Sequence[Constants], worlds: range) -> Losses:
        try:
            return await context.judge.variant_losses(score, context.searches, worlds, variants)
        except ScoreError:
            if len(variants) == 1:
                return np.array([np.inf])
            return np.concatenate([await objective([one], worlds) for one in variants])

    tuning = context.config.tuning
    return score.with_constants(await minimise(tuning, objective, score.tunable, worlds, random))


async def tuned_alpha(
    context: Context, score: Score, search: SearchSettings, random: np.random.Generator
) -> SearchSettings:
    """The search with the conservative rule's alpha that suits this score best."""

    def with_alpha(constants: Constants) -> SearchSettings:
        return replace(search, alpha=min(max(constants["alpha"], 0.0), 0.5))

    async def objective(variants: Sequence[Constants], worlds: range) -> Losses:
        trials = (
            context.judge.variant_losses(score, [with_alpha(v)], worlds, [{}]) for v in variants
        )
        return np.concatenate(await in_order(trials))

    start, worlds = {"alpha": search.alpha}, context.worlds_of(0)
    return with_alpha(await minimise(context.config.tuning, objective, start, worlds, random))


async def minimise(
    tuning: TuningSettings,
    objective: Objective,
    start: Constants,
    worlds: range,
    random: np.random.Generator,
) -> Constants:
    """The optimiser's final mean. It moves each constant by factors, and a zero by steps.

    The variants of a step meet the same ones of the `worlds`, and the next step meets others.
    """
    # It brings all of scipy.stats, which would hold up the start of a run.
    from cmaes import CMA  # type: ignore[import-untyped]

    size = min(tuning.worlds, len(worlds))

    def constants_at(point: Losses) -> Constants:
        return {
            name: _moved(value, step)
            for (name, value), step in zip(start.items(), point, strict=True)
        }

    seed = int(random.integers(2**32))
    optimiser = CMA(np.zeros(len(start)), FIRST_STEP, seed=seed, population_size=tuning.variants)
    for _ in range(tuning.steps):
        points = [optimiser.ask() for _ in range(tuning.variants)]
        first = int(random.integers(len(worlds) - size + 1))
        losses = await objective([constants_at(p) for p in points], worlds[first : first + size])
        optimiser.tell(list(zip(points, np.minimum(losses, 1e9).tolist(), strict=True)))
    return constants_at(optimiser.mean)


def _moved(value: float, step: float) -> float:
    """To three digits. A constant that would overflow stays as it is."""
    moved = float(f"{value * float(np.exp(step)) if value else step:.3g}")
    return moved if math.isfinite(moved) else value
