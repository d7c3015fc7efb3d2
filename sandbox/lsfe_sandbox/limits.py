"""What one call may use."""

import math
from dataclasses import dataclass

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
"""A fork may start no thread. Without these, a library that loads in it would try, and exit."""


@dataclass(frozen=True)
class Limits:
    """Limits on one fork. None counts wall-clock time, so a busy machine trips none.

    `memory_megabytes` is what the fork may map beyond what it inherits. `idle_seconds` is the
    time that it may spend asleep or blocked; waiting for a processor or a disk does not count.
    `step_seconds` is the CPU time that it may use between calls of `step_done`.
    """

    cpu_seconds: float = 60.0
    memory_megabytes: int = 2048
    idle_seconds: float = 5.0
    reply_megabytes: int = 64
    step_seconds: float | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None and not 0 < value < math.inf:
                raise ValueError(f"{name} must be a positive number, not {value}")
