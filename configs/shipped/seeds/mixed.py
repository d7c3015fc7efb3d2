# The seed of the default score for mixed tables.
#
# Origin: written by a language model, outside any run. Its constants were chosen on generated
# worlds, and on published networks with measurements added.
import numpy as np
from scipy.special import gammaln


def column_features(values, normal_scores, ranks, is_measurement):
    """The column on its trusted scale, then curves that turn, saturate and wave."""
    main, other = (values, normal_scores) if is_measurement else (normal_scores, values)
    waves = [np.cos(np.pi * turns * ranks) for turns in (1, 2, 3, 4)]
    return [main, main * main if is_measurement else normal_scores**2, *waves, other]


def table_values(data, levels):
    """Where most columns are categories, their tables say more than their additive effects."""
    return {"counted": (levels > 0).mean() >= 0.65}


def chance_cost(freedom, single, freedom_cost):
    """About half a chi-square's quantile, so that chance buys a wide edge as seldom as any."""
    extra = max(freedom - 1.0, 0.0)
    return single + np.sqrt(single) * (np.sqrt(extra + 1.0) - 1.0) + freedom_cost * extra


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


def beyond_entropy(gain, counts, saturation):
    """Measurements cannot tell more of a category than is unknown, as Gaussian fit would have."""
    totals = counts.sum(axis=1)
    entropy = (totals * np.log(totals)).sum() - (counts * np.log(np.maximum(counts, 1.0))).sum()
    share = max(gain, 0.0) / (entropy + 1.0)
    return gain * (1.0 - (1.0 + share**saturation) ** (-1.0 / saturation))


def score(
    block_fit,
    category_fit,
    freedoms,
    inflations,
    slack,
    counts,
    level_counts,
    rows,
    nodes,
    counted=0.0,
    edge_cost=0.5,
    least_cost=4.0,
    short_cost=50.0,
    wide_cost=1.6,
    freedom_cost=0.7,
    clutter=6.0,
    table_cost=1.0,
    saturation=4.0,
):
    """Additive fit, or among categories their tables' evidence, less what chance could gain."""
    single = max(0.47 * np.log(rows), least_cost) + edge_cost * np.log(nodes) + short_cost / rows
    # Pairs grow as the square of the columns, and chance edges must not grow with them.
    total, single = block_fit, single + wide_cost * max(np.log(nodes / 32.0), 0.0)
    by_table = counted > 0.5 and counts.shape[1] > 1
    if counts.shape[1] > 1:
        total -= beyond_entropy(block_fit - category_fit, counts, saturation)
    if by_table:
        total += evidence(counts) - category_fit
    for place in range(len(freedoms)):
        if by_table and level_counts[place] > 1:
            total -= table_cost * np.log(nodes + 5.0) + 7.0 / np.sqrt(rows)
        else:
            total -= inflations[place] * chance_cost(freedoms[place], single, freedom_cost)
            total -= clutter * rows * slack * np.sqrt(freedoms[place])
    return total
