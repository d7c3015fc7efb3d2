"""What every part of a running evolution is given."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lsfe.config import Config
from lsfe.discovery import SearchSettings
from lsfe.evaluation.judge import Judge, Losses
from lsfe.evolution.supply import Supply
from lsfe.runs.run import BIC
from lsfe.scores import Score, parse_score, resolve_score
from lsfe_storage import Writer
from lsfe_storage.models import Candidate


@dataclass(frozen=True)
class Context:
    """`trusted` says that lsfe itself wrote every score in this run."""

    config: Config
    store: Writer
    judge: Judge
    supply: Supply
    trusted: bool

    @cached_property
    def searches(self) -> tuple[SearchSettings, ...]:
        return self.config.fitness.settings_of(self.config.fitness.searches)

    @cached_property
    def final_searches(self) -> tuple[SearchSettings, ...]:
        return self.config.fitness.settings_of(self.config.fitness.final_searches)

    @cached_property
    def bic(self) -> Score:
        stored = self.store.candidate(BIC)
        return self.score_of(stored) if stored else resolve_score("bic", self.config.data)

    def score_of(self, candidate: Candidate) -> Score:
        return parse_score(candidate.code, trusted=self.trusted)

    def random(self, generation: int, purpose: int) -> np.random.Generator:
        """A stream of its own for each decision, so that none depends on another's timing."""
        return np.random.default_rng([self.config.seed, generation, purpose])

    async def train(self, score: Score, worlds: range | None = None) -> Losses:
        """The losses on some training worlds, or on all."""
        worlds = worlds or range(self.config.fitness.stages[-1])
        return await self.judge.losses(score, self.searches, "train", worlds)

    async def validate(self, score: Score, searches: tuple[SearchSettings, ...]) -> float:
        worlds = range(self.config.fitness.validation_worlds)
        return float((await self.judge.losses(score, searches, "validation", worlds)).mean())
