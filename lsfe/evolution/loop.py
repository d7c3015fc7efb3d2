"""The upper level: generations are bred side by side, and committed in order."""

import asyncio
from collections import deque

from lsfe.evolution import feedback
from lsfe.evolution.brood import Brood
from lsfe.evolution.context import Context
from lsfe.evolution.entry import Entry
from lsfe.evolution.plan import most_candidates
from lsfe.evolution.selection import Contender, survivors
from lsfe.evolution.waste import Waste
from lsfe_storage.models import Base, Generation, Member, Parentage


async def evolve(context: Context) -> str:
    """Breed until the last generation or the end of a budget, and say which it was."""
    config = context.config
    last = context.store.last_generation()
    under_way: deque[asyncio.Task[list[Entry]]] = deque()
    waste = Waste()
    async with asyncio.TaskGroup() as group:
        while True:
            while brood := _next_brood(context, last, len(under_way)):
                under_way.append(group.create_task(brood.judged()))
            if not under_way or not (entries := await under_way.popleft()):
                break
            last = await _commit(context, last, entries)
            if last.number < config.generations:
                waste.count(entries)
    if last and last.number >= config.generations:
        return "the last generation is done"
    return f"the budget of {context.supply.spent_budget() or 'candidates'} is spent"


def _next_brood(context: Context, last: Generation | None, under_way: int) -> Brood | None:
    """The next generation, if it may start now. What it holds does not depend on when that is."""
    config, store = context.config, context.store
    done = last.number if last else -1
    number = done + 1 + under_way
    basis = max(number - 1 - config.evolution.look_ahead, 0) if number else -1
    if number > config.generations or basis > done:
        return None
    if number and context.supply.spent_budget() and not store.replies(number):
        return None
    room = config.budget.candidates
    if room:
        room -= last.candidates if last else 0
        # Near the budget's end a generation waits its turn, to know exactly how much is left.
        if room <= 0 or (under_way and room < (under_way + 1) * most_candidates(config, number)):
            return None
    return Brood(context, number, store.generation(basis), None if under_way else room)


async def _commit(context: Context, last: Generation | None, entries: list[Entry]) -> Generation:
    evolution, store = context.config.evolution, context.store
    known, lessons = (last.candidates, last.lessons) if last else (0, [])
    worlds = context.config.fitness.stages[-1]
    for id, entry in enumerate(entries, start=known + 1):
        entry.row.id = id
    for entry in entries:
        if entry.twin:
            entry.row.error = f"duplicate: {entry.row.error} as candidate {entry.twin.id}"
    contenders = [
        Contender(member, await context.train(context.score_of(member)))
        for member in (store.population(last.number) if last else ())
        if member.fitness is not None
    ]
    # Generations that overlap cannot see each other, so one may repeat the other's score.
    present = {contender.row.behaviour for contender in contenders} - {None}
    contenders += [
        Contender(entry.row, entry.losses)
        for entry in entries
        if entry.score and len(entry.losses) == worlds
        if entry.row.operator != "baseline" and entry.row.behaviour not in present
    ]
    population = survivors(contenders, evolution.population, diverse=evolution.diversity)
    generation = Generation(
        number=entries[0].row.generation,
        candidates=known + len(entries),
        leader=population[0].fitness if population else None,
        lessons=feedback.lessons(entries, lessons, worlds) if evolution.lessons else [],
    )
    rows: list[Base] = [generation, *(entry.row for entry in entries)]
    rows += [
        Parentage(child=entry.row.id, position=position, parent=parent)
        for entry in entries
        for position, parent in enumerate(dict.fromkeys(row.id for row in entry.parents))
    ]
    rows += [
        Member(generation=generation.number, rank=rank, candidate=member.id)
        for rank, member in enumerate(population)
    ]
    store.add(rows)
    return generation
