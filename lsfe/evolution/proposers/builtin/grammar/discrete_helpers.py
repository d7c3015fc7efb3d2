"""Functions of a table of counts, which are copied into the scores that call them.

Each compiles under Numba, and most work on whole arrays, to be quick in the interpreter too. A
`prior` is a cell's prior count: one number, or one for each level of the child.
"""

from typing import Any

import numpy as np
from scipy.special import gammaln


def log_likelihood(counts: Any) -> Any:
    """The log-likelihood of the table at its maximum."""
    totals = counts.sum(axis=1)
    return (counts * np.log(np.maximum(counts, 1.0))).sum() - (totals * np.log(totals)).sum()


def smoothed_likelihood(counts: Any, prior: Any) -> Any:
    """The log-likelihood at the posterior mean of a Dirichlet prior."""
    smoothed = counts + prior
    return (counts * np.log(smoothed)).sum() - (
        counts.sum(axis=1) * np.log(smoothed.sum(axis=1))
    ).sum()


def padded_likelihood(counts: Any, prior: Any) -> Any:
    """The log-likelihood of the table with the prior counts added as if they were observed."""
    padded = counts + prior
    totals = padded.sum(axis=1)
    return (padded * np.log(padded)).sum() - (totals * np.log(totals)).sum()


def held_out_likelihood(counts: Any, prior: Any) -> Any:
    """The log-probability of each sample, predicted from all the others."""
    cells = counts * np.log(np.maximum(counts - 1.0, 0.0) + prior)
    return cells.sum() - (counts.sum(axis=1) * np.log((counts + prior).sum(axis=1) - 1.0)).sum()


def row_evidence(counts: Any, prior: Any) -> Any:
    """Each row's log marginal likelihood under a Dirichlet prior."""
    alphas = prior * np.ones(counts.shape[1])
    mass = alphas.sum()
    cells = (gammaln(counts + alphas) - gammaln(alphas)).sum(axis=1)
    return cells + gammaln(mass) - gammaln(counts.sum(axis=1) + mass)


def peaked_evidence(counts: Any, prior: Any, peak: float) -> Any:
    """Each row's log marginal likelihood if one level, unknown, has `peak` more prior counts."""
    alphas = prior * np.ones(counts.shape[1])
    mass = alphas.sum() + peak
    plain = gammaln(counts + alphas) - gammaln(alphas)
    gains = gammaln(counts + alphas + peak) - gammaln(alphas + peak) - plain
    most = gains.max(axis=1)
    rest = np.exp(np.maximum(gains - most.reshape(-1, 1), -50.0)).sum(axis=1)
    cells = plain.sum(axis=1) + most + np.log(rest / counts.shape[1])
    return cells + gammaln(mass) - gammaln(counts.sum(axis=1) + mass)


def table_mixture(counts: Any, prior: Any, ratio: float) -> Any:
    """The table's log marginal likelihood, averaged over three strengths of the prior."""
    total = row_evidence(counts, prior).sum()
    for scale in (1.0 / ratio, ratio):
        total = np.logaddexp(total, row_evidence(counts, prior * scale).sum())
    return total - np.log(3.0)


def row_mixture(counts: Any, prior: Any, ratio: float) -> Any:
    """Each row's log marginal likelihood, averaged over three strengths of the prior."""
    total = row_evidence(counts, prior)
    for scale in (1.0 / ratio, ratio):
        total = np.logaddexp(total, row_evidence(counts, prior * scale))
    return total - np.log(3.0)


def either(first: Any, second: Any, odds: float) -> Any:
    """The log of a mixture of two probabilities, given their logs and the odds on the first."""
    return np.logaddexp(first + np.log(odds), second) - np.log(1.0 + odds)


def level_shares(counts: Any) -> Any:
    """How common each level of the child is, relative to an even share."""
    seen = counts.sum(axis=0) + 1.0
    return seen * (counts.shape[1] / seen.sum())


def regret(samples: Any, levels: Any) -> Any:
    """The minimax regret of a multinomial, as Szpankowski and Weinberger approximate it."""
    ratio = levels / samples
    root = np.sqrt(1.0 + 4.0 / ratio)
    excess = 2.0 / (ratio * (1.0 + root))
    main = np.log(ratio) + (ratio + 2.0) * np.log1p(excess) - 1.0 / (1.0 + excess)
    return samples * main - 0.5 * np.log(1.0 + excess + 2.0 / ratio)


def log_choices(options: float, chosen: float) -> Any:
    """The log of the binomial coefficient."""
    return gammaln(options + 1.0) - gammaln(chosen + 1.0) - gammaln(options - chosen + 1.0)


