import math
from random import Random

import numpy as np
import pandas as pd
import pytest

from lsfe.evolution.proposers.builtin import BuiltinProposer
from lsfe.evolution.proposers.builtin.derivation import Grower, nodes_of
from lsfe.evolution.proposers.builtin.grammar import GRAMMARS
from lsfe.evolution.proposers.builtin.operators import invent
from lsfe.evolution.proposers.builtin.reading import read_terms
from lsfe.evolution.proposers.builtin.writing import write_score
from lsfe.evolution.proposers.identity import fingerprint
from lsfe.evolution.proposers.interface import Example, Request
from lsfe.scores import parse_score, resolve_score
from lsfe_prompts import extract_score

BIC = '''
def score(counts, configurations, rows, penalty=0.5):
    """Log-likelihood, less a cost for each free parameter."""
    totals = counts.sum(axis=1).reshape(-1, 1)
    fit = (counts * np.log(np.maximum(counts, 1.0) / totals)).sum()
    return fit - penalty * np.log(rows) * configurations * (counts.shape[1] - 1)
'''
FOREIGN = {
    "discrete": [
        BIC,
        # No constants, no idea, a loop, and a sum whose halves belong together.
        """
from math import lgamma as log_likelihood
def score(counts):
    total = 0.0
    for row in counts:
        for cell in row:
            total += log_likelihood(cell + 1)
    norm = sum(log_likelihood(row.sum() + len(row)) for row in counts)
    return total - norm
""",
        # The paper's form, with an early return.
        '''
import pandas as pd
def subscoreLLM(child, parents, Data):
    """A "quoted" idea with {braces} and a \\\\ in it."""
    alpha = 0.75
    if len(parents) == 0:
        return -1.0
    table = pd.crosstab([Data[:, p] for p in parents], Data[:, child]).to_numpy()
    return np.log(table + alpha).sum()
''',
        # It writes into its argument, and its names are the grammar's.
        """
import scipy.special
SHIFT = 1.0
SHIFT = SHIFT * 2
def row_evidence(table, prior):
    return scipy.special.gammaln(table + prior + SHIFT).sum()
def score(counts, parent_count, edge_cost=2, regret=0, either=-1.5):
    counts += 1
    penalty: float = edge_cost * parent_count + regret
    result = row_evidence(counts, 1.0) + either - penalty
    return float(result)
""",
        "def score(rows): return 1.0",
    ],
    "continuous": [
        '''
def score(variance, rows, parent_count, penalty=0.5):
    """Gaussian log-likelihood, less a cost for each parent."""
    return -0.5 * rows * np.log(variance) - penalty * parent_count * np.log(rows)
''',
        """
def score(residuals, coefficients, rows):
    def spread(values):
        return np.abs(values).mean()
    residuals[0] = 0.0
    weight = 3.0
    return -rows * math.log(spread(residuals)) - weight * len(coefficients)
""",
    ],
    "mixed": [
        resolve_score("evolved", "mixed").source,
        """
def table_values(data, levels):
    return {"penalty": 1.0 + len(levels)}
def score(block_fit, freedoms, penalty=0.5):
    return block_fit - penalty * freedoms.sum()
""",
    ],
}
OPERATORS = {
    "initialisation": 1,
    "crossover": 2,
    "structural-mutation": 1,
    "parameter-mutation": 1,
    "injection": 4,
    "repair": 1,
}
KINDS = pytest.mark.parametrize("kind", GRAMMARS)


def value_of(code, parent_count=2):
    random = np.random.default_rng(0)
    residuals = random.exponential(0.5, 40) - 0.5
    counts = np.array([[9.0, 0, 1], [2, 7, 7], [0, 0, 1], [3, 10, 0]])
    statistics = {
        "rows": 40,
        "nodes": 6,
        "parent_count": parent_count,
        "counts": counts if parent_count else counts.sum(axis=0, keepdims=True),
        "configurations": 6.0 if parent_count else 1.0,
        "variance": float((residuals**2).mean()),
        "coefficients": np.array([0.5, -0.1])[:parent_count],
        "residuals": residuals,
        "parent_levels": np.array([[0.0, 0], [0, 1], [1, 0], [1, 2]])[:, :parent_count][
            : None if parent_count else 1
        ],
        "block_fit": 4.0 * parent_count,
        "category_fit": 1.0 * parent_count,
        "slack": 0.001,
        "level_counts": np.array([2.0, 3.0])[:parent_count],
        "block_residuals": residuals / residuals.std(),
        **dict.fromkeys(("freedoms", "inflations", "curve_counts"), np.ones(parent_count)),
        "child": 0,
        "parents": [1, 2][:parent_count],
        "data": random.integers(3, size=(40, 6)),
    }
    score, namespace = parse_score(code), {"np": np, "math": math, "pd": pd}
    exec(code, namespace)
    arguments = [statistics[name] for name in score.statistics]
    return namespace[score.entry_point](*arguments, *score.constants.values())


