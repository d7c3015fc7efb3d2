# A score for discrete data, exported by lsfe.
# Use it with `lsfe learn DATA.csv --score THIS_FILE`, which runs it in the sandbox.
#
# Against the champion: Candidate 49 clearly beats the champion (evolved): 0.220 against 0.234 on
#     600 fresh worlds under iterated, ratio 0.94 (0.91 to 0.97).
# Guarded: yes (invented edges a table: unrelated-plain 0.0, unrelated-uneven 0.2, blocks 0.0,
#     isolated 0.2, repeated-rows 0.3, few-rows 0.4, many-rows 0.0)
# Run: seed 2, exported by lsfe 0.1.0
# Candidate: 49, rank 1, made by structural-mutation in generation 2; its origin is frontier
# Lineage: 1 from evolved, 3 from frontier
# Training fitness: 0.2686 on 640 worlds
# Validation fitness: 0.2652 (lower is better)
# Test with iterated: mean SHD 5.0 against BIC's 9.2 on 150 fresh worlds; ratio 0.55 (0.48 to 0.62)

def adaptive_fit(counts, rows, strength, sharp_peak, mild_peak, held_out_odds):
    """The log of the evidence summed over all these priors, blended with the held-out likelihood.

    Real tables have simpler rows than independent draws, so evidence alone charges a large table
    too much. Strengths go up or down by factors of 4 for as long as the evidence rises.
    """
    levels = counts.shape[1]
    if levels < 2:
        return 0.0
    table = occupied(counts)
    first, priors, voters = centred_evidence(table, levels, strength)
    total, best = first, first
    for factor in (0.25, 4.0):
        trial = strength
        for _ in range(3):
            trial *= factor
            evidence, trial_priors, trial_voters = centred_evidence(table, levels, trial)
            total = np.logaddexp(total, evidence)
            if evidence > best + 1e-6:
                best, priors, voters = evidence, trial_priors, trial_voters
            else:
                break
        if best > first + 2.0:
            break
    total = np.logaddexp(total, 1.5 + even_evidence(table, levels, priors.sum()))
    if len(counts) == 1:
        # What the priors above become when a table has a row for each sample: no scatter at all.
        # A child without parents must have these too, or it would take parents to get them.
        total = np.logaddexp(total, 4.0 - rows * np.log(levels))
        total = np.logaddexp(total, 2.0 + even_evidence(table, levels, 1.0 * levels))
    usual = table[4].sum() / rows
    if usual > 0.8:
        total = np.logaddexp(total, 1.5 + peaked_evidence(table, levels, sharp_peak, 1.5))
    if 0.55 < usual < 0.95:
        total = np.logaddexp(total, peaked_evidence(table, levels, mild_peak, 1.8))
    held_out = held_out_likelihood(table, priors, voters)
    return (total + held_out_odds * held_out) / (1.0 + held_out_odds)


def scatter_allowance(counts, few_cells):
    """About the table's degrees of freedom, but less where they are few.

    In a narrow table copied rows cannot be told from chance repeats. They scatter every cell a
    little, and over hundreds of cells that would pass for a dependence.
    """
    freedom = max((counts > 0).sum() - len(counts) - counts.shape[1] + 1.0, 0.0)
    return freedom * freedom / (freedom + few_cells)


def main_effects(votes, parent_levels, level_counts, shrink):
    """Each row's shares if every parent multiplies the child's odds, and that fit's Occam cost."""
    levels, parents = votes.shape[1], len(level_counts)
    base = votes.sum(axis=0) + 0.5
    shares = np.empty(votes.shape)
    odds = np.ones((parents, int(level_counts.max()), levels))
    for sweep in range(5):
        # The pulls upward and downward on each effect, starting with those of its prior.
        under = shrink / (1.0 + odds)
        over = shrink - under
        for row in range(len(votes)):
            norm, total = 0.0, 0.0
            for level in range(levels):
                share = base[level]
                for parent in range(parents):
                    share *= odds[parent, int(parent_levels[row, parent]), level]
                shares[row, level] = share
                norm += share
                total += votes[row, level]
            for level in range(levels):
                share, vote = shares[row, level] / norm, votes[row, level]
                shares[row, level] = share
                for parent in range(parents):
                    slot = parent, int(parent_levels[row, parent]), level
                    under[slot] += vote * (1.0 - share)
                    over[slot] += (total - vote) * share
        if sweep < 4:
            odds *= (under / over) ** (0.75 / parents if sweep else 0.5)
    free = 1.0 - 1.0 / levels
    volume = np.log(base + 0.5).sum()
    gains = np.log1p((under + over - shrink) / (shrink * free))
    for parent in range(parents):
        volume += gains[parent].sum() * (1.0 - 1.0 / level_counts[parent])
    return shares, 0.5 * free * volume + shrink * np.log((2.0 + odds + 1.0 / odds) / 4.0).sum()


def occupied(counts):
    """Each nonzero cell's count, row and level, then each row's total and largest count."""
    cell_rows, cell_levels = np.nonzero(counts)
    totals, tops = np.zeros(len(counts)), np.zeros(len(counts))
    cells = np.empty(len(cell_rows))
    for cell, row in enumerate(cell_rows):
        cells[cell] = count = counts[row, cell_levels[cell]]
        totals[row] += count
        tops[row] = max(tops[row], count)
    return cells, cell_rows, cell_levels, totals, tops


def row_normaliser(totals, strength):
    """The part of a Dirichlet's log evidence that depends only on the rows' totals."""
    return len(totals) * gammaln(strength) - gammaln(totals + strength).sum()


