"""A stored run, as status, export and the report see it."""

from os import PathLike
from pathlib import Path
from typing import Any, Literal

from lsfe.errors import InputError
from lsfe.runs.folder import database_of, is_running
from lsfe_storage import Reader
from lsfe_storage.models import Candidate, Ending

BIC = 1
"""The id of the baseline in every run."""
GIVEN = ("seed", "baseline")
"""The operators of the scores that a run starts with."""


class Run(Reader):
    """Read access to the run in a folder: live, interrupted, finished or copied."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)
        super().__init__(database_of(self.folder))

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    def _repr_html_(self) -> str:
        from lsfe.report import notebook_html

        return notebook_html(self.folder)

    @property
    def state(self) -> Literal["running", "interrupted", "finished"]:
        running = is_running(self.folder)
        if self.totals().finished:
            return "finished"
        return "running" if running else "interrupted"

    @property
    def config(self) -> dict[str, Any]:
        """The complete config in force, as stored."""
        return self.configs()[-1].values

    @property
    def best(self) -> Candidate | None:
        return next(iter(self.ranking(1)), None)

    def ranked(self, rank: int) -> Candidate:
        """The candidate at this rank, where 1 is the best."""
        ranking = self.ranking(max(rank, 1))
        if not ranking:
            raise InputError(f"{self.folder} has no judged score yet; let a generation finish")
        if not 1 <= rank <= len(ranking):
            raise InputError(
                f"there is no rank {rank}: {self.folder} has ranks from 1 to "
                f"{len(self.ranking(-1))}"
            )
        return ranking[rank - 1]

    def ending_of(self, candidate: Candidate) -> Ending | None:
        """The latest ending that this candidate won, which holds its test."""
        return next((e for e in reversed(self.endings()) if e.winner == candidate.id), None)

    def origin(self, candidate: Candidate) -> str:
        """Who wrote a candidate: a proposer's name, the tuner, or where a seed came from."""
        reply = self.reply(candidate.generation, candidate.slot)
        return reply.proposer if reply else "unknown"

    def lineage(self, candidate: Candidate) -> list[Candidate]:
        """The candidate and all its ancestors, eldest first."""
        ids, waiting = {candidate.id}, [candidate.id]
        while waiting:
            elders = set(self.parents(waiting.pop())) - ids
            ids |= elders
            waiting += elders
        return [found for id in sorted(ids) if (found := self.candidate(id))]
