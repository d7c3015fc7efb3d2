"""Letting a score look at the table first: its columns' features, and values for its constants."""

import functools
import inspect
import math
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from lsfe.dataset import Kind
from lsfe.discovery.compiler.binding import Scorer
from lsfe.discovery.statistics.table import Statistics
from lsfe.errors import ScoreError
from lsfe.scores import function_of, resolve_score


def look_at_table(
    statistics: Statistics, scorer: Scorer, constants: Mapping[str, float] | None
) -> tuple[Statistics, dict[str, float]]:
    """The statistics and the constants that the score's calls will get. Raises ScoreError."""
    scorer.score.require_kind(statistics.dataset.kind)
    namespace = inspect.unwrap(scorer.function).__globals__ if scorer.score.hooks else {}
    hooks = {name: _guarded(namespace[name], name) for name in scorer.score.hooks}
    values = scorer.constants(constants)
    if hook := hooks.get("table_values"):
        if hook not in statistics.table_values:
            levels = np.empty(statistics.nodes, np.int64)
            levels[statistics.columns] = statistics.levels.sizes
            levels[np.not_equal(statistics.dataset.types, "category")] = 0
            statistics.table_values[hook] = _numbers(hook(statistics.raw, levels))
        values = scorer.constants(values | statistics.table_values[hook])
    maker, dataset = hooks.get("column_features"), statistics.dataset
    if maker and dataset.linear and dataset.kind == "continuous":
        # All that this table keeps of the default's features is the values, which need no ranks.
        maker = None if namespace["column_features"] is default_features("continuous") else maker
    return statistics.with_features(maker), values


def default_features(kind: Kind) -> Any:
    """The default score's `column_features`."""
    return function_of(resolve_score("evolved", kind)).__globals__["column_features"]


@functools.lru_cache(maxsize=8)
def _guarded(hook: Callable[..., Any], name: str) -> Callable[..., Any]:
    """The same function for the same hook, so that what it made can be kept."""

    def guarded(*arguments: Any) -> Any:
        try:
            with np.errstate(all="ignore"):
                return hook(*arguments)
        except Exception as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            raise ScoreError(f"`{name}` failed: {cause}") from error

    return guarded


def _numbers(values: Any) -> dict[str, float]:
    if not isinstance(values, dict) or not all(
        isinstance(value, Real | np.bool_) and math.isfinite(value) for value in values.values()
    ):
        raise ScoreError("`table_values` must return a dict of finite numbers, by constants' names")
    return {str(name): float(value) for name, value in values.items()}
