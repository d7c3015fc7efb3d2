"""A contest's results with their intervals, as data and as text."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsfe.evaluation.comparison import METRICS, Contest, Entry
from lsfe.evaluation.intervals import mean_interval, ratio_interval

_COLUMNS = {
    "nhd": "NHD",
    "adjacency_precision": "Adj P",
    "adjacency_recall": "Adj R",
    "adjacency_f1": "Adj F1",
    "arrow_precision": "Arrow P",
    "arrow_recall": "Arrow R",
    "arrow_f1": "Arrow F1",
    "adjustment_distance": "AID",
}


def summary_of(contest: Contest) -> dict[str, Any]:
    """What `--json` prints. Differences are paired with the first entry that did not fail."""
    baseline = next(entry for entry in contest.entries if not entry.error)
    families = np.array([world["family"] for world in contest.worlds])
    return {
        "baseline": baseline.label,
        "worlds": contest.worlds,
        "results": [_result(entry, baseline, families) for entry in contest.entries],
    }


def _result(entry: Entry, baseline: Entry, families: NDArray[np.str_]) -> dict[str, Any]:
    result = {key: getattr(entry, key) for key in ("label", "score", "search", "error")}
    if entry.error:
        return result
    own, base = (
        {metric: np.array([world[metric] for world in each.measures]) for metric in METRICS}
        for each in (entry, baseline)
    )
    return result | {
        "metrics": {m: mean_interval(own[m])._asdict() for m in METRICS},
        "differences": {m: mean_interval(own[m] - base[m])._asdict() for m in METRICS},
        "shd_ratio": ratio_interval(own["shd"], base["shd"])._asdict(),
        "shd_by_family": {
            name: mean_interval(own["shd"][families == name])._asdict()
            for name in dict.fromkeys(families.tolist())
        },
        "median_seconds": entry.seconds,
        "per_world": entry.measures,
    }


def as_text(summary: dict[str, Any]) -> str:
    """Tables of the entries that did not fail."""
    results = [result for result in summary["results"] if not result["error"]]
    count, families = len(summary["worlds"]), list(results[0]["shd_by_family"])

    def errors(result: dict[str, Any]) -> list[str]:
        paired = [_shown(result["differences"]["shd"], "+.1f"), _shown(result["shd_ratio"], ".2f")]
        return [
            # Student's interval can reach below 0, where no SHD is.
            _shown({k: v and max(v, 0) for k, v in result["metrics"]["shd"].items()}, ".1f"),
            *(["", ""] if result is results[0] else paired),
            f"{result['median_seconds']:.3f}" if result["search"] else "",
        ]

    parts = [
        f"Means over {count} worlds, with 95% intervals." if count > 1 else "One table.",
        _table(
            ["SHD", "Less the first", "Over the first", "Seconds"], results, map(errors, results)
        ),
        _table(
            list(_COLUMNS.values()),
            results,
            ([f"{r['metrics'][m]['estimate']:.3f}" for m in _COLUMNS] for r in results),
        ),
    ]
    if len(families) > 1:
        cells = ([f"{r['shd_by_family'][f]['estimate']:.1f}" for f in families] for r in results)
        parts.append(_table(families, results, cells, corner="SHD by family"))
    return "\n\n".join(parts)


def _shown(interval: dict[str, float | None], style: str) -> str:
    estimate, low, high = (None if v is None else format(v, style) for v in interval.values())
    return f"{estimate} [{low}, {high}]" if low else estimate or ""


def _table(
    titles: list[str],
    results: Sequence[dict[str, Any]],
    cells: Iterable[list[str]],
    corner: str = "",
) -> str:
    rows = [[corner, *titles], *([r["label"], *row] for r, row in zip(results, cells, strict=True))]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([label.ljust(first), *map(str.rjust, rest, widths)]).rstrip()
        for label, *rest in rows
    )
