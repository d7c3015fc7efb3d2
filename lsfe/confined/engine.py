"""The owner's side: shares data with a sandbox, and checks what comes back."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lsfe.confined.code_cache import CodeCache
from lsfe.confined.encoding import decode_forms, decode_graphs, decode_reason, decode_values
from lsfe.confined.faults import require_confinement, translated_faults
from lsfe.confined.helpers import HelperStore, helpers_of
from lsfe.confined.job import Job
from lsfe.dataset import Dataset, Kind
from lsfe.discovery import Found, cache_directory
from lsfe.discovery.compiler.compile_policy import Tally, shape_of
from lsfe.scores.form import Score
from lsfe_sandbox import Breakdown, ForkResult, Limits, Sandbox, StandIn, can_fork, imports_of

_HELPER_SECONDS = 10
_started_early: list[Sandbox | StandIn] = []


@dataclass(frozen=True)
class Outcome:
    """A graph for each job, the CPU time of the fork that found them, and the code that it ran.

    `not_compiled` says why compiling was tried in vain. The score may have forged that text.
    """

    found: list[Found]
    cpu_seconds: float
    machine_code: bytes
    not_compiled: str = ""


class ConfinedEngine:
    """Runs scores on shared datasets, in one fresh confined fork for each call.

    A call raises ScoreError if the score is at fault. It raises SandboxFailure if the sandbox is,
    and the next call then starts a new one with the same datasets. For one thread at a time.
    """

    def __init__(
        self,
        kinds: Iterable[Kind],
        searches: Iterable[str],
        limits: Limits | None = None,
        *,
        few_scores: bool = False,
    ) -> None:
        """Start loading the kernels of these kinds of data and searches, in the background.

        With `few_scores`, their machine code is kept on disk for later processes. Otherwise the
        compiler is warmed, which takes seconds and makes each score compile sooner.
        """
        self._few_scores = few_scores
        self._kernels = (tuple(kinds), tuple(searches))
        self._limits = limits or Limits()
        self._datasets: dict[str, Dataset] = {}
        # A key may tell how its data was made, so the sandbox knows a dataset by a serial number.
        self._aliases: dict[str, str] = {}
        self._serial_numbers = itertools.count()
        self._machine_code = CodeCache(on_disk=few_scores)
        self._helpers = HelperStore()
        with translated_faults():
            self._sandbox = self._start()

    def share(self, key: str, dataset: Dataset) -> None:
        """Prepare a dataset's statistics once, for all later calls."""
        self.forget(key)
        with translated_faults():
            alias = str(next(self._serial_numbers))
            self._running().prepare("share", alias, dataset)
        self._datasets[key], self._aliases[key] = dataset, alias

    def forget(self, key: str) -> None:
        """Free a dataset, if it is shared."""
        if self._datasets.pop(key, None) is not None:
            alias = self._aliases.pop(key)
            if self._sandbox.alive:
                with translated_faults():
                    self._sandbox.prepare("forget", alias)

    def __contains__(self, key: str) -> bool:
        return key in self._datasets

    def has_code_of(self, score: Score) -> bool:
        """Whether a search with this text has been compiled, and has come to its end."""
        return bool(self._machine_code.get(shape_of(score)))

    def search(
        self,
        score: Score,
        jobs: Sequence[Job],
        *,
        cpu_seconds: float | None = None,
        job_seconds: float | None = None,
        compiled: bool | None = None,
        machine_code: bytes = b"",
    ) -> Outcome:
        """Run all the jobs. `cpu_seconds` replaces the engine's limit on their total time.

        `job_seconds` also limits each job, so that one that never ends does not use up all that.

        Unless `compiled` says otherwise, machine code is used if there is any, or if these jobs
        repay compiling. It is kept for later calls, whatever their constants.
        `machine_code` is from another engine's outcome for this score, and is used if it fits.
        """
        hidden = [replace(job, key=self._aliases[job.key]) for job in jobs]
        in_all = cpu_seconds or self._limits.cpu_seconds
        limits = replace(self._limits, cpu_seconds=in_all, step_seconds=job_seconds)
        shape = shape_of(score)
        own = self._machine_code.get(shape)
        packed = own or machine_code
        if compiled is None:
            tally = Tally(score)
            for job in jobs:
                tally.add(self._datasets[job.key], job.settings)
            compiled = bool(packed) or tally.worth_compiling
        # Code from elsewhere needs the routines that a warm compiler lends.
        self._get_ready(score, hidden, warm=compiled and not (own or self._few_scores))
        # Among few scores a helper seldom comes again, and each fork would start a cold compiler.
        helpers = helpers_of(score) if compiled and not (packed or self._few_scores) else []
        codes, preparing = self._helpers.code_for(helpers, partial(self._compile_helper, score))
        reply = self._run("search", score, hidden, compiled, packed, codes, limits=limits)
        graphs, reason, lacked, fresh = (*reply.payload.split(b"\n", 3), b"", b"", b"")[:4]
        found = decode_graphs(graphs, [self._datasets[job.key].nodes for job in jobs])
        self._helpers.note(helpers, decode_forms(lacked))
        if fresh or not own:
            self._machine_code.put(shape, fresh or packed)
        return Outcome(found, preparing + reply.cpu_seconds, fresh or packed, decode_reason(reason))

    def probe(
        self,
        score: Score,
        key: str,
        families: Iterable[tuple[int, Sequence[int]]],
        *,
        constants: Mapping[str, float] | None = None,
        cpu_seconds: float | None = None,
    ) -> NDArray[np.float64]:
        """The local score of each (child, parents), evaluated in order by the interpreter."""
        listed = list(families)
        self._get_ready(score, [], warm=False)
        alias = self._aliases[key]
        limits = replace(self._limits, cpu_seconds=cpu_seconds or self._limits.cpu_seconds)
        reply = self._run("probe", score, alias, listed, constants, limits=limits)
        return decode_values(reply.payload, len(listed))

    def close(self) -> None:
        self._sandbox.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _get_ready(self, score: Score, jobs: list[Job], warm: bool) -> None:
        if not score.trusted:
            require_confinement()
        with translated_faults():
            modules = imports_of(score.source)
            self._running().prepare("get_ready", modules, score.statistics, jobs, warm)
            if not score.trusted:
                self._sandbox.prepare("check", score.source)

    def _compile_helper(self, score: Score, *arguments: Any) -> ForkResult:
        """The fork runs none of the score's other text, which so has no say in a helper's code."""
        limits = replace(self._limits, cpu_seconds=_HELPER_SECONDS)
        with translated_faults():
            return self._sandbox.run(
                "compile_helper", *arguments, limits=limits, trusted=score.trusted
            )

    def _run(self, method: str, score: Score, *arguments: Any, limits: Limits) -> ForkResult:
        with translated_faults():
            return self._sandbox.run(
                method, score, *arguments, limits=limits, trusted=score.trusted
            )

    def _running(self) -> Sandbox | StandIn:
        if not self._sandbox.alive:
            self._sandbox.close()
            self._sandbox = self._start()
            try:
                for key, dataset in self._datasets.items():
                    self._sandbox.prepare("share", self._aliases[key], dataset)
            except BaseException:
                self._sandbox.close()
                raise
        return self._sandbox

    def _start(self) -> Sandbox | StandIn:
        with suppress(IndexError):
            early = _started_early.pop()
            with suppress(Breakdown):
                early.prepare("load", *self._kernels)
                return early
        return _new_sandbox(*self._kernels)


@contextmanager
def starting_early(
    kinds: Sequence[Kind], searches: Sequence[str], count: int = 1
) -> Iterator[None]:
    """Start sandboxes for the first engines of this block, while other work goes on."""
    with suppress(Breakdown):
        for _ in range(count if can_fork() else 0):
            _started_early.append(_new_sandbox(kinds, searches))
    try:
        yield
    finally:
        while _started_early:
            _started_early.pop().close()


def _new_sandbox(kinds: Sequence[Kind], searches: Sequence[str]) -> Sandbox | StandIn:
    return (Sandbox if can_fork() else StandIn)(
        "lsfe.confined.service:Service",
        kinds,
        searches,
        # The package, not the project around it: run folders may live there.
        readable=[Path(__file__).parents[1]],
        environment={"LSFE_CACHE_DIR": str(cache_directory().absolute())},
    )
