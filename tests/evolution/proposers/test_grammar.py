"""The grammar's formulas against independent ones, and its scores in the real engine."""

import itertools
import math
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from lsfe.confined import check_policy
from lsfe.discovery import bind, local_score, prepare
from lsfe.evolution.proposers.builtin.derivation import Grower, nodes_of
from lsfe.evolution.proposers.builtin.grammar import GRAMMARS
from lsfe.evolution.proposers.builtin.grammar import continuous_helpers as continuous
from lsfe.evolution.proposers.builtin.grammar import discrete_helpers as discrete
from lsfe.evolution.proposers.builtin.operators import invent
from lsfe.evolution.proposers.builtin.reading import read_terms
from lsfe.evolution.proposers.builtin.writing import write_score
from lsfe.scores import function_of, parse_score, resolve_score, shipped_names
from lsfe.worlds import draw_world, preset

COUNTS = np.array([[9.0, 0, 1], [2, 7, 7], [0, 0, 1]])
FAMILIES = [(0, []), (1, [0]), (2, [0, 3, 4])]
KINDS = pytest.mark.parametrize("kind", GRAMMARS)


def evidence(alphas):
    """The probability of each row's samples in one fixed order."""
    return np.array(
        [
            stats.dirichlet_multinomial.logpmf(row, alphas, row.sum())
            - math.log(math.factorial(row.sum()) / math.prod(map(math.factorial, row)))
            for row in COUNTS.astype(int)
        ]
    )


def test_evidences_are_dirichlet_multinomials_and_their_mixtures():
    prior = np.array([0.5, 1.0, 2.0])
    ladder = np.array([evidence(prior * scale) for scale in (0.25, 1, 4)])
    peaks = [evidence(prior + 3 * unit) for unit in np.eye(3)]
    approx = pytest.approx
    assert discrete.row_evidence(COUNTS, prior) == approx(evidence(prior))
    assert discrete.row_evidence(COUNTS, 0.3) == approx(evidence([0.3] * 3))
    assert discrete.row_mixture(COUNTS, prior, 4) == approx(logsumexp(ladder, axis=0, b=1 / 3))
    assert discrete.table_mixture(COUNTS, prior, 4) == approx(logsumexp(ladder.sum(1), b=1 / 3))
    assert discrete.peaked_evidence(COUNTS, prior, 3) == approx(logsumexp(peaks, axis=0, b=1 / 3))
    assert discrete.either(-1, -2, 3) == approx(math.log(0.75 / math.e + 0.25 / math.e**2))


def test_the_held_out_likelihood_leaves_each_sample_out():
    expected = 0
    for row, level in zip(*COUNTS.nonzero(), strict=True):
        others = COUNTS[row] - np.eye(3)[level] + 0.5
        expected += COUNTS[row, level] * math.log(others[level] / others.sum())
    assert discrete.held_out_likelihood(COUNTS, 0.5) == pytest.approx(expected)


def test_a_noisy_or_has_about_the_evidence_that_its_priors_integrate_to():
    levels = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
    counts = np.array([[112.0, 8], [4, 16], [23, 17], [2, 18]])
    grid = (np.arange(100) + 0.5) / 100
    leak, first, second = np.meshgrid(stats.beta.ppf(grid, 0.6, 8), *[grid ** (1 / 2.5)] * 2)
    calm = [(1 - leak) * (1 - first) ** a * (1 - second) ** b for a, b in levels]
    fits = sum(n * np.log(c) + m * np.log(1 - c) for (n, m), c in zip(counts, calm, strict=True))
    expected = logsumexp(fits) - math.log(2 * fits.size)
    for table, named in ((counts, levels), (counts[::-1, ::-1], 1 - levels[::-1])):
        assert discrete.noisy_or_evidence(table, named, 2.5) == pytest.approx(expected, abs=0.15)


