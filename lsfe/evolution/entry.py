"""A candidate while its generation is under way."""

import asyncio
from dataclasses import dataclass, field

import numpy as np

from lsfe.evaluation.judge import Losses, digest_of
from lsfe.scores import Score
from lsfe_storage.models import Candidate

UNUSABLE = "unusable reply"


@dataclass(eq=False)
class Entry:
    """`row` gets its id when the generation is committed. `score` is None unless it is in the race.

    An entry that nobody `answered`, such as a repair that was not needed, is left out.
    """

    row: Candidate
    parents: list[Candidate] = field(default_factory=list)
    score: Score | None = None
    losses: Losses = field(default_factory=lambda: np.empty(0))
    answered: bool = False
    twin: Candidate | None = None
    written: asyncio.Event = field(default_factory=asyncio.Event)
    tried: asyncio.Event = field(default_factory=asyncio.Event)

    def write(self, code: str) -> None:
        self.row.code, self.row.digest = code, digest_of(code)

    def reject(self, kind: str, reason: object) -> None:
        self.score = None
        self.row.rejection, self.row.error = kind, str(reason)
        self.row.fitness = self.row.validation = None
