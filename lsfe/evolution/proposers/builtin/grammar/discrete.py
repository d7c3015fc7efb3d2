"""Likelihoods, priors and penalties for discrete data."""

from lsfe.evolution.proposers.builtin.grammar import shared
from lsfe.evolution.proposers.builtin.grammar.rule import rules_over

rule = rules_over("discrete_helpers.py")

_FITS = (
    rule("LIKELIHOOD", "log_likelihood(counts)", "log-likelihood"),
    rule("LIKELIHOOD", "smoothed_likelihood(counts, PRIOR)", "log-likelihood smoothed by {0}"),
    rule("LIKELIHOOD", "padded_likelihood(counts, PRIOR)", "log-likelihood padded with {0}"),
    rule("EVIDENCE", "held_out_likelihood(counts, PRIOR)", "leave-one-out likelihood with {0}"),
    rule("EVIDENCE", "row_evidence(counts, PRIOR).sum()", "Dirichlet evidence with {0}"),
    rule("EVIDENCE", "np.sum(ROWS)", "evidence in which each row has {0}"),
    rule(
        "EVIDENCE",
        "table_mixture(counts, PRIOR, ratio)",
        "Dirichlet evidence averaged for the whole table over sharper and flatter forms of {0}",
        ratio=(2, 12),
    ),
    rule(
        "EVIDENCE",
        "either(EVIDENCE, EVIDENCE, table_odds)",
        "a mixture for the whole table of ({0}) and ({1})",
        table_odds=(0.2, 5),
    ),
    rule(
        "EVIDENCE",
        "np.logaddexp(EVIDENCE, MECHANISM + head_start + edge_refund * parent_count)",
        "a mixture for the whole table of ({0}) and ({1}, whose edges cost less)",
        head_start=(1.5, 7),
        edge_refund=(1.6, 2.4),
    ),
    rule(
        "MECHANISM",
        "peaked_evidence(counts, level_prior, peak).sum()",
        "the evidence of rows that each favour one level",
        level_prior=(1.3, 2),
        peak=(6, 9),
    ),
    rule(
        "MECHANISM",
        "gate_evidence(counts, parent_levels, gate_prior)",
        "the evidence of an OR, an AND or a vote",
        gate_prior=(0.05, 0.3),
    ),
    rule(
        "MECHANISM",
        "noisy_or_evidence(counts, parent_levels, firmness)",
        "the evidence of a noisy OR of the unusual parents",
        firmness=(1.5, 3),
    ),
    rule(
        "ROWS",
        "row_mixture(counts, PRIOR, ratio)",
        "its own mixture of sharper and flatter forms of {0}",
        ratio=(2, 12),
    ),
    rule(
        "ROWS",
        "peaked_evidence(counts, PRIOR, peak)",
        "one favoured level on top of {0}",
        peak=(1, 12),
    ),
    rule(
        "ROWS",
        "either(row_evidence(counts, sharp_prior), ROWS, row_odds)",
        "either an almost certain outcome or {0}",
        sharp_prior=(0.01, 0.2),
        row_odds=(0.1, 2),
    ),
)

_PRIORS = (
    rule("PRIOR", "STRENGTH", "{0}"),
    rule("PRIOR", "STRENGTH * level_shares(counts)", "{0}, tilted to the child's common levels"),
    rule("STRENGTH", "cell_prior", "a fixed prior count in each cell", cell_prior=(0.2, 3)),
    rule(
        "STRENGTH",
        "row_prior / counts.shape[1]",
        "a fixed prior count in each row",
        row_prior=(0.5, 8),
    ),
    rule(
        "STRENGTH",
        "table_prior / (configurations * counts.shape[1])",
        "a prior count spread over the whole table",
        table_prior=(1, 50),
    ),
    rule(
        "STRENGTH",
        "seen_prior / counts.size",
        "a prior count spread over the rows that occur",
        seen_prior=(1, 50),
    ),
    rule(
        "STRENGTH",
        "fading_prior / configurations ** fade",
        "a prior count that fades as the table grows",
        fading_prior=(0.5, 4),
        fade=(0.05, 0.5),
    ),
    rule(
        "STRENGTH",
        "scaled_prior * (rows / counts.size) ** 0.25",
        "a prior count that grows with the samples in each cell",
        scaled_prior=(0.1, 1),
    ),
)

_COSTS = (
    rule("CAPACITY", "size_cost * SIZE", "a cost for each {0}", size_cost=(1, 3)),
    rule(
        "CAPACITY",
        "size_cost * SIZE * GROWTH",
        "a cost for each {0} that grows with {1}",
        size_cost=(0.2, 0.7),
    ),
    rule(
        "CAPACITY",
        "regret_cost * regret(counts.sum(axis=1), counts.shape[1]).sum()",
        "the minimax regret of each row",
        regret_cost=(0.6, 1.4),
    ),
    rule(
        "CAPACITY",
        "regret_cost * (regret(rows, configurations * counts.shape[1])"
        " - regret(rows, configurations))",
        "the minimax regret that the child adds to its parents'",
        regret_cost=(0.6, 1.4),
    ),
    rule(
        "CAPACITY",
        "row_cost * (counts.shape[1] - 1) * np.log1p(counts.sum(axis=1)).sum()",
        "a cost for each parameter that grows with the log of its own row's samples",
        row_cost=(0.4, 0.9),
    ),
    rule("SIZE", "configurations * (counts.shape[1] - 1)", "free parameter"),
    rule("SIZE", "counts.shape[0] * (counts.shape[1] - 1)", "parameter of a row that occurs"),
    rule("SIZE", "np.count_nonzero(counts)", "cell that occurs"),
    rule(
        "STRUCTURE",
        "edge_cost * parent_count * GROWTH",
        "a cost for each edge that grows with {0}",
        edge_cost=(0.1, 1.5),
    ),
    rule(
        "STRUCTURE",
        "width_cost * np.log(configurations)",
        "a cost on the log of the number of parent configurations",
        width_cost=(0.3, 5),
    ),
    rule(
        "STRUCTURE",
        "thin_cost * (1.0 / counts.sum(axis=1)).sum()",
        "a cost for rows with few samples",
        thin_cost=(0.05, 1),
    ),
    rule(
        "STRUCTURE",
        "sparse_cost * (configurations * counts.shape[1]) ** 2 / rows",
        "a cost for a table that is large for its sample",
        sparse_cost=(0.001, 0.1),
    ),
)

RULES = (*_FITS, *_PRIORS, *_COSTS, *shared.RULES)
