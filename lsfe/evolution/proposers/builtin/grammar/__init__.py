"""The language of the built-in proposer.

A score is one fit, plus or less a few other terms. The symbols that stand for whole terms are:

LIKELIHOOD  a fit that rises with every parent, so it needs a CAPACITY beside it
EVIDENCE    a fit that charges for complexity by itself
CAPACITY    a cost that grows with the number of parameters
STRUCTURE   any other cost
SHAPE       a reward, as for residuals that are not Gaussian
FEATURES    the function `column_features`, which stands beside the sum

A MECHANISM is evidence that suits only some tables, so it appears in a mixture with other evidence.

Every constant is valid at any positive value, so a mutation or a tuner cannot break a score.
"""

from lsfe.dataset import Kind
from lsfe.evolution.proposers.builtin.grammar import continuous, discrete, mixed
from lsfe.evolution.proposers.builtin.grammar.rule import Rule

GRAMMARS: dict[Kind, tuple[Rule, ...]] = {
    "discrete": discrete.RULES,
    "continuous": continuous.RULES,
    "mixed": mixed.RULES,
}
FITS = ("LIKELIHOOD", "EVIDENCE")
COSTS = ("CAPACITY", "STRUCTURE")
TERMS = (*FITS, "SHAPE", *COSTS, "FEATURES")