def unusual_parents(counts: Any, parent_levels: Any) -> Any:
    """For each row and parent, 1 if the parent is not at its commonest level, and else 0."""
    unusual = np.zeros(parent_levels.shape)
    totals = counts.sum(axis=1)
    for parent in range(parent_levels.shape[1]):
        seen = np.zeros(int(parent_levels[:, parent].max()) + 1)
        for row in range(len(counts)):
            seen[int(parent_levels[row, parent])] += totals[row]
        most = seen.max()
        for row in range(len(counts)):
            unusual[row, parent] = seen[int(parent_levels[row, parent])] < most
    return unusual


def gate_evidence(counts: Any, parent_levels: Any, prior: float) -> Any:
    """The log evidence if the child only tells whether its parents are near one configuration.

    An OR or an AND singles out one row, and a vote adds those that differ from it in one parent.
    Any row may be that one, a common row more likely. A table of over 32 rows is no gate's.
    """
    height, parents = parent_levels.shape
    if height == 1:
        return row_evidence(counts, 1.0).sum()
    if height > 32:
        return -np.inf
    totals, reaches = counts.sum(axis=1), 1 + (parents > 2)
    near, shares = np.zeros((reaches * height, counts.shape[1])), np.zeros(reaches * height)
    for centre in range(height):
        for row in range(height):
            apart = 0
            for parent in range(parents):
                apart += parent_levels[row, parent] != parent_levels[centre, parent]
            for reach in range(apart, reaches):
                shares[reach * height + centre] += totals[row] * (apart == 0) * 0.3**reach
                for level in range(counts.shape[1]):
                    near[reach * height + centre, level] += counts[row, level]
    gates = row_evidence(near, prior) + row_evidence(counts.sum(axis=0) - near, prior)
    weights = 0.7 * shares / totals.sum() + 0.3 / len(shares)
    return gates.max() + np.log((weights * np.exp(np.maximum(gates - gates.max(), -50.0))).sum())


def noisy_or_fit(moved: Any, totals: Any, active: Any, firmness: float) -> Any:
    """The log evidence if each active cause has its own chance to move a sample.

    The first cause is a leak, whose chance is small. Each other's has the prior Beta(firmness, 1).
    EM finds the likeliest chances, and Laplace's method the mass around their log-odds.
    """
    height, causes = active.shape
    fires, fails, chances = np.full(causes, firmness), np.ones(causes), np.full(causes, 0.6)
    fires[0], fails[0], chances[0] = 0.6, 8.0, 0.05
    exposed = (active * totals.reshape(-1, 1)).sum(axis=0)
    calm, fired = np.empty(height), np.empty(causes)
    for rounds_left in range(8, -1, -1):
        fired[:] = 0.0
        for row in range(height):
            calm[row] = 1.0
            for cause in range(causes):
                calm[row] *= 1.0 - chances[cause] * active[row, cause]
            blame = moved[row] / (1.0 - calm[row])
            for cause in range(causes):
                fired[cause] += blame * chances[cause] * active[row, cause]
        for cause in range(causes if rounds_left else 0):
            weight = exposed[cause] + fires[cause] + fails[cause]
            chances[cause] = (fired[cause] + fires[cause]) / weight
    fit = ((totals - moved) * np.log(calm + 1e-300) + moved * np.log(1.0 - calm)).sum()
    seen = (active * (totals * calm / (1.0 - calm)).reshape(-1, 1)).sum(axis=0)
    precisions = chances * (chances * seen + (fires + fails) * (1.0 - chances))
    priors = fires * np.log(chances) + fails * np.log(1.0 - chances)
    priors += gammaln(fires + fails) - gammaln(fires) - gammaln(fails)
    return fit + (priors + 0.5 * np.log(2.0 * np.pi / precisions)).sum()


def noisy_or_evidence(counts: Any, parent_levels: Any, firmness: float) -> Any:
    """The log evidence if a leak and each unusual parent may move the child off its resting level.

    That is its commonest level in the rows with the fewest unusual parents.
    """
    active = np.ones((len(counts), parent_levels.shape[1] + 1))
    active[:, 1:] = unusual_parents(counts, parent_levels)
    causes, totals, margins = active.sum(axis=1), counts.sum(axis=1), counts.sum(axis=0)
    quiet = (counts * (causes == causes.min()).reshape(-1, 1)).sum(axis=0)
    levels, total = len(margins), -np.inf
    for rest in range(levels):
        if quiet[rest] == quiet.max():
            fit = noisy_or_fit(totals - counts[:, rest], totals, active, firmness)
            if levels > 2:
                # A sample that has moved takes any other level, by shares with a flat prior.
                fit += gammaln(margins + 1.0).sum() - gammaln(margins[rest] + 1.0)
                fit += gammaln(levels - 1.0) - gammaln(margins.sum() - margins[rest] + levels - 1.0)
            total = np.logaddexp(total, fit - np.log(levels))
    return total