def centred_evidence(table, levels, strength):
    """The log evidence around a common row estimated from votes, its prior counts, the votes."""
    cells, cell_rows, cell_levels, totals, _ = table
    votes = np.zeros(levels)
    for cell, level in enumerate(cell_levels):
        votes[level] += cells[cell] * (strength + 1.0) / (totals[cell_rows[cell]] + strength)
    voters = votes.sum()
    priors = strength * (votes + 0.5) / (voters + 0.5 * levels)
    result = row_normaliser(totals, strength) + gammaln(1.0 * levels) - gammaln(voters + levels)
    for level, vote in enumerate(votes):
        result += gammaln(vote + 1.0) - vote * np.log(priors[level] / strength)
    logs = gammaln(priors)
    for cell, level in enumerate(cell_levels):
        result += gammaln(cells[cell] + priors[level]) - logs[level]
    return result, priors, voters


def held_out_likelihood(table, priors, voters):
    """The log-probability of each sample, predicted without it or its vote."""
    cells, cell_rows, cell_levels, totals, _ = table
    strength, votes = priors.sum(), voters + 0.5 * len(priors)
    masses = totals[cell_rows] + strength
    own = (strength + 1.0) / masses
    others = (priors[cell_levels] * votes - own * strength) / (votes - own)
    return (cells * np.log((cells - 1.0 + others) / (masses - 1.0))).sum()


def racing_causes(votes, parent_levels, level_counts, quiet):
    """Each row's shares if the parents race to move the child off `quiet`, and the Occam cost."""
    levels, parents = votes.shape[1], len(level_counts)
    rates = np.full((parents, int(level_counts.max()), levels), 0.3 / levels)
    for _ in range(6):
        shares = np.zeros(votes.shape)
        pulls, exposure = 0.1 / rates, np.ones(rates.shape)
        for row, cells in enumerate(votes):
            for parent in range(parents):
                for level in range(levels):
                    shares[row, level] += rates[parent, int(parent_levels[row, parent]), level]
            hazard = shares[row].sum() - shares[row, quiet]
            fired = 1.0 - np.exp(-hazard)
            wait = cells.sum() + (cells.sum() - cells[quiet]) * (1.0 / hazard - 1.0 / fired)
            for level in range(levels):
                pull = cells[level] / shares[row, level]
                for parent in range(parents):
                    slot = parent, int(parent_levels[row, parent]), level
                    pulls[slot] += pull
                    exposure[slot] += wait
                shares[row, level] *= fired / hazard
            shares[row, quiet] = np.exp(-hazard)
        rates *= (pulls / exposure) ** 1.5
    costs = 0.24 * np.log(exposure + rates * exposure**2) + 0.45 * (exposure > 1.0)
    cost = (costs.sum() - costs[:, :, quiet].sum()) * (1.0 - parents / level_counts.sum())
    return shares, cost + 0.5 * (levels - 1) * np.log1p(votes.sum() / levels)


import numpy as np
from scipy.special import gammaln


def even_evidence(table, levels, strength):
    """The log evidence if the rows scatter around even shares."""
    return row_normaliser(table[3], strength) - row_normaliser(table[0], strength / levels)


def peaked_evidence(table, levels, peak, rest):
    """The log evidence if each row's commonest level has prior `peak` and the rest share `rest`."""
    cells, _, _, totals, tops = table
    prior = rest / (levels - 1)
    result = row_normaliser(totals, peak + rest) - row_normaliser(cells, prior)
    result += row_normaliser(tops, prior) - row_normaliser(tops, peak)
    return result - len(tops) * np.log(levels)


def cast_votes(counts, totals, strength):
    """The counts, shrunk to what they tell of the centre that their rows scatter around."""
    return counts * ((strength + 1.0) / (totals + strength)).reshape(-1, 1)


def scattered_fit(counts, totals, shares, cost, strength):
    """Evidence and held-out fit if rows scatter around these shares, less what they cost."""
    fit = row_normaliser(totals, strength)
    for row, total in enumerate(totals):
        for level, count in enumerate(counts[row]):
            if count > 0:
                prior = strength * shares[row, level]
                fit += gammaln(count + prior) - gammaln(prior)
                fit += 0.3 * count * np.log((count - 1.0 + prior) / (total - 1.0 + strength))
    return fit / 1.3 - 0.9 * cost


def score(counts, parent_count, parent_levels, level_counts, nodes, rows):
    """Rows too sharp or rough for a logit may still scatter loosely around its refitted trend."""
    scatter = 0.04 * scatter_allowance(counts, 50.0)
    fit = adaptive_fit(counts, rows, 5.0, 40.0, 7.0, 0.3) - scatter
    if parent_count > 1 and level_counts.sum() <= len(counts) < counts.size < 4 * rows:
        totals = counts.sum(axis=1)
        votes = cast_votes(counts, totals, 40.0)
        shares, cost = main_effects(votes, parent_levels, level_counts, 1.6)
        snug = scattered_fit(counts, totals, shares, cost, 40.0)
        fit = np.logaddexp(fit, snug + 1.3)
        if scattered_fit(counts, totals, shares, cost, 12.0) > snug + 0.5:
            shares, cost = main_effects(
                cast_votes(counts, totals, 5.0), parent_levels, level_counts, 1.1
            )
            loose = scattered_fit(counts, totals, shares, cost, 5.0)
            fit = np.logaddexp(fit, loose + 1.3 - scatter)
        for quiet, seen in enumerate(counts.sum(axis=0)):
            if seen > 0.42 * rows and parent_count < 5:
                shares, cost = racing_causes(votes, parent_levels, level_counts, quiet)
                fit = np.logaddexp(fit, scattered_fit(counts, totals, shares, cost, 40.0) + 1.0)
    fit -= scatter + 0.8 * (parent_count > 1)
    return fit - parent_count * (1.35 * np.log(nodes + 5.0) + 7.0 / np.sqrt(rows))
