"""How many cores this process may use."""

import os

_MOST_EVALUATING = 8


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def evaluating_threads(worlds: int) -> int:
    """How many worlds `lsfe evaluate` searches at once. For a score file, each has a sandbox."""
    return min(available_cores(), _MOST_EVALUATING, worlds)
