"""Sums, means, extremes and log-sum-exp, over a whole array or along one axis of a matrix.

Numba lacks `keepdims` and most uses of `axis`, and its own sums do not vectorise.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload, register_jitable

from lsfe.discovery.compiler.native.compilation import UNWRAPPED
from lsfe.discovery.compiler.native.intrinsics import shaped
from lsfe.discovery.compiler.native.lowering import KernelPipeline, ScorePipeline
from lsfe.discovery.compiler.numerics.special import named

_reassociated: Any = register_jitable(
    error_model="numpy",
    fastmath={"reassoc"},
    _nrt=False,
    pipeline_class=KernelPipeline,
    **UNWRAPPED,
)


@_reassociated
def _sum(values: Any) -> Any:
    total = 0
    for index in range(len(values)):
        total += values[index]
    return total


@_reassociated
def _mean(values: Any) -> Any:
    return _sum(values) / len(values)


@_reassociated
def _max(values: Any) -> Any:
    if not len(values):
        raise ValueError("an empty array has no extreme")
    extreme = values[0]
    for index in range(len(values)):
        if values[index] > extreme or values[index] != values[index]:
            extreme = values[index]
    return extreme


@_reassociated
def _min(values: Any) -> Any:
    if not len(values):
        raise ValueError("an empty array has no extreme")
    extreme = values[0]
    for index in range(len(values)):
        if values[index] < extreme or values[index] != values[index]:
            extreme = values[index]
    return extreme


@_reassociated
def _count_nonzero(values: Any) -> Any:
    total = 0
    for index in range(len(values)):
        total += values[index] != 0
    return total


@_reassociated
def _logsumexp(values: Any) -> Any:
    top = float(_max(values))
    if not math.isfinite(top):
        return top
    total = 0.0
    for index in range(len(values)):
        total += math.exp(values[index] - top)
    return top + math.log(total)


REDUCTIONS = {
    "sum": _sum,
    "mean": _mean,
    "max": _max,
    "min": _min,
    "count_nonzero": _count_nonzero,
    "logsumexp": _logsumexp,
}


@functools.cache
def reduction(name: str, axis: int | None, keepdims: bool) -> Callable[..., Any]:
    """A function of one argument for compiled code. It does not compile for other shapes."""
    reduce = REDUCTIONS[name]
    label = f"{name}_{axis}_{keepdims}".replace("-", "minus")
    function: Callable[..., Any] = named(label, lambda x: None)

    def of_sequence(x: Any) -> Any:
        return function(np.asarray(x))

    def of_all(x: Any) -> Any:
        return reduce(shaped(np.ascontiguousarray(x), (x.size,)))

    # Apart, so that no line has its references counted.
    @_reassociated
    @functools.partial(named, f"{label}_by_line")
    def by_line(lines: Any, result: Any) -> None:
        for index in range(len(lines)):
            result[index] = reduce(lines[index])

    def along_axis(x: Any) -> Any:
        by_row = axis in (1, -1)
        result_type = np.float64
        if not isinstance(x.dtype, types.Float) and name not in ("mean", "logsumexp"):
            result_type = np.int64  # type: ignore[assignment]

        def of_lines(x: Any) -> Any:
            lines = x if by_row else x.T
            result = np.empty(len(lines), result_type)
            by_line(lines, result)
            if keepdims:
                return shaped(result, (len(lines), 1) if by_row else (1, len(lines)))
            return result

        return of_lines

    def choose(x: Any) -> Any:
        if not isinstance(x, types.Array):
            return named(f"{label}_of_sequence", of_sequence)
        if not keepdims and (axis is None or (x.ndim == 1 and axis in (0, -1))):
            return named(f"{label}_of_all", of_all)
        if x.ndim == 2 and axis in (0, 1, -1, -2):
            return named(f"{label}_of_lines", along_axis(x))
        return None

    options: Any = {"pipeline_class": ScorePipeline, **UNWRAPPED}
    overload(function, jit_options=options)(choose)
    return function
