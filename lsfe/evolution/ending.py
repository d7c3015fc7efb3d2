"""The end of a run: the finalists' round, and the challenger's test against the champion."""

from collections import defaultdict
from collections.abc import Awaitable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from lsfe.discovery import SearchSettings
from lsfe.discovery.searches.registry import CONSERVATIVE
from lsfe.errors import LsfeError, ScoreError
from lsfe.evaluation.intervals import mean_interval, ratio_interval
from lsfe.evaluation.judge import Losses, in_order
from lsfe.evaluation.tasks import WorldResult
from lsfe.evolution.context import Context
from lsfe.evolution.plan import TUNING
from lsfe.evolution.standings import DOUBT, Difference, Standings, record_of
from lsfe.evolution.tuning import tuned_alpha
from lsfe_storage.models import Candidate, Ending

# After each share of the test worlds: the gain is clear if luck would give it less often than the
# first chance, and hopeless if more often than the second. An equal wins about one test in 40.
LOOKS = {
    1 / 8: (0.001, 0.8),
    2 / 8: (0.003, 0.6),
    3 / 8: (0.005, 0.45),
    4 / 8: (0.006, 0.33),
    5 / 8: (0.007, 0.23),
    6 / 8: (0.008, 0.14),
    7 / 8: (0.01, 0.07),
    1: (0.013, 0.0),
}
VALIDATION_LOOKS = (1 / 4, 1 / 2, 1)
FEWEST_WORLDS = 20

Searches = Sequence[SearchSettings]
Value = TypeVar("Value")


class _Disqualified(Exception):
    """A finalist has failed, and is marked so. The next in line takes its place."""


async def conclude(context: Context, reason: str) -> None:
    """Choose the winner and test it. A run that has bred nothing since its last test keeps it."""
    store = context.store
    endings, last = store.endings(), store.last_generation()
    assert last
    if endings and endings[-1].generation == last.number:
        endings[-1].reason = reason
        return store.finish(endings[-1])
    while True:
        ending = Ending(number=len(endings), generation=last.number, reason=reason)
        try:
            await _Final(context, ending).decide()
            return store.finish(ending)
        except _Disqualified:
            continue


