"""Running lsfe from a script, and seeing what its processes cost."""

import contextlib
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import lsfe
from lsfe.config import Config
from lsfe.config.tables import WarmSearch
from lsfe.evaluation.tasks import Setup, Trial, Warming, cold
from lsfe.evaluation.worker import Worker
from lsfe.runs.folder import DATABASE
from lsfe.scores import parse_score


def lsfe_command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "lsfe", *map(str, arguments)]


def output_of(*arguments: object) -> bytes:
    """What this lsfe command prints. It must succeed."""
    return subprocess.check_output(lsfe_command(*arguments))


def finished_run(
    config: Mapping[str, Any], folder: Path, workers: int | None = None, **options: Any
) -> lsfe.Run:
    """The folder's run, started or resumed if need be."""
    if (folder / DATABASE).exists():
        return lsfe.resume(folder, config, workers=workers, **options)
    print(f"Evolving {folder}", file=sys.stderr)
    return lsfe.run(config, folder, workers=workers, **options)


class FreshWorlds:
    """Judges scores as a run would, on test worlds of its kinds that no run has met."""

    def __init__(self, config: Config, seed: int = 0) -> None:
        # A run's seed is never negative.
        self._worker = Worker(Setup(config.worlds, config.data, -1 - seed, config.fitness))
        self._fitness = config.fitness
        self._champion = parse_score((config.champion or config.seeds[0]).code)
        self._starts: dict[tuple[str, int], tuple[np.ndarray, ...]] = {}
        self.cpu_seconds = 0.0

    def losses(self, code: str, search: str, worlds: int) -> np.ndarray:
        (settings,) = self._fitness.settings_of((search,))
        trial = Trial(parse_score(code), settings, "test", range(worlds))
        if isinstance(settings, WarmSearch):
            trial = replace(trial, starts=self.starts(search, worlds))
        return np.array([result.loss for result in self._perform(trial)])

    def starts(self, search: str, worlds: int) -> tuple[np.ndarray, ...]:
        """The champion's graphs, at which this warm search begins."""
        if (search, worlds) not in self._starts:
            (settings,) = self._fitness.settings_of((search,))
            task = Warming(self._champion, cold(settings), "test", range(worlds))
            self._starts[search, worlds] = tuple(self._perform(task))
        return self._starts[search, worlds]

    def _perform(self, trial: Trial) -> Any:
        answer = self._worker.perform(trial)
        self.cpu_seconds += answer.cpu_seconds
        return answer.value


def family_of(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def cpu_seconds(process: psutil.Process) -> float:
    """Of the process and all below it, with the children that they have waited for."""
    seconds = 0.0
    for member in family_of(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            seconds += sum(member.cpu_times()[:4])
    return seconds
