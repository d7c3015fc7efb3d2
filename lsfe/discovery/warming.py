"""Loading compiled code ahead of time, for a process that will fork and then open no files."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from lsfe.dataset import Dataset, Kind
from lsfe.discovery.compiler.binding import bind
from lsfe.discovery.compiler.native.assembly import assembling_once
from lsfe.discovery.engine import local_score, search
from lsfe.discovery.knowledge import Knowledge
from lsfe.discovery.searches.settings import SearchSettings
from lsfe.discovery.statistics.table import prepare
from lsfe.scores import function_of, parse_score, resolve_score

# Searches take other paths for a score that reads more than the variance, or passes over the rows.
_SCORES: dict[Kind, tuple[tuple[str, Kind], ...]] = {
    "discrete": (("k2", "discrete"),),
    "continuous": (("bic", "continuous"), ("bge", "continuous")),
    "mixed": (("evolved", "continuous"),),
}

# No scores at all: each only calls the routines that scores of its kind most often do.
_TYPICAL: dict[Kind, str] = {
    "discrete": """
from scipy.special import gammaln
def score(counts, rows, configurations):
    totals = counts.sum(axis=1) * np.ones(len(counts))
    cells = np.log(counts / counts.sum(axis=1, keepdims=True)) + gammaln(counts)
    lines = np.log(totals) + np.log1p(totals) + gammaln(totals) + counts.sum(axis=0)
    return cells.sum() + lines.sum() + np.log(rows) * np.log(configurations) + gammaln(1.0)
""",
    "continuous": """
def score(residuals, variance, rows):
    terms = np.log(np.cosh(residuals)) + np.exp(residuals**2) * residuals
    return terms.sum() + terms.mean() + np.log(rows) * np.log(variance) + np.log1p(variance)
""",
    "mixed": """
def score(block_residuals, block_fit, freedoms, rows):
    terms = np.exp(block_residuals**2) * block_residuals
    return block_fit + terms.mean() + np.log(rows) * freedoms.sum() + np.log1p(block_fit)
""",
}


def warm_up(kinds: Iterable[Kind], searches: Iterable[str | SearchSettings]) -> None:
    """Load or compile all that these searches need on these kinds of data, by running them."""
    settings = [SearchSettings(each) if isinstance(each, str) else each for each in searches]
    values = np.random.default_rng(0).normal(size=(200, 4)).cumsum(axis=1)
    nothing = np.zeros((4, 4), np.bool_)
    for kind in kinds:
        statistics = prepare(Dataset((values > 0).astype(int) if kind == "discrete" else values))
        _ = statistics.levels  # On any kind of table, `table_values` is told them.
        for name, folder in _SCORES[kind]:
            score = resolve_score(name, folder)
            scorer = bind(score, function_of(score), compiled=False)
            local_score(statistics, scorer, 0, [1])
            for each in settings:
                brief = replace(each, effort=0.01)
                search(statistics, scorer, brief, knowledge=Knowledge(nothing, nothing))


def warm_compiler(kinds: Iterable[Kind]) -> None:
    """Compile typical scores and drop them, so that a fork compiles a new one several times faster.

    This takes seconds. Call it only once a score is worth compiling.
    """
    for kind in kinds:
        score = parse_score(_TYPICAL[kind], trusted=True)
        with assembling_once("lent"):
            bind(replace(score, trusted=False), function_of(score), compiled=True)
