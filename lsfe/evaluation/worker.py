"""A Ray worker's side: it keeps the truth, and a warm sandbox that never sees it."""

import hashlib
import pickle
import time
from collections import OrderedDict
from functools import lru_cache

import numpy as np

from lsfe.checks import summary
from lsfe.confined import ConfinedEngine, Job, require_confinement
from lsfe.errors import LsfeError
from lsfe.evaluation.fitness import comparable, loss
from lsfe.evaluation.tasks import Answer, Check, Measurement, Probe, Setup, Task, Trial, work_of
from lsfe.graphs import compare
from lsfe.scores import Score
from lsfe.worlds import World, draw_world, world_plan
from lsfe_sandbox import Limits

# Of tables. With their statistics, a worker and its sandbox hold about four times as much.
WARM_BYTES = 250_000_000
PROBED_WORLDS = 3
PROBED_FAMILIES = 24
# A task may compile the score before its first search.
COMPILE_SECONDS = 20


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
        self._engine = ConfinedEngine(
            kinds=[setup.families[0].kind],
            searches=[*fitness.searches, *fitness.final_searches],
            limits=Limits(cpu_seconds=fitness.time_limit, memory_megabytes=fitness.memory_limit),
        )
        self._worlds: OrderedDict[str, World] = OrderedDict()
        self._warm_bytes = 0

    def perform(self, task: Task) -> Answer:
        match task:
            case Probe(score):
                return Answer(self._behaviour(score))
            case Check(score):
                return Answer(summary(score, self._setup.families[0].kind, self._engine))
            case Trial():
                return self._trial(task)

    def _trial(self, trial: Trial) -> Answer:
        fitness = self._setup.fitness
        worlds = self._warm(trial.split, trial.worlds)
        jobs = [
            Job(key, trial.search, constants={**trial.score.constants, **variant})
            for variant in trial.variants
            for key in worlds
        ]
        limit = fitness.time_limit * work_of(trial.search)
        outcome = self._engine.search(
            trial.score,
            jobs,
            cpu_seconds=limit * len(jobs) + COMPILE_SECONDS,
            job_seconds=limit + COMPILE_SECONDS,
            machine_code=trial.machine_code,
        )
        measurements = []
        indices = [*trial.worlds] * len(trial.variants)
        for index, job, found in zip(indices, jobs, outcome.found, strict=True):
            world = worlds[job.key]
            errors = compare(*comparable(world, found))
            sizes = (errors.nodes, world.dataset.rows, errors.true_edges)
            counts = (errors.shd, errors.missing, errors.extra, errors.reversed)
            measurements.append(
                Measurement(
                    index, world.family, *sizes, loss(fitness.metric, world, found, errors), *counts
                )
            )
        news = b"" if trial.machine_code else outcome.machine_code
        return Answer(measurements, outcome.cpu_seconds, news)

    def _behaviour(self, score: Score) -> str:
        """Equal for scores whose values agree to about nine digits. The families are random."""
        digest = hashlib.sha256()
        for key, world in self._warm("train", range(PROBED_WORLDS)).items():
            random, nodes = np.random.default_rng(0), len(world.truth)
            picks = [random.permutation(nodes)[: 1 + size % 5] for size in range(PROBED_FAMILIES)]
            families = [(int(pick[0]), tuple(sorted(pick[1:].tolist()))) for pick in picks]
            for value in self._engine.probe(score, key, families):
                digest.update(f"{value:.8e}".encode())
        return digest.hexdigest()

    def _warm(self, split: str, indices: range) -> dict[str, World]:
        """These worlds, by the key that the sandbox has them under."""
        wanted = {}
        for index in indices:
            key = f"{split} {index}"
            if key not in self._worlds:
                world = draw_world(
                    *world_plan(self._setup.families, split, self._setup.seed, index)
                )
                self._engine.share(key, world.dataset)
                self._worlds[key] = world
                self._warm_bytes += world.dataset.values.nbytes
            self._worlds.move_to_end(key)
            wanted[key] = self._worlds[key]
        while self._warm_bytes > WARM_BYTES and len(self._worlds) > len(wanted):
            key, world = self._worlds.popitem(last=False)
            self._warm_bytes -= world.dataset.values.nbytes
            self._engine.forget(key)
        return wanted
