"""One stretch of work on a run, from its start or resumption until it finishes or halts."""

import asyncio
import contextlib
import shlex
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lsfe.config import Config
from lsfe.confined import require_confinement
from lsfe.errors import InputError, LsfeError
from lsfe.evaluation.cluster.address import Address
from lsfe.evaluation.cluster.environment import job_address, require_durable, require_processes
from lsfe.evaluation.cluster.pool import RayPool
from lsfe.evaluation.tasks import Setup
from lsfe.evolution.clients.choice import ModelChoice
from lsfe.evolution.context import Context
from lsfe.evolution.ending import conclude
from lsfe.evolution.loop import evolve
from lsfe.evolution.progress import Progress, Watcher
from lsfe.evolution.proposers.builtin import BuiltinProposer
from lsfe.evolution.proposers.interface import Proposer
from lsfe.evolution.proposers.model import ModelProposer
from lsfe.evolution.replies import Replies
from lsfe.runs.replay import Replay
from lsfe_storage import StorageError, Writer

# How long a run that the user stops waits for the replies under way.
GRACE_SECONDS = 3


class Attempt:
    """Making one checks all that can be checked before anything is written."""

    def __init__(
        self,
        folder: Path,
        config: Config,
        model: ModelChoice,
        trusted: bool,
        address: str | None,
        workers: int | None,
        progress: Callable[[Progress], None] | None,
        replay: Replay | None,
    ) -> None:
        self._folder, self._config, self._trusted = folder, config, trusted
        self._address, self._workers = address or job_address(), workers
        self._progress = progress
        self._interrupted = threading.Event()
        if workers is not None and self._address:
            raise InputError("a cluster lends all its cores, so leave out `workers`")
        if workers is not None and workers < 1:
            raise InputError("`workers` must be 1 or more")
        if self._address and self._address != "auto":
            Address.parse(self._address)
        require_processes()
        require_durable(folder)
        if not trusted and not self._address:
            require_confinement()
        self._command, self._replay = model.words, replay
        self._client = model.connect(config.model) if config.model and not replay else None
        self._proposer: Proposer = (
            ModelProposer(self._client) if self._client else BuiltinProposer()
        )

    def work(self, store: Writer) -> None:
        """Finish the run, or record and raise why not. Ctrl-C stops it cleanly."""
        store.set_totals(halt=None)
        cluster = ["--address", self._address] if self._address else []
        command = ["--model-command", shlex.join(self._command)] if self._command else []
        advice = f"To go on: lsfe resume {shlex.join([str(self._folder), *cluster, *command])}"
        # In its own thread the loop also runs under a notebook's, and no signal breaks into it.
        with ThreadPoolExecutor(1) as executor:
            working = executor.submit(asyncio.run, self._work(store))
            try:
                failure = working.exception()
            except KeyboardInterrupt:
                self._interrupted.set()
                raise KeyboardInterrupt(f"the run was stopped. {advice}") from None
        while isinstance(failure, BaseExceptionGroup):
            failure = failure.exceptions[0]
        if isinstance(failure, LsfeError | OSError):
            with contextlib.suppress(StorageError):
                store.set_totals(halt=str(failure))
            if isinstance(failure, InputError):
                raise failure
            kind = type(failure) if isinstance(failure, LsfeError) else LsfeError
            raise kind(f"{failure}. {advice}")
        if failure:
            raise failure

    async def _work(self, store: Writer) -> None:
        config = self._config
        setup = Setup(config.worlds, config.data, config.seed, config.fitness)
        with RayPool(setup, self._address, self._workers) as pool:
            replies = Replies(config, self._proposer, store, self._replay)
            context = Context(config, store, pool, replies, self._trusted)
            watcher = Watcher(context, self._folder, self._progress)
            try:
                async with asyncio.TaskGroup() as group:
                    watching = group.create_task(watcher.watch(self._interrupted))
                    await _finish(context)
                    watching.cancel()
            finally:
                await replies.collect(GRACE_SECONDS)
                if self._client:
                    self._client.close()
                watcher.close()


async def _finish(context: Context) -> None:
    """After a failure nobody is in a hurry, so the replies that are paid for may still arrive."""
    try:
        await conclude(context, await evolve(context))
    except Exception:
        if model := context.config.model:
            await context.replies.collect(model.timeout_seconds)
        raise
