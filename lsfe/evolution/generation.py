"""One generation's candidates, from their orders to their fitness."""

import asyncio
import math
from typing import Self, cast

from lsfe.confined.screening import screen
from lsfe.errors import ScoreError
from lsfe.evaluation.cluster.queueing import URGENCY
from lsfe.evaluation.judge import Losses, in_order
from lsfe.evolution import feedback, plan
from lsfe.evolution.briefing import briefing
from lsfe.evolution.context import Context
from lsfe.evolution.entrant import DuplicateFilter, Entrant
from lsfe.evolution.plan import Order
from lsfe.evolution.proposers.identity import fingerprint
from lsfe.evolution.proposers.interface import Example, Operator, Request
from lsfe.evolution.racing import advance, may_beat, race
from lsfe.evolution.replies import UNUSABLE
from lsfe.evolution.selection import MARGIN
from lsfe.evolution.standings import Difference
from lsfe.evolution.tuning import tuned_score
from lsfe.runs.replay import REPLAYED
from lsfe.runs.run import GIVEN
from lsfe.scores import Score
from lsfe_prompts import UnusableReply, extract_score
from lsfe_storage.models import Candidate, Generation, StoredReply


class OpenGeneration:
    """It reads the run only as it stood at `basis`, so later commits do not change it.

    It has at most `room` candidates, though never fewer than its seeds. Once it is judged,
    `entrants` has them in the order proposed, and `fallen` has why a member failed, by its id.
    """

    def __init__(
        self, context: Context, number: int, basis: Generation | None, room: int | None
    ) -> None:
        self.number = number
        self.entrants: list[Entrant] = []
        self.fallen: dict[int, str] = {}
        self._context = context
        self._basis = basis.number if basis else 0
        store, known = context.store, basis.candidates if basis else 0
        self._lessons = tuple(basis.lessons) if basis else ()
        members = store.population(basis.number) if basis else ()
        self._population = list(filter(plan.may_breed, members))
        if basis:
            orders = plan.later_orders(context, number, self._population, known)
        else:
            orders = plan.first_orders(context)
        orders = plan.with_extras(context, number, orders, self._population)
        self._orders = [o for slot, o in enumerate(orders) if o.seed or not room or slot < room]
        self._slots = [
            Entrant(Candidate(id=0, generation=number, slot=slot, operator=order.operator))
            for slot, order in enumerate(self._orders)
        ]
        self._same_code = DuplicateFilter("fingerprint", store, known, len(self._orders))
        self._same_values = DuplicateFilter("behaviour", store, known, len(self._orders))
        self._seeds = context.random(number, plan.PROPOSING).integers(2**32, size=len(orders))
        self._examples: dict[int, asyncio.Task[Example]] = {}

    async def judged(self) -> Self:
        """Each entrant then has its losses, or a reason why not."""
        context = self._context
        # The next generation but `look_ahead` cannot start until this one has ended.
        URGENCY.set(self.number)
        async with asyncio.TaskGroup() as group:
            for order, entrant in zip(self._orders, self._slots, strict=True):
                group.create_task(self._first_stage(order, entrant))
            members = group.create_task(self._judge_members())
        self.entrants = [entrant for entrant in self._slots if entrant.answered]
        await race(context, self.entrants, *self._bar(members.result()))
        if not self.number:
            await context.require_workable([entrant.row for entrant in self.entrants])
        return self

    def _bar(self, leader: Losses | None) -> tuple[Losses | None, int]:
        """The losses that a newcomer must beat, given the leader's, and the places to fill."""
        context, evolution = self._context, self._context.config.evolution
        vacancies = evolution.population - len(self._population)
        if not self.number:
            seeds = [
                one.losses for one in self.entrants if one.score and one.row.operator == "seed"
            ]
            leader = min(seeds, key=lambda losses: losses.mean(), default=None)
        # A leader that fails the guards must not shut out those that would pass.
        is_allowed = not self._population or self._population[0].passes_guards is not False
        bars = []
        if leader is not None and is_allowed:
            if evolution.drop_losers:
                bars.append((1 + MARGIN) * leader)
            if vacancies <= 0:
                records = [context.record(member.code, self._basis) for member in self._population]
                bars.append(leader + max(Difference.between(r, records[0]).mean for r in records))
        bar = min(bars, key=lambda losses: losses.mean(), default=None)
        return bar, 0 if evolution.drop_losers else vacancies

    async def _judge_members(self) -> Losses | None:
        """Those who may be the best meet the new worlds. Returns the leader's losses."""
        context, population = self._context, self._population
        if not self.number:
            return None
        config, worlds = context.config, context.worlds_of(self.number)
        records = [context.record(member.code, self._basis) for member in population]
        places = math.ceil(config.fitness.keep * len(population))
        # A lesson compares a child with its parent, so with lessons every member meets a few.
        few = worlds[: config.fitness.stages[0] if config.model and config.evolution.lessons else 0]
        shares = [
            worlds if place < places and may_beat(record, records[0]) else few
            for place, record in enumerate(records)
        ]
        reference = context.as_control(context.reference, context.train(context.reference, worlds))
        _, *losses = await in_order([reference, *map(self._meet, population, shares)])
        return next(iter(losses), None)

    async def _meet(self, member: Candidate, worlds: range) -> Losses | None:
        try:
            return await self._context.train(self._context.score_of(member), worlds)
        except ScoreError as error:
            self.fallen[member.id] = str(error)
            return None

    async def _first_stage(self, order: Order, entrant: Entrant) -> None:
        context, row = self._context, entrant.row
        if reply := await self._reply(order, entrant):
            self._read(reply, entrant)
        entrant.written.set()
        await self._same_code.admit(entrant)
        if entrant.score:
            try:
                # Probing also stops an endless loop early, under a short time limit.
                behaviour = await context.judge.behaviour(entrant.score)
                row.behaviour = behaviour if row.fingerprint else None
                await self._check_order(entrant.score)
            except ScoreError as error:
                entrant.reject("failed", error)
        await self._same_values.admit(entrant)
        await advance(context, entrant, context.config.fitness.stages[-1 if order.seed else 0])
        entrant.tried.set()

    async def _check_order(self, score: Score) -> None:
        """The built-in proposer's own terms read no order."""
        context = self._context
        if context.config.fitness.guards and not score.trusted:
            finding = await context.judge.finding(score, "order-free")
            if not finding.holds and score.source != context.reference.source:
                raise ScoreError(f"it depends on an order that means nothing: {finding.evidence}")

    async def _reply(self, order: Order, entrant: Entrant) -> StoredReply | None:
        context, place = self._context, (self.number, entrant.row.slot)
        entrant.parents = list(order.parents)
        if order.seed:
            return context.replies.record(*place, order.seed.origin, order.seed.code)
        elder = await self._elder(order)
        if elder:
            entrant.parents[:1] = [elder]
        elif order.operator == "repair":
            return None
        if (known := context.replies.known(*place)) or not context.replies.may_ask():
            return known
        if order.operator == "tuning":
            return context.replies.record(*place, "CMA-ES", await self._tuned(order.parents[0]))
        shown = self._population if order.operator == "injection" else order.parents
        examples = [await self._example(row) for row in shown[bool(elder) :]]
        if elder:
            error = elder.error if order.operator == "repair" else None
            examples.insert(0, Example(elder.idea, elder.code, error=error))
        config = context.config
        operator, seed = cast(Operator, order.operator), int(self._seeds[entrant.row.slot])
        problem = briefing(config) if config.model and config.evolution.briefing else None
        told = self._lessons, config.evolution.suggestions, problem
        request = Request(operator, config.data, tuple(examples), seed, *told)
        return await context.replies.reply(*place, request)

    async def _elder(self, order: Order) -> Candidate | None:
        """The candidate of this generation that the order builds on or repairs, if it is fit to."""
        if order.after is None:
            return None
        elder = self._slots[order.after]
        if order.operator == "repair":
            await elder.tried.wait()
            return elder.row if elder.row.rejection in ("invalid", "failed") else None
        await elder.written.wait()
        return elder.row if elder.row.code and elder.row.rejection != "invalid" else None

    async def _tuned(self, parent: Candidate) -> str:
        context = self._context
        # Its steps follow one another, so it would be its generation's last to finish.
        URGENCY.set(self.number - 0.5)
        # Tuned on its own generation's worlds, it would look better than it is.
        past, random = context.worlds_of(self._basis), context.random(self.number, plan.TUNING)
        return (await tuned_score(context, context.score_of(parent), past, random)).source

    async def _example(self, row: Candidate) -> Example:
        if not self._context.config.model:
            return Example(row.idea, row.code)
        if row.id not in self._examples:
            self._examples[row.id] = asyncio.create_task(
                feedback.example(self._context, row, self._basis)
            )
        return await self._examples[row.id]

    def _read(self, reply: StoredReply, entrant: Entrant) -> None:
        context, row = self._context, entrant.row
        entrant.answered = True
        try:
            if row.operator in (*GIVEN, "tuning") or reply.finish_reason == REPLAYED:
                entrant.write(reply.text or "")
            else:
                # The built-in proposer writes out all that it uses.
                parents = [parent.code for parent in entrant.parents if reply.prompt]
                entrant.write(extract_score(reply.text, reply.finish_reason, parents))
            entrant.score = screen(row.code, context.config.data, trusted=context.trusted)
            size, most = entrant.score.size, context.config.evolution.max_size
            if most and size > most and row.operator not in GIVEN:
                raise ScoreError(f"its size is {size}, and the limit is {most}; shorten it")
        except UnusableReply as error:
            entrant.reject(UNUSABLE, error)
        except ScoreError as error:
            entrant.reject("invalid", error)
        else:
            row.idea = entrant.score.idea
            entrant.is_reference = row.operator in GIVEN and row.code == context.reference.source
            if context.config.evolution.skip_duplicates and row.operator != "baseline":
                row.fingerprint = fingerprint(row.code)