def child_of(operator, kind, parents, seed):
    request = Request(operator, kind, tuple(Example("", code) for code in parents), seed)
    reply = BuiltinProposer().propose(request)
    return extract_score(reply.text, reply.finish_reason)


@pytest.mark.parametrize(
    ("kind", "code"), [(kind, code) for kind, codes in FOREIGN.items() for code in codes]
)
def test_any_score_keeps_its_values_when_read_and_written(kind, code):
    once = write_score(read_terms(code, GRAMMARS[kind]))
    twice = write_score(read_terms(once, GRAMMARS[kind]))
    for parent_count in (0, 2):
        assert value_of(once, parent_count) == pytest.approx(value_of(code, parent_count))
    assert twice == once
    assert parse_score(once).hooks == parse_score(code).hooks


@KINDS
def test_the_grammar_reads_back_what_it_writes_and_uses_every_rule(kind):
    grower, used = Grower(GRAMMARS[kind], Random(0)), set()
    for _ in range(150):
        terms = invent(grower)
        code = write_score(terms)
        read = read_terms(code, GRAMMARS[kind])
        assert not any(node.rule.inherited for node in nodes_of(read)), code
        assert write_score(read) == code
        used |= {node.rule for node in nodes_of(terms)}
    assert used == set(GRAMMARS[kind])


@KINDS
def test_descendants_of_any_parents_are_valid_new_and_bounded(kind):
    random, pool = Random(1), list(FOREIGN[kind])
    seen, duplicates = {fingerprint(code) for code in pool}, 0
    for seed in range(200):
        operator = random.choice(list(OPERATORS))
        parents = random.choices([*FOREIGN[kind], *pool[-8:]], k=OPERATORS[operator])
        child = child_of(operator, kind, parents, seed)
        parse_score(child).require_kind(kind)
        assert math.isfinite(value_of(child, 0) + value_of(child, 2)), child
        assert fingerprint(child) not in map(fingerprint, parents)
        assert child.count("\n") < 170
        duplicates += fingerprint(child) in seen
        seen.add(fingerprint(child))
        pool.append(child)
    assert duplicates <= 4


@pytest.mark.parametrize("operator", OPERATORS)
def test_the_reply_depends_on_the_seed_alone(operator):
    parents = FOREIGN["discrete"][: OPERATORS[operator]]
    children = [child_of(operator, "discrete", parents, seed) for seed in (1, 2, 1)]
    assert children[0] == children[2] != children[1]


def test_parameter_mutation_changes_only_constants():
    child = parse_score(child_of("parameter-mutation", "discrete", [BIC], 0))
    assert child.constants["penalty"] != 0.5
    assert child.with_constants({"penalty": 0.5}).source.strip() == BIC.strip()


def test_parameter_mutation_leaves_the_constants_that_the_table_replaces():
    parent = resolve_score("evolved", "mixed")
    changed = set()
    for seed in range(40):
        child = parse_score(child_of("parameter-mutation", "mixed", [parent.source], seed))
        changed |= {name for name, _ in child.constants.items() - parent.constants.items()}
    assert "edge_cost" in changed
    assert changed.isdisjoint({"category_share", "connected", "signal", "sparsity"})


def test_structural_mutation_keeps_a_cost():
    parent = resolve_score("evolved", "discrete").source
    for seed in range(40):
        child = child_of("structural-mutation", "discrete", [parent], seed)
        assert ", less " in parse_score(child).idea


def test_the_idea_names_the_inherited_parts_and_the_new():
    ideas = {
        parse_score(child_of("structural-mutation", "discrete", [BIC], seed)).idea
        for seed in range(60)
    }
    assert "Log-likelihood, less the minimax regret of each row." in ideas
    assert any(
        i.startswith("Log-likelihood, less a cost for each free parameter, less") for i in ideas
    )


@pytest.mark.parametrize("examples", [[], ["def score(:"], ["def score(unknown): return 1"]])
@pytest.mark.parametrize("operator", ["initialisation", "repair"])
def test_without_a_readable_example_it_invents_a_score(operator, examples):
    assert math.isfinite(value_of(child_of(operator, "discrete", examples, 0)))


def test_a_crossover_joins_two_mechanisms_on_one_inherited_fit():
    champion = resolve_score("evolved", "discrete").source
    variants = [child_of("initialisation", "discrete", [champion], seed) for seed in range(30)]
    names = "gate_evidence(", "noisy_or_evidence("
    parents = [next(v for v in variants if a in v and b not in v) for a, b in (names, names[::-1])]
    children = [child_of("crossover", "discrete", parents, seed) for seed in range(20)]
    bodies = [child.partition("def score(")[2] for child in children]
    assert sum(all(name in body for name in names) for body in bodies) >= 10
    assert all(body.count("inherited_fit(") <= 1 for body in bodies)
    assert all("edge_cost" in body for body in bodies)
