# A score for discrete data, exported by lsfe.
# Use it with `lsfe learn DATA.csv --score THIS_FILE`, which runs it in the sandbox.
#
# Run: seed 1, exported by lsfe 0.1.0
# Candidate: 15, rank 1, made by tuning in generation 2; its origin is CMA-ES
# Lineage: 1 from file favoured_level.py, 2 from built-in, 1 from CMA-ES
# Training fitness: 0.09659 on 30 worlds
# Validation fitness: 0.0724 (lower is better)
# Test with iterated: mean SHD 3.6 against BIC's 60.4 on 8 fresh worlds; ratio 0.06 (0.02 to 0.11)
# Decomposable: yes (32 families keep their scores when other columns change or move)
# Equivalent: no (on 60 rows, where X0 has 2 levels and X1 has 3, s(X0) + s(X1 | X0) = -107.3473081
#     but s(X1) + s(X0 | X1) = -107.7988349)
# Consistent: yes (a first parent needs G² above 8.58 on 10,000 rows and 11.24 on 160,000: growing,
#     but more slowly than the rows)

from scipy.special import gammaln


def either(first, second, odds):
    """The log of a mixture of two probabilities, given their logs and the odds on the first."""
    return np.logaddexp(first + np.log(odds), second) - np.log(1.0 + odds)


def row_evidence(counts, prior):
    """Each row's log marginal likelihood under a Dirichlet prior."""
    alphas = prior * np.ones(counts.shape[1])
    mass = alphas.sum()
    cells = (gammaln(counts + alphas) - gammaln(alphas)).sum(axis=1)
    return cells + gammaln(mass) - gammaln(counts.sum(axis=1) + mass)


def table_mixture(counts, prior, ratio):
    """The table's log marginal likelihood, averaged over three strengths of the prior."""
    total = row_evidence(counts, prior).sum()
    for scale in (1.0 / ratio, ratio):
        total = np.logaddexp(total, row_evidence(counts, prior * scale).sum())
    return total - np.log(3.0)


def inherited_fit(counts, prior, peak):
    """Evidence when each row favours one unknown level."""
    occurring, levels = counts.shape
    plain = gammaln(counts + prior)
    gains = gammaln(counts + (prior + peak)) - plain
    best = np.empty(occurring)
    for row in range(occurring):
        best[row] = gains[row, 0]
        for level in range(1, levels):
            best[row] = max(best[row], gains[row, level])
        for level in range(levels):
            gains[row, level] = max(gains[row, level] - best[row], -50.0)
    favoured = best.sum() + np.log(np.exp(gains).sum(axis=1)).sum()
    mass = prior * levels + peak
    empty = gammaln(prior + peak) + (levels - 1) * gammaln(prior) - gammaln(mass) + np.log(levels)
    totals = gammaln(counts.sum(axis=1) + mass).sum()
    return plain.sum() + favoured - totals - occurring * empty


def score(
    counts,
    parent_count,
    table_odds=2.25,
    table_odds_2=0.848,
    prior=2.51,
    peak=8.03,
    ratio=6.06,
    row_prior=12.3,
    prior_2=1.18,
    peak_2=7.47,
    edge_cost=2.15,
):
    """A mixture for the whole table of (a mixture for the whole table of (evidence when each row
    favours one unknown level) and (Dirichlet evidence averaged for the whole table over sharper and
    flatter forms of a fixed prior count in each row)) and (evidence when each row favours one
    unknown level), less a cost for each edge."""
    return (
        either(
            either(
                inherited_fit(counts, prior, peak),
                table_mixture(counts, row_prior / counts.shape[1], ratio),
                table_odds_2,
            ),
            inherited_fit(counts, prior_2, peak_2),
            table_odds,
        )
        - edge_cost * parent_count
    )
