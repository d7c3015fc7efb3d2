"""Logarithm, exponential and log-gamma without branches or calls, so that loops vectorise.

Each holds only on the range that it states. Scores spend most of their time here.
"""

import math
from typing import Any

import numpy as np
from numba.extending import register_jitable

from lsfe.discovery.compiler.native.compilation import UNWRAPPED
from lsfe.discovery.compiler.native.lowering import KernelPipeline

inlined: Any = register_jitable(
    forceinline=True,
    error_model="numpy",
    fastmath={"contract"},
    pipeline_class=KernelPipeline,
    **UNWRAPPED,
)

_LOG_2_HIGH, _LOG_2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD
_HALF_LOG_2_PI = 0.5 * math.log(2 * math.pi)


@inlined
def log(x: float) -> Any:
    """For normal positive x: x = 2^e·m with m near 1, and log m = 2·artanh((m - 1) / (m + 1))."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _SQRT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    s = (mantissa - 1) / (mantissa + 1)
    z = s * s
    w = z * z
    odd = 1 / 3 + w * (1 / 7 + w * (1 / 11 + w * (1 / 15 + w * (1 / 19))))
    even = 1 / 5 + w * (1 / 9 + w * (1 / 13 + w * (1 / 17)))
    return exponent * math.log(2) + 2 * (s + s * z * (odd + z * even))


@inlined
def exp(x: float) -> Any:
    """For |x| < 700: x = e·log 2 + r, and Taylor's series for the small r."""
    exponent = np.floor(x * (1 / math.log(2)) + 0.5)
    r = x - exponent * _LOG_2_HIGH - exponent * _LOG_2_LOW
    w = r * r
    odd = 1 / 5040 + w * (1 / 362880 + w * (1 / 39916800 + w * (1 / 6227020800)))
    even = 1 / 720 + w * (1 / 40320 + w * (1 / 3628800 + w * (1 / 479001600)))
    series = 1 + (r + w * (1 / 2 + w * (1 / 24 + w * even) + r * (1 / 6 + w * (1 / 120 + w * odd))))
    return series * np.int64((np.int64(exponent) + 1023) << 52).view(np.float64)


@inlined
def log_gamma(x: float) -> Any:
    """For 1e-300 < x < 1e30: Stirling's series at x + 8, brought back by Γ(x + 1) = x·Γ(x)."""
    pair = x * (x + 7)
    rising = pair * (pair + 6) * ((pair + 10) * (pair + 12))
    y = x + 8
    inverse = 1 / y
    w = inverse * inverse
    tail = 1 / 1260 - w * (1 / 1680 - w * (1 / 1188 - w * (691 / 360360 - w * (1 / 156))))
    series = inverse * (1 / 12 - w * (1 / 360 - w * tail))
    return (y - 0.5) * log(y) - y + _HALF_LOG_2_PI + series - log(rising)
