"""A Ray worker's side: it keeps the truth, and a warm sandbox that never sees it."""

import hashlib
import pickle
import time
from collections import OrderedDict
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import zip_longest

import numpy as np

from lsfe.checks import check_score, summary
from lsfe.checks.findings import Finding
from lsfe.config.tables import WarmSearch
from lsfe.confined import ConfinedEngine, Job, require_confinement
from lsfe.confined.engine import Outcome
from lsfe.discovery.pipeline import orient, prepare_table
from lsfe.errors import LsfeError, ScoreError
from lsfe.evaluation.fitness import errors_of, loss
from lsfe.evaluation.tasks import (
    Answer,
    Check,
    Diagnose,
    Diagnosis,
    Probe,
    Setup,
    Task,
    Trial,
    Warming,
    WorldResult,
    work_of,
)
from lsfe.graphs import forced_extension_of
from lsfe.scores import Score
from lsfe.worlds import World, draw_world, world_plan
from lsfe_sandbox import Limits

# Of tables. With their statistics, a worker and its sandbox hold about four times as much.
WARM_BYTES = 250_000_000
# What a small world counts as, or those of past generations would stay and slow each fork.
LEAST_BYTES = 125_000
DIAGNOSED_WORLDS = 30
PROBED_WORLDS = 3
PROBED_FAMILIES = 24
# A task may compile the score before its first search.
COMPILE_SECONDS = 20
# Probes run in the interpreter, so a limit that suits compiled searches may be too short.
LEAST_PROBE_SECONDS = 2


def perform(setup: bytes, pickled_task: bytes) -> bytes:
    """Run a task. Both pickles come from the driver, never from a score.

    Raises LsfeError only if this machine cannot confine the score. Other failures are answers.
    """
    started = time.process_time()
    task: Task = pickle.loads(pickled_task)
    if not task.score.trusted:
        require_confinement()
    try:
        answer = _worker(setup).perform(task)
    except LsfeError as error:
        answer = Answer(error)
    cpu_seconds = answer.cpu_seconds + time.process_time() - started
    return pickle.dumps(answer._replace(cpu_seconds=cpu_seconds))


@lru_cache(maxsize=1)
def _worker(setup: bytes) -> "Worker":
    return Worker(pickle.loads(setup))


