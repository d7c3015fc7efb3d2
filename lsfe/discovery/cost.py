"""What a search is expected to cost, before it runs. Every such estimate is made here.

Work is in nominal nanoseconds. It is a function of the table and the settings, never of the clock,
and the kernels meter what they really spend in the same unit.
"""

import math
from collections.abc import Collection

from lsfe.discovery.searches.registry import SEARCHES
from lsfe.discovery.searches.settings import SearchSettings

_FAMILIES_PER_PAIR_TO_BEGIN = 15
_WORK_BESIDE_ROWS = 3000
_LEAST_SECONDS, _SLOW_SECONDS_PER_FAMILY, _SLOW_SECONDS_PER_ROW = 20, 1e-3, 2e-7


def usual_families(settings: SearchSettings, nodes: int) -> float:
    """About how many families a search scores."""
    per_pair = SEARCHES[settings.name].families_per_pair
    if settings.name.startswith("iterated"):
        per_pair = _FAMILIES_PER_PAIR_TO_BEGIN + settings.effort * per_pair / 2
    return per_pair * nodes**2


def most_families(settings: SearchSettings, nodes: int) -> float:
    """Many times what a sound score needs. A limit of this stops one that rewards every edge."""
    return max(1, settings.effort) * 500 * nodes**2 * max(1, nodes / 100)


def generous_seconds(settings: SearchSettings, nodes: int, rows: int) -> float:
    """Far more CPU time than a slow score needs, so that only one that never returns is stopped."""
    families = SEARCHES[settings.name].families_per_pair * nodes**2 * max(1, settings.effort)
    return _LEAST_SECONDS + families * (_SLOW_SECONDS_PER_FAMILY + _SLOW_SECONDS_PER_ROW * rows)


def call_work(wanted: Collection[str], rows: int) -> float:
    """Of one call of a score, once its statistics are ready. A raw score counts for itself."""
    return 20_000 + 20 * rows if "data" in wanted else 150


def family_work(row_work: float) -> float:
    """Of scoring one new family, whose statistics spend `row_work` on passes over the rows."""
    return _WORK_BESIDE_ROWS + row_work


def exploring_work(nodes: int, rows: int, *, sweeping: bool) -> float:
    """The most that `iterated` spends at effort 1. It grows to 8 times that of 30 by 5,000.

    A `sweeping` search prices families by their variance alone, whatever the rows.
    """
    width = nodes / 30
    # Small tables have few orders, and wide ones are sparse, so that their parts settle alone.
    size = min(width**3, width, math.sqrt(2 * width))
    if sweeping:
        return 1e9 * min(size, 8)
    return 2.5e9 * min(min(size, 2.5) * math.sqrt(max(1, rows / 5000)), 8)
