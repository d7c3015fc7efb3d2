"""Judges scores on numbered worlds. What it has once found, it reads from the store."""

import asyncio
import hashlib
from collections.abc import Awaitable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from lsfe.checks.findings import Finding
from lsfe.config.tables import WarmSearch
from lsfe.confined.code_cache import CodeCache
from lsfe.discovery import SearchSettings
from lsfe.discovery.compiler.compile_policy import shape_of
from lsfe.errors import ScoreError
from lsfe.evaluation.cluster.pool import Pool
from lsfe.evaluation.tasks import (
    Answer,
    Check,
    Diagnose,
    Diagnosis,
    Probe,
    Task,
    Trial,
    Warming,
    WorldResult,
    cold,
    label_of,
    work_of,
)
from lsfe.graphs import Graph
from lsfe.scores import Score
from lsfe_storage import Writer

# Greedy searches in one task: enough to repay compiling the score. It must not follow the number
# of workers, because a task's size sets its time limit.
TASK_WORK = 100
# The graphs at which warm searches begin are found, and kept, in blocks of worlds.
BLOCK, KEPT_BLOCKS = 8, 2000

Losses = NDArray[np.float64]
Value = TypeVar("Value")


def digest_of(code: str) -> str:
    return hashlib.sha256(code.encode()).hexdigest()[:32]


