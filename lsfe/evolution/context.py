"""What every part of a running evolution is given."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from lsfe.config import Config
from lsfe.discovery import SearchSettings
from lsfe.errors import InputError, ScoreError
from lsfe.evaluation.cluster.pool import Pool
from lsfe.evaluation.judge import Judge, Losses
from lsfe.evolution.replies import Replies
from lsfe.runs.run import BIC
from lsfe.scores import Score, parse_score, resolve_score
from lsfe_storage import Writer
from lsfe_storage.models import Candidate

# Fitness rests on the worlds of this many generations, so its cost does not grow with the run.
MEMORY = 8

Value = TypeVar("Value")


@dataclass(frozen=True)
class Context:
    """`trusted` says that lsfe itself wrote every score in this run."""

    config: Config
    store: Writer
    pool: Pool
    replies: Replies
    trusted: bool

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.pool, self.store, self.reference)

    @cached_property
    def searches(self) -> tuple[SearchSettings, ...]:
        return self.config.fitness.settings_of(self.config.fitness.searches)

    @cached_property
    def test_searches(self) -> tuple[SearchSettings, ...]:
        return self.config.fitness.settings_of(self.config.fitness.test_searches)

    @cached_property
    def bic(self) -> Score:
        stored = self.store.candidate(BIC)
        return self.score_of(stored) if stored else resolve_score("bic", self.config.data)

    @cached_property
    def reference(self) -> Score:
        """The score that meets every training world: the champion, or else BIC."""
        champion = self.config.champion
        return parse_score(champion.code, trusted=self.trusted) if champion else self.bic

    def champion_among(self, candidates: Sequence[Candidate]) -> Candidate | None:
        champion = self.config.champion
        return next((row for row in candidates if champion and row.code == champion.code), None)

    def score_of(self, candidate: Candidate) -> Score:
        return parse_score(candidate.code, trusted=self.trusted)

    def random(self, generation: int, purpose: int) -> np.random.Generator:
        """A stream of its own for each decision, so that none depends on another's timing."""
        return np.random.default_rng([self.config.seed, generation, purpose])

    def worlds_of(self, generation: int) -> range:
        """A generation's training worlds."""
        fitness = self.config.fitness
        first = generation * fitness.stages[-1] if fitness.fresh_worlds else 0
        return range(first, first + fitness.stages[-1])

    def remembered(self, generation: int) -> range:
        """The training worlds that count towards fitness once this generation is done."""
        first = self.worlds_of(max(generation + 1 - MEMORY, 0)).start
        return range(first, self.worlds_of(generation).stop)

    def record(self, code: str, generation: int) -> Losses:
        """A score's losses on the remembered worlds, and NaN for those that it did not meet."""
        return self.judge.record(code, self.searches, self.remembered(generation))

    async def train(self, score: Score, worlds: range) -> Losses:
        return await self.judge.losses(score, self.searches, "train", worlds)

    async def meet_guards(self, row: Candidate) -> None:
        """Note on a candidate how it does on the guard worlds."""
        try:
            finding = await self.judge.finding(self.score_of(row), "guarded")
            row.passes_guards, row.guards = finding.holds, finding.evidence
        except ScoreError as error:
            row.passes_guards, row.guards = False, f"it failed on them: {error}"

    async def as_control(self, score: Score, work: Awaitable[Value]) -> Value:
        """The result of judging BIC or the champion. Raises InputError if it fails.

        What they cannot do either is the config's fault, and no candidate's.
        """
        try:
            return await work
        except ScoreError as error:
            raise self._unworkable(score, str(error)) from None

    async def require_workable(self, given: Sequence[Candidate]) -> None:
        """Raise InputError in generation 0, and not at a paid run's end, for a bad config."""
        for score in (self.bic, self.reference):
            if error := next(row.error for row in given if row.code == score.source):
                raise self._unworkable(score, error)
        trial = self.judge.variant_losses(self.bic, self.test_searches, range(1), [{}])
        await self.as_control(self.bic, trial)
        # The validation worlds may be of other families. The first of them go round those.
        first = range(min(self.config.fitness.validation_worlds, len(self.config.worlds)))
        await self.as_control(
            self.bic, self.judge.losses(self.bic, self.searches, "validation", first)
        )

    def _unworkable(self, score: Score, cause: str) -> InputError:
        name = "BIC" if score.source == self.bic.source else "the champion"
        return InputError(
            f"{name} itself failed on these worlds ({cause}); start a new run with smaller worlds, "
            "or a higher `fitness.time_limit` or `fitness.memory_limit`"
        )
