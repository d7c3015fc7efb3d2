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
    favoured = gains[:, 0].copy()
    for level in range(1, counts.shape[1]):
        favoured = np.logaddexp(favoured, gains[:, level])
    cells = plain.sum(axis=1) + favoured - np.log(counts.shape[1])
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


def pooled_by_votes(counts: Any, parent_levels: Any) -> Any:
    """The table of a gate, whose output depends only on how many of its inputs are unusual."""
    votes = unusual_parents(counts, parent_levels).sum(axis=1)
    pooled = np.zeros((parent_levels.shape[1] + 1, counts.shape[1]))
    for row in range(len(counts)):
        for level in range(counts.shape[1]):
            pooled[int(votes[row]), level] += counts[row, level]
    return pooled


def noisy_or_evidence(counts: Any, parent_levels: Any, link_cost: float) -> Any:
    """The log evidence, roughly, if a leak and each unusual parent may move the child off a level.

    EM fits the chance of each cause, and any level may be the one at rest.
    """
    unusual, totals = unusual_parents(counts, parent_levels), counts.sum(axis=1)
    height, causes = len(counts), unusual.shape[1] + 1
    margins, exposed = counts.sum(axis=0), np.zeros(causes)
    active = np.ones((height, causes))
    for row in range(height):
        for cause in range(causes):
            if cause:
                active[row, cause] = unusual[row, cause - 1]
            exposed[cause] += totals[row] * active[row, cause]
    best = -np.inf
    for rest in range(counts.shape[1]):
        if margins[rest] * counts.shape[1] < 0.5 * margins.sum():
            continue
        chances, fit = np.full(causes, 0.5), 0.0
        for rounds_left in range(7, -1, -1):
            fired = np.zeros(causes)
            for row in range(height):
                calm, moved = 1.0, totals[row] - counts[row, rest]
                for cause in range(causes):
                    calm *= 1.0 - chances[cause] * active[row, cause]
                if rounds_left == 0:
                    fit += counts[row, rest] * np.log(calm + 1e-300) + moved * np.log(1.0 - calm)
                elif moved > 0:
                    blame = moved / (1.0 - calm)
                    for cause in range(causes):
                        fired[cause] += blame * chances[cause] * active[row, cause]
            for cause in range(causes):
                chances[cause] = (fired[cause] + 0.1) / (exposed[cause] + 0.2)
        others = margins.sum() - margins[rest]
        for level in range(counts.shape[1]):
            if level != rest and margins[level] > 0:
                fit += margins[level] * np.log(margins[level] / others)
        best = max(best, fit - 0.5 * (counts.shape[1] - 2) * np.log1p(others))
    return best - link_cost * np.log1p(exposed).sum()
