"""Elementwise functions of numbers and arrays, under the names that NumPy and SciPy give them."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload, register_jitable

from lsfe.discovery.compiler.native.compilation import UNWRAPPED
from lsfe.discovery.compiler.native.intrinsics import LANES, shaped
from lsfe.discovery.compiler.native.lowering import KernelPipeline, ScorePipeline
from lsfe.discovery.compiler.numerics import elementary
from lsfe.discovery.compiler.numerics.elementary import exp as quick_exp
from lsfe.discovery.compiler.numerics.elementary import inlined
from lsfe.discovery.compiler.numerics.elementary import log as quick_log

_jitable: Any = register_jitable(error_model="numpy", pipeline_class=ScorePipeline, **UNWRAPPED)
_LOOPS: Any = {"error_model": "numpy", "pipeline_class": KernelPipeline, **UNWRAPPED}


def named(name: str, function: Callable[..., Any]) -> Any:
    """Give a closure its own name: Numba derives symbols from it, and they must not collide."""
    function.__name__ = function.__qualname__ = name
    return function


def _elementwise(name: str, exact: Any, quick: Any = None, low: float = 0, high: float = 0) -> Any:
    """Apply `quick` to arrays where low < x < high, and `exact` to all else."""
    quick = quick or exact

    def on_number(x: Any) -> Any:
        return exact(np.float64(x))

    def on_array(x: Any) -> Any:
        return shaped(on_cells(shaped(np.ascontiguousarray(x), (x.size,))), x.shape)

    # Apart, so that vectors and matrices share its code.
    @register_jitable(**_LOOPS)
    @functools.partial(named, f"{name}_of_cells")
    def on_cells(source: Any) -> Any:
        # Padding to whole registers keeps a small table out of the loop's scalar remainder.
        result = np.empty((len(source) + LANES - 1) & -LANES)
        outside = 0
        for index in range(len(source)):
            result[index] = source[index]
            outside += not low < source[index] < high
        for index in range(len(source), len(result)):
            result[index] = 1.0
        if low < high:
            for index in range(len(result)):
                result[index] = quick(result[index])
        if outside:
            for index in range(len(source)):
                if not low < source[index] < high:
                    result[index] = exact(np.float64(source[index]))
        return result

    def choose(x: Any) -> Any:
        if isinstance(x, types.Array) and not isinstance(x.dtype, types.Complex):
            return named(f"{name}_of_array", on_array)
        return named(f"{name}_of_number", on_number)

    function = named(name, lambda x: None)
    overload(function, jit_options=_LOOPS)(choose)
    return function


@_jitable
def _log_gamma(x: float) -> float:
    return math.lgamma(x)


@_jitable
def _digamma(x: float) -> float:
    if x <= 0:
        return math.nan  # The interpreter takes over, with SciPy's reflection.
    shift = 0.0
    while x < 10:
        shift -= 1 / x
        x += 1
    w = 1 / (x * x)
    tail = 1 / 252 - w * (1 / 240 - w * (1 / 132 - w * (691 / 32760)))
    return shift + math.log(x) - 0.5 / x - w * (1 / 12 - w * (1 / 120 - w * tail))


@inlined
def _quick_log1p(x: float) -> Any:
    rounded = 1 + x
    return quick_log(rounded) + (x - (rounded - 1)) / rounded


@inlined
def _quick_cosh(x: float) -> Any:
    grown = quick_exp(x)
    return 0.5 * (grown + 1 / grown)


@inlined
def _quick_tanh(x: float) -> Any:
    w = x * x
    small = x * (1 - w * (1 / 3 - w * (2 / 15 - w * (17 / 315))))
    large = 1 - 2 / (quick_exp(2 * x) + 1)
    return small if w < 4e-4 else large


log = _elementwise("log", math.log, quick_log, 1e-300, 1e300)
exp = _elementwise("exp", math.exp, quick_exp, -700, 700)
gammaln = _elementwise("gammaln", _log_gamma, elementary.log_gamma, 1e-300, 1e30)


@_jitable
def xlogy(x: Any, y: Any) -> Any:
    return x * log(y + (x == 0) * (1.0 - y))


@_jitable
def betaln(a: Any, b: Any) -> Any:
    return gammaln(a) + gammaln(b) - gammaln(a + b)


@_jitable
def entr(x: Any) -> Any:
    return -xlogy(x, x)


@_jitable
def rel_entr(x: Any, y: Any) -> Any:
    return xlogy(x, x) - xlogy(x, y)


@_jitable
def expit(x: Any) -> Any:
    return 1 / (1 + exp(-x))


@_jitable
def _normal_cdf(x: float) -> float:
    return 0.5 * math.erfc(-x * 0.5**0.5)


@_jitable
def _normal_quantile(share: float) -> float:
    """Halley's method in the lower tail, from Abramowitz and Stegun's 26.2.22."""
    tail = min(share, 1 - share)
    if not tail > 1e-300:
        return math.copysign(math.inf, share - 0.5) if tail == 0 else math.nan
    t = math.sqrt(-2 * math.log(tail))
    x = (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t)) - t
    for _ in range(4):
        step = (_normal_cdf(x) - tail) * math.sqrt(2 * math.pi) * math.exp(0.5 * x * x)
        x -= step / (1 + 0.5 * x * step)
    return x if share < 0.5 else -x


_digammas = _elementwise("digamma", _digamma)
REPLACEMENTS: dict[str, Callable[..., Any]] = {
    "log": log,
    "exp": exp,
    "log1p": _elementwise("log1p", math.log1p, _quick_log1p, -1, 1e300),
    "cosh": _elementwise("cosh", math.cosh, _quick_cosh, -700, 700),
    "tanh": _elementwise("tanh", math.tanh, _quick_tanh, -350, 350),
    "gammaln": gammaln,
    "digamma": _digammas,
    "psi": _digammas,
    "erf": _elementwise("erf", math.erf),
    "erfc": _elementwise("erfc", math.erfc),
    "ndtr": _elementwise("ndtr", _normal_cdf),
    "ndtri": _elementwise("ndtri", _normal_quantile),
    "xlogy": xlogy,
    "betaln": betaln,
    "entr": entr,
    "rel_entr": rel_entr,
    "expit": expit,
}