def test_a_gate_sums_over_every_row_and_reach():
    levels = np.array(list(itertools.product([0.0, 1], repeat=3)))
    counts = np.random.default_rng(0).poisson(2, (8, 2)) + np.eye(2)[1 * levels.any(axis=1)]
    terms = []
    for (centre, own), reach in itertools.product(enumerate(levels), (0, 1)):
        near = (levels != own).sum(axis=1) <= reach
        sides = counts[near].sum(axis=0), counts[~near].sum(axis=0)
        weight = 0.7 * 0.3**reach * counts[centre].sum() / counts.sum() + 0.3 / 16
        terms.append(math.log(weight) + discrete.row_evidence(np.array(sides), 0.1).sum())
    for table, named in ((counts, levels), (counts[::-1, ::-1], 1 - levels[::-1])):
        assert discrete.gate_evidence(table, named, 0.1) == pytest.approx(logsumexp(terms))


@pytest.mark.parametrize(("samples", "levels"), [(30, 2), (20, 3), (6, 5)])
def test_the_regret_is_near_its_definition(samples, levels):
    tables = [t for t in itertools.product(range(samples + 1), repeat=levels) if sum(t) == samples]
    total = sum(stats.multinomial.pmf(t, samples, np.divide(t, samples)) for t in tables)
    assert discrete.regret(samples, levels) == pytest.approx(math.log(total), abs=0.15)


@pytest.mark.parametrize(
    "contrast",
    [
        continuous.squared_skewness,
        continuous.squared_kurtosis,
        continuous.robust_asymmetry,
        continuous.robust_peakedness,
        continuous.bounded_negentropy,
    ],
)
def test_a_contrast_is_half_a_chi_square_on_gaussian_noise_and_large_on_other(contrast):
    def scaled(noise):
        residuals = 3 * (noise - noise.mean())
        return 2 * len(noise) * contrast(residuals, residuals.var())

    random = np.random.default_rng(0)
    freedom = 2 if contrast is continuous.bounded_negentropy else 1
    chance = np.mean([scaled(random.normal(size=2000)) for _ in range(500)])
    assert chance == pytest.approx(freedom, rel=0.2)
    assert scaled(random.exponential(size=2000)) > 30


def values_of(code, statistics, *, compiled=False):
    score = parse_score(code, trusted=True)
    scorer = bind(replace(score, trusted=False), function_of(score), compiled=compiled)
    assert scorer.compiled == compiled
    return [local_score(statistics, scorer, *family) for family in FAMILIES]


def statistics_of(kind):
    return prepare(draw_world(preset("default", kind)[0], seed=0).dataset)


@KINDS
def test_shipped_scores_keep_their_values_as_terms(kind):
    statistics = statistics_of(kind)
    for name in shipped_names(kind):
        source = resolve_score(name, kind).source
        code = write_score(read_terms(source, GRAMMARS[kind]))
        check_policy(code)
        assert values_of(code, statistics) == pytest.approx(values_of(source, statistics)), name


def covering(kind, features):
    """One score that adds up small terms until it has each feature of each rule."""
    grower = Grower(GRAMMARS[kind], Random(0))
    drawn = [term for _ in range(300) for term in invent(grower)]
    terms, untried = [], {feature for rule in grower.rules for feature in features(rule)}
    for term in sorted(drawn, key=lambda term: len(nodes_of([term]))):
        if found := untried & {feature for node in term.walk() for feature in features(node.rule)}:
            terms.append(term)
            untried -= found
    assert not untried
    return write_score(terms)


@KINDS
def test_every_rule_passes_the_policy_and_is_finite(kind):
    code = covering(kind, lambda rule: [rule])
    check_policy(code)
    assert np.isfinite(values_of(code, statistics_of(kind))).all()


@KINDS
def test_every_helper_compiles_to_the_same_values(kind):
    code, statistics = covering(kind, lambda rule: rule.definitions), statistics_of(kind)
    assert values_of(code, statistics, compiled=True) == pytest.approx(values_of(code, statistics))