class Worker:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        fitness = setup.fitness
        searches = fitness.settings_of((*fitness.searches, *fitness.final_searches))
        self._engine = ConfinedEngine(
            kinds=[setup.kind],
            searches=[search.name for search in searches],
            limits=Limits(
                cpu_seconds=max(fitness.time_limit, LEAST_PROBE_SECONDS),
                memory_megabytes=fitness.memory_limit,
            ),
        )
        self._worlds: OrderedDict[str, World] = OrderedDict()
        self._warm_bytes = 0

    def perform(self, task: Task) -> Answer:
        match task:
            case Probe(score):
                return Answer(self._behaviour(score))
            case Check():
                return Answer(self._check(task))
            case Diagnose():
                return self._diagnostician.diagnose(task)
            case Trial():
                return self._trial(task)

    @cached_property
    def _diagnostician(self) -> "Worker":
        """A diagnosis shows true families to a sandbox. So it has its own, and its own worlds."""
        return Worker(replace(self._setup, seed=-1 - self._setup.seed))

    def _check(self, check: Check) -> list[Finding] | dict[str, str]:
        if check.machine_code:
            # The engine keeps the code, and the check's searches then need not compile it.
            self._engine.search(check.score, [], compiled=True, machine_code=check.machine_code)
        if check.properties:
            return check_score(check.score, self._setup.kind, self._engine, check.properties)
        # Under the guards, a winner has met them already.
        guards = not self._setup.fitness.guards
        return summary(check.score, self._setup.kind, self._engine, guards=guards)

    def _trial(self, trial: Trial) -> Answer:
        score, metric = trial.score, self._setup.fitness.metric
        worlds = self._shared(score, trial.split, trial.worlds)
        outcome = self._search(trial, worlds)
        news = b"" if trial.machine_code else outcome.machine_code
        if isinstance(trial, Warming):
            return Answer([found.graph for found in outcome.found], outcome.cpu_seconds, news)
        results = []
        searched = [*zip(trial.worlds, worlds.values(), strict=True)] * len(trial.variants)
        for (index, world), found in zip(searched, outcome.found, strict=True):
            errors = errors_of(world, orient(world.dataset, found, score))
            sizes = (errors.nodes, world.dataset.rows, errors.true_edges)
            counts = (errors.shd, errors.missing, errors.extra, errors.reversed)
            results.append(
                WorldResult(
                    index, world.family, *sizes, loss(metric, world, found, errors), *counts
                )
            )
        return Answer(results, outcome.cpu_seconds, news)

    def diagnose(self, task: Diagnose) -> Answer:
        """Where a wrong graph is found, ask whether the score prefers the true one."""
        score, indices = task.score, range(DIAGNOSED_WORLDS)
        worlds = self._shared(score, "train", indices)
        trial = Trial(score, task.search, "train", indices, machine_code=task.machine_code)
        outcome = self._search(trial, worlds)
        prefers_truth = []
        for (key, world), found in zip(worlds.items(), outcome.found, strict=True):
            if errors_of(world, orient(world.dataset, found, score)).shd:
                dags = world.truth, forced_extension_of(found.graph)
                families = [
                    (child, tuple(np.flatnonzero(parents).tolist()))
                    for dag in dags
                    for child, parents in enumerate(dag.T)
                ]
                true, guessed = self._engine.probe(score, key, families).reshape(2, -1).sum(axis=1)
                prefers_truth.append(bool(true > guessed and not np.isclose(true, guessed, 1e-12)))
        counts = prefers_truth.count(False), prefers_truth.count(True)
        return Answer(Diagnosis(len(worlds), *counts, outcome.not_compiled), outcome.cpu_seconds)

    def _search(self, trial: Trial, keys: Collection[str]) -> Outcome:
        search = trial.search
        if isinstance(search, WarmSearch):
            search = search.at_effort(search.effort)
        jobs = [
            Job(key, search, constants={**trial.score.constants, **variant}, start=start)
            for variant in trial.variants
            for key, start in zip_longest(keys, trial.starts)
        ]
        limit, compiling = self._setup.fitness.time_limit * work_of(trial.search), 0.0
        if self._setup.fitness.must_compile and not trial.machine_code:
            compiled = self._engine.search(
                trial.score, [], cpu_seconds=COMPILE_SECONDS, compiled=True
            )
            if compiled.not_compiled:
                raise ScoreError(f"it does not compile: {compiled.not_compiled}")
            compiling = compiled.cpu_seconds
        outcome = self._engine.search(
            trial.score,
            jobs,
            cpu_seconds=limit * len(jobs) + COMPILE_SECONDS,
            job_seconds=limit + COMPILE_SECONDS,
            machine_code=trial.machine_code,
        )
        return replace(outcome, cpu_seconds=outcome.cpu_seconds + compiling)

    def _behaviour(self, score: Score) -> str:
        """Equal for scores whose values agree to about nine digits. The families are random."""
        digest = hashlib.sha256()
        for key, world in self._shared(score, "train", range(PROBED_WORLDS)).items():
            random, nodes = np.random.default_rng(0), len(world.truth)
            picks = [random.permutation(nodes)[: 1 + size % 5] for size in range(PROBED_FAMILIES)]
            families = [(int(pick[0]), tuple(sorted(pick[1:].tolist()))) for pick in picks]
            for value in self._engine.probe(score, key, families):
                digest.update(f"{value:.8e}".encode())
        return digest.hexdigest()

    def _shared(self, score: Score, split: str, indices: range) -> dict[str, World]:
        """These worlds, with their tables prepared for this score, by their keys in the sandbox."""
        setup, wanted = self._setup, {}
        for index in indices:
            key = f"{setup.seed} {split} {index} {score.kind}"
            if key not in self._worlds:
                world = draw_world(*world_plan(setup.families, split, setup.seed, index))
                world = replace(world, dataset=prepare_table(world.dataset, score.kind).dataset)
                self._engine.share(key, world.dataset)
                self._worlds[key] = world
                self._warm_bytes += _bytes_of(world)
            self._worlds.move_to_end(key)
            wanted[key] = self._worlds[key]
        while self._warm_bytes > WARM_BYTES and len(self._worlds) > len(wanted):
            key, world = self._worlds.popitem(last=False)
            self._warm_bytes -= _bytes_of(world)
            self._engine.forget(key)
        return wanted


def _bytes_of(world: World) -> int:
    return max(world.dataset.values.nbytes, LEAST_BYTES)
