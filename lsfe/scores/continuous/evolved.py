# A score for continuous data, exported by lsfe.
# Use it with `lsfe learn DATA.csv --score THIS_FILE`, which runs it in the sandbox.
#
# Run: seed 1, exported by lsfe 0.1.0
# Candidate: 5, rank 1, made by tuning in generation 1; its origin is CMA-ES
# Lineage: 1 from file negentropy.py, 1 from CMA-ES
# Training fitness: 0.07979 on 30 worlds
# Validation fitness: 0.08159 (lower is better)
# Test with iterated: mean SHD 2.7 against BIC's 5.0 on 15 fresh worlds; ratio 0.55 (0.34 to 0.76)
# Decomposable: yes (32 families keep their scores when other columns change or move)
# Equivalent: no (on 60 rows, s(X0) + s(X1 | X0) = 17.80797495 but s(X1) + s(X0 | X1) = 10.59007781)
# Consistent: yes (a first parent needs G² above 11.52 on 10,000 rows and 14.29 on 160,000: growing,
#     but more slowly than the rows)

# A model-written seed.
import numpy as np


def departure(residuals, variance, focus):
    """Half the squared distance from a Gaussian along one odd and one even bounded feature.

    Each feature is scaled by its spread under a Gaussian of fitted mean and variance. The sum
    approximates the negentropy, and there it is a chi-square(2) over twice the rows.
    """
    bell = np.exp(np.maximum(residuals * residuals * (-0.5 * focus / variance), -50.0))
    odd = (residuals * bell).mean() / np.sqrt(variance)
    even = bell.mean() - (1.0 + focus) ** -0.5
    once, twice = 1.0 + focus, 1.0 + 2.0 * focus
    odd_spread = twice**-1.5 - once**-3.0
    even_spread = twice**-0.5 - 1.0 / once - 0.5 * focus**2 * once**-3.0
    return 0.5 * (odd * odd / odd_spread + even * even / even_spread)


def score(
    residuals,
    variance,
    parent_count,
    rows,
    nodes,
    focus=0.554,
    shape_weight=0.894,
    doubt=0.632,
    edge_cost=0.437,
):
    """Gaussian fit, plus the residuals' negentropy beyond chance, less a cost for each edge."""
    shape = 0.5 * rows * np.log1p(2.0 * departure(residuals, variance, focus))
    beyond_chance = np.logaddexp(0.0, shape - doubt * np.log(rows))
    cost = 0.5 * np.log(rows) + edge_cost * np.log(nodes)
    return -0.5 * rows * np.log(variance) + shape_weight * beyond_chance - cost * parent_count