class Judge:
    """Each method raises ScoreError if the score fails: the first failure in the worlds' order."""

    def __init__(self, pool: Pool, store: Writer, reference: Score) -> None:
        """Warm searches begin at the graphs of the `reference`."""
        self._reference = reference
        self._block = lru_cache(KEPT_BLOCKS)(self._start_warming)
        self._pool = pool
        self._store = store
        self._machine_code = CodeCache()
        self._compiling: dict[str, asyncio.Event] = {}
        self.cpu_seconds = store.totals().cpu_seconds

    async def behaviour(self, score: Score) -> str:
        """A digest that two scores share if they agree on the probe families."""
        return str(await self._once(Probe(score), "probe"))

    async def properties(self, score: Score) -> dict[str, str]:
        return dict(await self._perform(Check(score)))

    async def finding(self, score: Score, name: str) -> Finding:
        """Whether the score has one of the properties of `lsfe check`."""
        finding: Finding = (await self._once(Check(score, (name,)), name))[0]
        return finding

    async def diagnosis(self, score: Score, search: SearchSettings) -> Diagnosis:
        return Diagnosis(*await self._once(Diagnose(score, cold(search)), "diagnosis"))

    def record(self, code: str, searches: Sequence[SearchSettings], worlds: range) -> Losses:
        """The stored training losses, as `losses` gives them, and NaN for worlds not yet met."""
        losses = np.full((len(searches), len(worlds)), np.nan)
        for row, search in zip(losses, searches, strict=True):
            key = digest_of(code), "train", label_of(search), worlds
            for world, loss in self._store.result_columns(*key, ("world", "loss")):
                row[world - worlds.start] = loss
        return np.asarray(losses.mean(axis=0))

    async def losses(
        self, score: Score, searches: Sequence[SearchSettings], split: str, worlds: range
    ) -> Losses:
        """The loss on each world, averaged over the searches."""
        found = await in_order(self.measure(score, search, split, worlds) for search in searches)
        return np.asarray(np.mean([[one.loss for one in each] for each in found], axis=0))

    async def measure(
        self, score: Score, search: SearchSettings, split: str, worlds: range
    ) -> list[WorldResult]:
        """The result on each world. Only those after the stored ones are searched."""
        key = digest_of(score.source), split, label_of(search), worlds
        stored = self._store.result_columns(*key, WorldResult._fields)
        # Parts may have been stored out of order.
        done = [
            WorldResult(*row) for row, world in zip(stored, worlds, strict=False) if row[0] == world
        ]
        parts = _parts(worlds[len(done) :], work_of(search))
        found = await in_order(self._recorded(Trial(score, search, split, part)) for part in parts)
        return done + [result for part in found for result in part]

    async def variant_losses(
        self,
        score: Score,
        searches: Sequence[SearchSettings],
        worlds: range,
        variants: Sequence[Mapping[str, float]],
    ) -> Losses:
        """The mean training loss of each set of constants. These are not stored."""

        async def tried(search: SearchSettings, part: range) -> Any:
            trial = Trial(score, search, "train", part, tuple(variants))
            return await self._perform(await self._with_starts(trial))

        found = await in_order(
            tried(search, part)
            for search in searches
            for part in _parts(worlds, work_of(search) * len(variants))
        )
        blocks = [np.reshape([one.loss for one in each], (len(variants), -1)) for each in found]
        return np.asarray(np.hstack(blocks).mean(axis=1))

    async def _recorded(self, trial: Trial) -> list[WorldResult]:
        digest, worlds, name = digest_of(trial.score.source), trial.worlds, label_of(trial.search)
        stored = self._store.result_columns(digest, trial.split, name, worlds, WorldResult._fields)
        if len(stored) == len(worlds):
            return [WorldResult(*row) for row in stored]
        trial = await self._with_starts(trial)
        found = await self._once(trial, f"{trial.split} {name} {worlds.start}-{worlds.stop}")
        key = {"digest": digest, "split": trial.split, "search": name}
        self._store.add_results([key | result._asdict() for result in found])
        return list(found)

    async def _with_starts(self, trial: Trial) -> Trial:
        if not isinstance(trial.search, WarmSearch):
            return trial
        first, last = trial.worlds[0] // BLOCK, trial.worlds[-1] // BLOCK
        blocks = await in_order(
            self._block(cold(trial.search), trial.split, number)
            for number in range(first, last + 1)
        )
        graphs = [graph for block in blocks for graph in block]
        return replace(trial, starts=tuple(graphs[index - first * BLOCK] for index in trial.worlds))

    def _start_warming(
        self, search: SearchSettings, split: str, number: int
    ) -> asyncio.Task[list[Graph]]:
        worlds = range(number * BLOCK, (number + 1) * BLOCK)
        return asyncio.create_task(self._perform(Warming(self._reference, search, split, worlds)))

    async def _once(self, task: Task, name: str) -> Any:
        """A failure is stored, since a score right at the time limit might pass next time."""
        digest = digest_of(task.score.source)
        if reason := self._store.failure(digest, name):
            raise ScoreError(reason)
        try:
            return await self._perform(task)
        except ScoreError as error:
            self._store.add_failure(digest, name, str(error))
            raise

    async def _perform(self, task: Task) -> Any:
        """Compiling is dear, so a score's tasks wait for its first, and take the code along."""
        if isinstance(task, Probe):
            return self._value(await self._pool.perform(task))
        shape = shape_of(task.score)
        if compiling := self._compiling.get(shape):
            await compiling.wait()
        code = self._machine_code.get(shape)
        if first := not (code or compiling):
            self._compiling[shape] = asyncio.Event()
        try:
            answer = await self._pool.perform(replace(task, machine_code=code))
            self._machine_code.put(shape, answer.machine_code)
        finally:
            if first:
                self._compiling.pop(shape).set()
        return self._value(answer)

    def _value(self, answer: Answer) -> Any:
        self.cpu_seconds += answer.cpu_seconds
        if isinstance(answer.value, Exception):
            raise answer.value
        return answer.value


def _parts(worlds: range, work_each: float) -> list[range]:
    size = max(1, int(TASK_WORK / work_each))
    return [worlds[start : start + size] for start in range(0, len(worlds), size)]


async def in_order(work: Iterable[Awaitable[Value]]) -> list[Value]:
    """Like `gather`, but which failure is raised does not depend on which came first."""
    values = []
    for outcome in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
        values.append(outcome)
    return values
