"""The end of a generation: fitness, the guards and the survivors, stored in one transaction."""

import asyncio
from collections.abc import Sequence

from lsfe.errors import ScoreError
from lsfe.evolution import feedback
from lsfe.evolution.context import Context
from lsfe.evolution.entrant import Entrant
from lsfe.evolution.generation import OpenGeneration
from lsfe.evolution.plan import FAILED_LATER
from lsfe.evolution.selection import Contender, survivors, without_losers
from lsfe.evolution.standings import Difference, Standings, record_of, worlds_met
from lsfe_storage.models import Base, Candidate, Generation, Member, Parentage

# The leader was picked for its training worlds, so they must show far more than a test would.
UNTESTED_GAIN = 0.0005


async def commit(context: Context, last: Generation | None, judged: OpenGeneration) -> Generation:
    evolution, store = context.config.evolution, context.store
    number, entrants = judged.number, judged.entrants
    rows = [entrant.row for entrant in entrants]
    known, lessons = (last.candidates, last.lessons) if last else (0, [])
    for id, row in enumerate(rows, start=known + 1):
        row.id = id
    for entrant in entrants:
        if entrant.twin:
            entrant.row.error = f"duplicate: {entrant.row.error} as candidate {entrant.twin.id}"
    members = [m for m in (store.population(last.number) if last else ()) if not m.rejection]
    for member in members:
        if member.id in judged.fallen:
            member.reject(FAILED_LATER, judged.fallen[member.id])
    given = store.given() if last else rows
    reference = next(row for row in (*members, *given) if row.code == context.reference.source)
    contenders = await _contenders(context, number, members, entrants, reference)
    population = await _guarded_survivors(context, contenders, reference)
    generation = Generation(
        number=number,
        candidates=known + len(entrants),
        leader=population[0].row.fitness if population else None,
        lessons=feedback.lessons(context, number, entrants, lessons) if evolution.lessons else [],
    )
    stored: list[Base] = [generation, *rows]
    stored += [
        Parentage(child=entrant.row.id, position=position, parent=parent)
        for entrant in entrants
        for position, parent in enumerate(dict.fromkeys(row.id for row in entrant.parents))
    ]
    stored += [
        Member(generation=number, rank=rank, candidate=member.row.id)
        for rank, member in enumerate(population)
    ]
    best = _best_so_far(context, number, population, reference)
    store.commit(stored, [*members, reference] if last else [], best.id if best else None)
    return generation


async def _contenders(
    context: Context,
    number: int,
    members: Sequence[Candidate],
    entrants: Sequence[Entrant],
    reference: Candidate,
) -> list[Contender]:
    """Those that may survive. This gives them, and all other entrants, their fitness."""
    worlds, remembered = context.worlds_of(number), context.remembered(number)
    judged = await asyncio.gather(
        *(_with_record(context, member, number) for member in members if not member.rejection)
    )
    contenders = [contender for contender in judged if contender]
    newcomers = [
        Contender(one.row, record_of(one.losses, worlds.start - remembered.start, len(remembered)))
        for one in entrants
        if one.score
    ]
    # Generations that overlap cannot see each other, so one may repeat the other's score.
    present = {contender.row.behaviour for contender in contenders} - {None}
    contenders += [
        newcomer
        for newcomer in newcomers
        if worlds_met(newcomer.record) == len(worlds)
        if newcomer.row.operator != "baseline" and newcomer.row.behaviour not in present
    ]
    anchor = Contender(reference, context.record(reference.code, number))
    first = await context.train(context.reference, context.worlds_of(0))
    others = [one.record for one in contenders if one.row is not reference]
    standings = Standings([anchor.record, *others], float(first.mean()))
    for row, record in (*contenders, *newcomers, anchor):
        row.fitness, row.worlds = standings.fitness(record), worlds_met(record)
    return contenders


async def _with_record(context: Context, member: Candidate, number: int) -> Contender | None:
    """A member whose worlds are forgotten, or were judged by an older release, meets new ones."""
    worlds, record = context.worlds_of(number), context.record(member.code, number)
    if worlds_met(record) < len(worlds):
        try:
            await context.train(context.score_of(member), worlds)
        except ScoreError as error:
            member.reject(FAILED_LATER, str(error))
            return None
        record = context.record(member.code, number)
    return Contender(member, record)


async def _guarded_survivors(
    context: Context, contenders: Sequence[Contender], reference: Candidate
) -> list[Contender]:
    """Only the champion, and a score that would otherwise survive, meets the guard worlds."""
    config, evolution = context.config, context.config.evolution
    while True:
        hopeful = without_losers(contenders) if evolution.drop_losers else contenders
        kept = survivors(hopeful, evolution.population, diverse=evolution.diversity)
        rows = [one.row for one in kept] + ([reference] if config.champion else [])
        unknown = {row.id: row for row in rows if row.passes_guards is None}
        if not unknown or not config.fitness.guards:
            return kept
        await asyncio.gather(*map(context.meet_guards, unknown.values()))


def _best_so_far(
    context: Context, number: int, population: Sequence[Contender], reference: Candidate
) -> Candidate | None:
    """Until the test, the leader displaces the champion only by a lead that luck cannot explain."""
    leader = next((one for one in population if one.row.passes_guards is not False), None)
    holders = [reference] if context.config.champion else []
    if holders and (endings := context.store.endings()):
        holders[:0] = filter(None, [context.store.candidate(endings[-1].winner or 0)])
    holder = next((row for row in holders if row.passes_guards is not False), None)
    if not leader or not holder:
        return leader.row if leader else holder
    difference = Difference.between(leader.record, context.record(holder.code, number))
    return leader.row if difference.is_ahead(UNTESTED_GAIN) else holder
