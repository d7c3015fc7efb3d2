# The default score for discrete data.
#
# Origin: written and revised by a language model, outside any run. Its constants were chosen on
# generated tables, five networks of the bnlearn repository, and half the papers of bnRep;
# `scatter_cost` and `collider_cost` on samples of all its papers.
# configs/shipped/evolved-discrete.toml bred the slower `evolved-discrete` from it.
import numpy as np
from scipy.special import gammaln


def occupied(counts):
    """Each nonzero cell's count, row and level, then each row's total and largest count."""
    height, size = len(counts), 0
    values, places = np.empty((3, counts.size)), np.empty((2, counts.size), np.int64)
    for row in range(height):
        total, top = 0.0, 0.0
        for level in range(counts.shape[1]):
            count = counts[row, level]
            values[0, size], places[0, size], places[1, size] = count, row, level
            size += int(count > 0)
            total, top = total + count, max(top, count)
        values[1, row], values[2, row] = total, top
    cells, totals, tops = values[0, :size], values[1, :height], values[2, :height]
    return cells, places[0, :size], places[1, :size], totals, tops


def centred_evidence(table, levels, strength):
    """The log evidence if the rows scatter around a common row, by a Dirichlet of this strength.

    The common row is estimated from votes. A row casts one if the prior is weak, and one for each
    sample if it is strong. Estimating it is paid for as a flat Dirichlet would code the votes.
    Also returns each level's prior count, and the number of votes.
    """
    cells, cell_rows, cell_levels, totals, _ = table
    first_total = len(cells)
    first_prior = first_total + len(totals)
    first_vote = first_prior + levels
    # All arguments of log-gamma go in one array, since one long call is far quicker than many.
    terms = np.zeros(first_vote + levels + 3)
    for row in range(len(totals)):
        terms[first_total + row] = totals[row] + strength
    voters, result = 0.0, 0.0
    for cell in range(len(cells)):
        votes = cells[cell] * (strength + 1.0) / terms[first_total + cell_rows[cell]]
        terms[first_vote + cell_levels[cell]] += votes
        voters += votes
    for level in range(levels):
        share = (terms[first_vote + level] + 0.5) / (voters + 0.5 * levels)
        result -= terms[first_vote + level] * np.log(share)
        terms[first_prior + level] = strength * share
        terms[first_vote + level] += 1.0
    for cell in range(len(cells)):
        terms[cell] = cells[cell] + terms[first_prior + cell_levels[cell]]
    terms[-3], terms[-2], terms[-1] = strength, levels, voters + levels
    logs = gammaln(terms)
    for cell in range(len(cells)):
        result += logs[cell] - logs[first_prior + cell_levels[cell]]
    result += len(totals) * logs[-3] - logs[first_total:first_prior].sum()
    result += logs[first_vote:-3].sum() + logs[-2] - logs[-1]
    return result, terms[first_prior:first_vote], voters


def peaked_evidence(table, levels, peak, rest):
    """The log evidence if each row has its own usual level, taken to be its commonest.

    That level has the prior count `peak`, and the others share `rest`.
    """
    cells, _, _, totals, tops = table
    size, height, prior = len(cells), len(totals), rest / (levels - 1)
    terms = np.empty(size + 3 * height + 3)
    for cell in range(size):
        terms[cell] = cells[cell] + prior
    for row in range(height):
        terms[size + row] = tops[row] + peak
        terms[size + height + row] = tops[row] + prior
        terms[size + 2 * height + row] = totals[row] + peak + rest
    terms[-3], terms[-2], terms[-1] = prior, peak, peak + rest
    logs = gammaln(terms)
    result = logs[: size + height].sum() - logs[size + height : -3].sum()
    return result - (size - height) * logs[-3] + height * (logs[-1] - logs[-2] - np.log(levels))


def even_evidence(table, levels, strength):
    """The log evidence if the rows scatter around even shares."""
    cells, _, _, totals, _ = table
    prior = strength / levels
    result = gammaln(cells + prior).sum() - len(cells) * gammaln(prior)
    return result + len(totals) * gammaln(strength) - gammaln(totals + strength).sum()


def held_out_likelihood(table, priors, voters):
    """The log-probability of each sample, predicted from all the others.

    The sample's own vote is taken out of the common row. Otherwise a table of nearly empty rows
    would predict each sample from itself, and so gain from parents that mean nothing.
    """
    cells, cell_rows, cell_levels, totals, _ = table
    chances, strength = np.empty(len(cells)), priors.sum()
    votes = voters + 0.5 * len(priors)
    for cell in range(len(cells)):
        total = totals[cell_rows[cell]]
        own = (strength + 1.0) / (total + strength)
        prior = (priors[cell_levels[cell]] * votes - own * strength) / (votes - own)
        chances[cell] = (cells[cell] - 1.0 + prior) / (total - 1.0 + strength)
    return (cells * np.log(chances)).sum()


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


def score(
    counts,
    parent_count,
    nodes,
    rows,
    strength=5.0,
    sharp_peak=40.0,
    mild_peak=7.0,
    held_out_odds=0.3,
    edge_cost=1.35,
    scatter_cost=0.08,
    few_cells=50.0,
    collider_cost=0.7,
):
    """Evidence and held-out fit under priors that adapt to the table, less a cost for each edge."""
    fit = adaptive_fit(counts, rows, strength, sharp_peak, mild_peak, held_out_odds)
    fit -= scatter_cost * scatter_allowance(counts, few_cells)
    # A collider directs all the edges below it, so it must do more than win a near tie.
    fit -= collider_cost * (parent_count > 1)
    return fit - parent_count * (edge_cost * np.log(nodes + 5.0) + 7.0 / np.sqrt(rows))
