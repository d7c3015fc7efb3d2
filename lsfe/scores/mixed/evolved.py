# The default score for tables that mix categories, ratings and measurements.
#
# Origin: bred by a frontier language model in the run configs/shipped/evolved-types.toml, from a
# model-written seed. This is candidate 178, rewritten to compile sooner, and with three changes for
# tables that the run never saw: nearly all categories, very large tables, and unrelated columns
# beside connected ones (`loners`). docs/model-results.md gives them.
import numpy as np
from scipy.special import gammaln


def column_features(values, normal_scores, ranks, is_measurement):
    """The column with strays pulled in, or at most half trusted; then its curves."""
    low, lower, middle, upper, high = np.quantile(values, [0.05, 0.25, 0.5, 0.75, 0.95])
    spread = upper - lower + 1e-9
    robust = 1.35 * (values - middle) / spread
    waves = [np.cos(np.pi * turns * ranks) for turns in (1, 3, 2, 4)]
    if max(high - middle, middle - low) < 1.55 * spread and np.mean(abs(robust) > 5) > 0.008:
        main = np.where(abs(robust) > 3.5, 0.5 * np.sign(robust), robust)
        return [main, main**2, values, *waves]
    gap = values / np.sqrt(np.sqrt(1.0 + np.square(np.square(values / 4.5)))) - normal_scores
    main = normal_scores + 0.5 * gap * (is_measurement and low > values.min())
    return [main, main**2, *waves, gap]


def table_values(data, levels):
    """The share of categories, how surely the table is one piece, and how strong its ties are.

    Up to 5,000 rows tell that. A table of over 1,000 levels and columns keeps the wary defaults.
    """
    share = {"category_share": (levels > 0).mean()}
    if np.maximum(levels, 1).sum() > 1000:
        return share
    data = data[:: 1 + (len(data) - 1) // 5000]
    blocks = [
        column == np.unique(column) if size else np.clip(column, -2.5, 2.5)
        for column, size in zip(data.T[:, :, None], levels, strict=True)
    ]
    alone = np.eye(len(levels))
    owners = np.repeat(alone, [block.shape[1] for block in blocks], axis=0)
    features = 1.0 * np.hstack(blocks)
    features = (features - features.mean(axis=0)) / np.sqrt((features**2).sum(axis=0) + 3.0)
    squares = (owners.T @ (features.T @ features) ** 2 @ owners) * (1.0 - alone)
    free = np.maximum(levels - 1.0, 1.0)
    joined = alone + (len(data) * squares > 1.7 * np.outer(free, free) + 10.5)
    reach = ((np.linalg.matrix_power(joined, 16) > 0) - alone).mean()
    return share | {
        "connected": np.clip(reach / 0.285 - 1.0, 0.0, 1.0),
        "loners": (joined.sum(axis=0) == 1).sum(),
        "signal": np.median((squares / np.minimum.outer(free, free)).max(axis=1)),
        "sparsity": np.log(1.0 / np.clip((joined * squares > 0.04).mean(), 0.12, 0.6) - 1.0),
    }


def evidence(counts):
    """The log evidence if the rows scatter around a common row, summed over how widely they do.

    The common row is estimated with one vote for each row of the table, or where the prior is
    strong with one for each sample.
    """
    totals, result = counts.sum(axis=1), -np.inf
    for strength in (0.3, 1.2, 5.0, 20.0):
        weights = ((strength + 1.0) / (totals + strength)).reshape(-1, 1)
        votes = (counts * weights).sum(axis=0)
        shares = (votes + 0.5) / (votes.sum() + 0.5 * len(votes))
        value = gammaln(counts + strength * shares).sum() - gammaln(totals + strength).sum()
        value += len(counts) * (gammaln(strength) - gammaln(strength * shares).sum())
        value += gammaln(votes + 1.0).sum() + gammaln(1.0 * len(votes))
        value -= gammaln(votes.sum() + len(votes)) + (votes * np.log(shares)).sum()
        result = np.logaddexp(result, value)
    return result


def within_entropy(gain, counts, saturation):
    """A Gaussian gain, bent so that it never exceeds what these counts leave unknown."""
    entropy = 1.0
    for row in range(len(counts)):
        total = counts[row].sum()
        for level in range(counts.shape[1]):
            if counts[row, level] > 0:
                entropy -= counts[row, level] * np.log(counts[row, level] / total)
    return gain / (1.0 + (max(gain, 0.0) / entropy) ** saturation) ** (1.0 / saturation)


def score(
    block_fit,
    category_fit,
    freedoms,
    inflations,
    curve_counts,
    slack,
    counts,
    level_counts,
    rows,
    nodes,
    category_share=0.0,
    connected=0.0,
    loners=0.0,
    signal=0.28,
    sparsity=1.0,
    edge_cost=0.5,
    least_cost=4.0,
    bold_cost=1.5,
    short_cost=50.0,
    wide_cost=1.6,
    freedom_cost=0.7,
    clutter=4.1,
    least_leak=0.025,
    table_cost=1.0,
    saturation=6.0,
):
    """Additive fit, less what chance and leaks could gain, at prices that suit the table."""
    # In a connected table an edge is likely, and its price follows the strength of a typical one.
    seen = min(rows, 5000)
    wary = max(0.47 * np.log(rows), least_cost) + edge_cost * np.log(nodes)
    bold = bold_cost + 0.4 * sparsity + 0.135 * np.sqrt(seen * (signal + 0.6 * category_share**2))
    # Columns that are tied to no other must not get that price: each has many pairs to try it on.
    bold = max(bold, min(wary, np.log(0.6 * loners * nodes + 1.0)))
    single = wary + connected * (bold - wary) + short_cost / rows
    # Pairs grow as the square of the columns, and chance edges must not grow with them.
    single += wide_cost * max(np.log(nodes / 32.0), 0.0)
    strength = max(signal / 0.28, 1.0 - 0.45 * connected)
    misfit = slack + connected * (0.0008 - slack) / (1.0 + rows / 300.0)
    fit, total, terms = block_fit, 0.0, 0.0
    # Among nearly nothing but categories, their tables say more than their additive effects.
    by_table = category_share >= 0.8 and counts.shape[1] > 1
    if by_table:
        fit, total = within_entropy(fit - category_fit, counts, saturation), evidence(counts)
    elif counts.shape[1] > 1:
        fit = within_entropy(fit, counts.sum(axis=0).reshape(1, -1), saturation)
    for place in range(len(freedoms)):
        freedom = freedoms[place]
        if by_table and level_counts[place] > 1:
            total -= table_cost * np.log(nodes + 5.0) + 7.0 / np.sqrt(rows)
        else:
            # About half a chi-square's quantile, so that chance buys a wide edge as seldom as any.
            chance = single + np.sqrt(single) * (np.sqrt(freedom) - 1.0)
            chance += (freedom_cost - 0.1 * connected) * (freedom - 1.0)
            total -= inflations[place] ** (1.0 - 0.35 * connected) * chance
            total -= clutter * rows * misfit * min(strength, 1.3) * freedom**0.25
            terms += freedom**0.2 + 0.3 * np.sqrt(curve_counts[place])
    # Strong parents leak through imperfect records, so a parent must hold its own beside them.
    leak = (1.0 - category_share**1.4) * (least_leak + 16.0 * misfit) * max(strength, 1.0)
    return total + fit - leak * np.sqrt(seen * terms**0.88 * max(fit, 0.0)) * rows / (rows + 700.0)
