"""Fits, costs and columns' features for regressions on blocks, which any table has."""

from lsfe.evolution.proposers.builtin.grammar import continuous, shared
from lsfe.evolution.proposers.builtin.grammar.rule import Rule, rules_over

rule = rules_over("continuous_helpers.py")

_FITS = (
    rule("LIKELIHOOD", "block_fit", "additive fit"),
    rule(
        "LIKELIHOOD",
        "block_fit * rows / (rows + spent_rows * (1.0 + freedoms.sum()))",
        "additive fit that is discounted where the rows are few",
        spent_rows=(0.3, 4),
    ),
)

_GAPS = tuple(
    rule("GAP", f"{contrast}(block_residuals, 1.0) if len(block_residuals) else 0.0", phrase)
    for contrast, phrase in continuous.CONTRASTS.items()
)

_COSTS = (
    rule(
        "CAPACITY",
        "size_cost * (inflations * freedoms).sum() * GROWTH",
        "a cost for each degree of freedom that grows with {0}",
        size_cost=(0.5, 1.5),
    ),
    rule(
        "CAPACITY",
        "(inflations * (np.sqrt(single_cost * GROWTH) + width * (np.sqrt(freedoms) - 1.0)) ** 2)"
        ".sum()",
        "what chance could gain for each edge, at a level that follows {0}",
        single_cost=(0.6, 1.5),
        width=(0.6, 1.2),
    ),
    rule(
        "SHAPE",
        "edge_refund * parent_count",
        "a refund for each edge",
        edge_refund=(0.5, 3),
    ),
    rule(
        "STRUCTURE",
        "curve_cost * curve_counts.sum()",
        "a further cost for each curve",
        curve_cost=(0.3, 4),
    ),
    rule(
        "STRUCTURE",
        "leak_cost * parent_count * np.sqrt(max(block_fit, 0.0))",
        "a cost for each edge into a child that is already well explained",
        leak_cost=(0.01, 0.3),
    ),
    rule(
        "STRUCTURE",
        "faint_cost * parent_count * rows / 1000.0",
        "a cost for each edge that keeps out faint effects however many the rows",
        faint_cost=(0.3, 4),
    ),
)

_MAINS = {
    "values if is_measurement else normal_scores": "each column on its trusted scale",
    "normal_scores": "each column's normal scores",
    "values": "each column's own values",
    "np.clip(values, -4.0, 4.0) + normal_scores": "each column halfway to its normal scores",
}
_CURVES = {
    "": "no curves",
    "values, normal_scores": "its other scale as a curve",
    "normal_scores ** 2, ranks": "curves that turn and saturate",
    "values, ranks, normal_scores ** 2": "curves that stretch, saturate and turn",
    "normal_scores ** 2, *[np.cos(np.pi * turns * ranks) for turns in (1, 2, 3, 4)], values": (
        "curves that turn and wave"
    ),
}


def _features(main: str, curves: str) -> Rule:
    source = (
        "def column_features(values, normal_scores, ranks, is_measurement):\n"
        f"    return [{', '.join(filter(None, [main, curves]))}]"
    )
    phrase = f"{_MAINS[main]} and {_CURVES[curves]}"
    return Rule(
        "FEATURES", "", phrase, {}, {"column_features": source}, traits=frozenset({main, curves})
    )


_FEATURES = tuple(_features(main, curves) for main in _MAINS for curves in _CURVES)

RULES = (*_FITS, *continuous.REWARDS, *_GAPS, *_COSTS, *_FEATURES, *shared.RULES)
