"""Running lsfe from a script, and seeing what its processes cost."""

import contextlib
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import psutil

import lsfe
from lsfe.runs.folder import DATABASE


def lsfe_command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "lsfe", *map(str, arguments)]


def output_of(*arguments: object) -> bytes:
    """What this lsfe command prints. It must succeed."""
    return subprocess.check_output(lsfe_command(*arguments))


def finished_run(config: Mapping[str, Any], folder: Path, workers: int | None = None) -> lsfe.Run:
    """The folder's run, started or resumed if need be."""
    if (folder / DATABASE).exists():
        return lsfe.resume(folder, config, workers=workers)
    print(f"Evolving {folder}", file=sys.stderr)
    return lsfe.run(config, folder, workers=workers)


def family_of(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def cpu_seconds(process: psutil.Process) -> float:
    """Of the process and all below it, with the children that they have waited for."""
    seconds = 0.0
    for member in family_of(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            seconds += sum(member.cpu_times()[:4])
    return seconds