class _Final:
    """One attempt at an ending, which it fills in. Each ending has its own worlds."""

    def __init__(self, context: Context, ending: Ending) -> None:
        self._context, self._ending = context, ending
        fitness = context.config.fitness
        self._given = context.store.given()
        self._champion = context.champion_among(self._given)
        self._validation, self._test = (
            range(ending.number * count, (ending.number + 1) * count)
            for count in (fitness.validation_worlds, fitness.test_worlds)
        )
        self._searches: Searches = context.test_searches

    async def decide(self) -> None:
        ending, champion = self._ending, self._champion
        challenger = await self._challenger()
        # With a champion, BIC and the seeds decide nothing, so they get only the first look.
        least = next(iter(_looks(self._test, LOOKS).values())) if champion else self._test
        if challenger:
            ending.challenger = challenger.id
            await self._tune_alpha(challenger)
            if champion:
                await self._duel(challenger, champion)
        defends = champion and not ending.gain and champion.passes_guards is not False
        if not (winner := champion if defends else challenger):
            return
        await self._require_guards(winner)
        ending.winner = winner.id
        await in_order([self._note_properties(winner), self._against_bic(winner, least)])
        for rival in self._given if champion else ():
            if challenger and rival.id not in self._duellists and not rival.rejection:
                await self._compare(challenger, rival, least, by_family=False)

    @property
    def _duellists(self) -> set[int | None]:
        return {self._champion.id if self._champion else None, self._ending.challenger}

    async def _challenger(self) -> Candidate | None:
        """The best of the finalists, who are the fittest members other than the champion."""
        store, fitness = self._context.store, self._context.config.fitness
        members = [m for m in store.population(self._ending.generation) if not m.rejection]
        if not members and not self._champion:
            raise LsfeError(
                "no candidate could be judged; `lsfe status --json` gives each one's error"
            )
        finalists = [
            m for m in members if m.id not in self._duellists and m.passes_guards is not False
        ]
        finalists = finalists[: fitness.finalists]
        if finalists and self._validation:
            finalists = await self._validate(finalists, self._context.searches, "validation")
            if fitness.final_searches:
                finalists = await self._validate(finalists, self._searches, "final")
        return next(iter(finalists), None)

    async def _validate(
        self, finalists: list[Candidate], searches: Searches, column: str
    ) -> list[Candidate]:
        """Those that may be the best, in order. They meet more worlds until one is left."""
        entrants = finalists
        losses: dict[int, Losses] = {}
        for worlds in _looks(self._validation, VALIDATION_LOOKS).values():
            found = await in_order(
                self._losses(finalist, searches, "validation", worlds) for finalist in finalists
            )
            losses |= {finalist.id: each for finalist, each in zip(finalists, found, strict=True)}
            finalists = sorted(finalists, key=lambda finalist: losses[finalist.id].mean())
            best = losses[finalists[0].id]
            finalists = [
                finalist
                for finalist in finalists
                if not Difference.between(losses[finalist.id], best).is_behind(DOUBT / 2)
            ]
            if len(finalists) == 1:
                break
        records = {id: record_of(each, 0, len(worlds)) for id, each in losses.items()}
        standings = Standings(list(records.values()))
        for entered in entrants:
            self._context.store.amend(
                entered.id, **{column: standings.fitness(records[entered.id])}
            )
        return finalists

    async def _tune_alpha(self, challenger: Candidate) -> None:
        context, searches = self._context, []
        for search in self._searches:
            if context.config.tuning.alpha and search.name.endswith(CONSERVATIVE):
                random = context.random(challenger.generation, TUNING)
                tuning = tuned_alpha(context, context.score_of(challenger), search, random)
                search = await self._blaming(challenger, tuning)
                self._ending.notes[f"tuned alpha for {search.name}"] = f"{search.alpha:g}"
            searches.append(search)
        self._searches = searches

    async def _duel(self, challenger: Candidate, champion: Candidate) -> None:
        """A paired sequential test, which stops once the gain is clear or hopeless."""
        for share, worlds in _looks(self._test, LOOKS).items():
            clear, hopeless = LOOKS[share]
            theirs, ours = await in_order(
                self._losses(each, self._searches, "test", worlds)
                for each in (champion, challenger)
            )
            luck = Difference.between(ours, theirs).luck
            if not clear <= luck <= hopeless:
                break
        self._ending.gain = luck < clear
        await self._compare(challenger, champion, worlds, by_family=True)

    async def _require_guards(self, winner: Candidate) -> None:
        """Only the members of a run from an older release have not met them yet."""
        if self._context.config.fitness.guards and winner.passes_guards is None:
            await self._context.meet_guards(winner)
            self._context.store.amend(
                winner.id, passes_guards=winner.passes_guards, guards=winner.guards
            )
            if not winner.passes_guards:
                raise _Disqualified

    async def _note_properties(self, winner: Candidate) -> None:
        self._ending.notes |= await self._context.judge.properties(self._context.score_of(winner))

    async def _against_bic(self, winner: Candidate, worlds: range) -> None:
        for search in self._searches:
            pairs = await self._pairs(winner, self._given[0], search, worlds)
            for family, group in _by_family(pairs):
                ours, bics = ([pair[side].shd for pair in group] for side in (0, 1))
                self._ending.test.append(
                    {"search": search.name, "family": family, "worlds": len(group)}
                    | {"shd": mean_interval(ours), "bic_shd": mean_interval(bics)}
                    | {"ratio": ratio_interval(ours, bics)}
                )

    async def _compare(
        self, challenger: Candidate, rival: Candidate, worlds: range, *, by_family: bool
    ) -> None:
        found = await in_order(self._pairs(challenger, rival, s, worlds) for s in self._searches)
        for search, pairs in zip(self._searches, found, strict=True):
            for family, group in _by_family(pairs)[: None if by_family else 1]:
                ours, theirs = ([pair[side].loss for pair in group] for side in (0, 1))
                row: dict[str, Any] = {"rival": rival.id, "search": search.name, "family": family}
                self._ending.comparisons.append(
                    row
                    | {"worlds": len(group), "fitness": mean_interval(ours)}
                    | {"rival_fitness": mean_interval(theirs)}
                    | {"ratio": ratio_interval(ours, theirs)}
                )

    async def _pairs(
        self, ours: Candidate, rival: Candidate, search: SearchSettings, worlds: range
    ) -> list[tuple[WorldResult, WorldResult]]:
        theirs, own = await in_order(
            self._measure(c, search, "test", worlds) for c in (rival, ours)
        )
        return list(zip(own, theirs, strict=True))

    async def _losses(
        self, candidate: Candidate, searches: Searches, split: str, worlds: range
    ) -> Losses:
        found = await in_order(self._measure(candidate, one, split, worlds) for one in searches)
        return np.asarray(np.mean([[result.loss for result in each] for each in found], axis=0))

    async def _measure(
        self, candidate: Candidate, search: SearchSettings, split: str, worlds: range
    ) -> list[WorldResult]:
        """A score is not blamed for failing where BIC fails too."""
        context = self._context

        async def measured() -> list[WorldResult]:
            try:
                return await context.judge.measure(
                    context.score_of(candidate), search, split, worlds
                )
            except ScoreError:
                control = context.judge.measure(context.bic, search, split, worlds)
                await context.as_control(context.bic, control)
                raise

        return await self._blaming(candidate, measured())

    async def _blaming(self, candidate: Candidate, work: Awaitable[Value]) -> Value:
        """The work's result. If the score fails, it is rejected, unless it is a control."""
        context = self._context
        if candidate.code in (context.bic.source, context.reference.source):
            return await context.as_control(context.score_of(candidate), work)
        try:
            return await work
        except ScoreError as error:
            unranked = dict.fromkeys(("fitness", "validation", "final"))
            context.store.amend(candidate.id, rejection="failed", error=str(error), **unranked)
            raise _Disqualified from None


def _looks(worlds: range, shares: Iterable[float]) -> dict[float, range]:
    """The first worlds, by their share of all. A look at very few would settle nothing."""
    return {
        share: worlds[: round(share * len(worlds))]
        for share in shares
        if share == 1 or share * len(worlds) >= FEWEST_WORLDS
    }


def _by_family(
    pairs: Sequence[tuple[WorldResult, WorldResult]],
) -> list[tuple[str, Sequence[tuple[WorldResult, WorldResult]]]]:
    families = defaultdict(list)
    for pair in pairs:
        families[pair[0].family].append(pair)
    return [("all", pairs), *(sorted(families.items()) if len(families) > 1 else [])]
