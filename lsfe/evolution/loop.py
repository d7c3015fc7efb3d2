"""The upper level: generations are bred side by side, and committed in order."""

import asyncio
from collections import deque

from lsfe.evolution.commit import commit
from lsfe.evolution.context import Context
from lsfe.evolution.generation import OpenGeneration
from lsfe.evolution.plan import most_candidates
from lsfe.evolution.replies import UnusableStreak
from lsfe_storage.models import Generation


async def evolve(context: Context) -> str:
    """Breed until the last generation or the end of a budget, and say which it was."""
    config = context.config
    last = context.store.last_generation()
    under_way: deque[asyncio.Task[OpenGeneration]] = deque()
    streak = UnusableStreak()
    async with asyncio.TaskGroup() as group:
        while True:
            while opened := _next_generation(context, last, len(under_way)):
                under_way.append(group.create_task(opened.judged()))
            # A later generation may have spent the last of a budget, and its replies are paid for.
            if not await _any_entrants(under_way):
                break
            judged = await under_way.popleft()
            last = await commit(context, last, judged)
            if last.number < config.generations:
                streak.count(entrant.row for entrant in judged.entrants)
    if last and last.number >= config.generations:
        return "the last generation is done"
    if not (context.replies.may_ask() or context.replies.spent_budget()):
        return "the replies to replay are used up"
    return f"the budget of {context.replies.spent_budget() or 'candidates'} is spent"


async def _any_entrants(under_way: deque[asyncio.Task[OpenGeneration]]) -> bool:
    for generation in under_way:
        if (await generation).entrants:
            return True
    return False


def _next_generation(
    context: Context, last: Generation | None, under_way: int
) -> OpenGeneration | None:
    """The next generation, if it may start now. What it holds does not depend on when that is."""
    config, store = context.config, context.store
    done = last.number if last else -1
    number = done + 1 + under_way
    basis = max(number - 1 - config.evolution.look_ahead, 0) if number else -1
    if number > config.generations or basis > done:
        return None
    opened = range(number, number + config.evolution.look_ahead + 1)
    if number and context.replies.spent_budget() and not any(map(store.replies, opened)):
        return None
    room = config.budget.candidates
    if room:
        room -= last.candidates if last else 0
        # Near the budget's end a generation waits its turn, to know exactly how much is left.
        if room <= 0 or (under_way and room < (under_way + 1) * most_candidates(config, number)):
            return None
    return OpenGeneration(context, number, store.generation(basis), None if under_way else room)
