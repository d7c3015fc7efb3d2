import pytest

from lsfe.evolution.proposers.identity import fingerprint

PARENT = """
def half(x):
    return x / 2
def score(rows, nodes, cost=1.0):
    total = np.log(rows) - nodes
    return half(total) * cost
"""


def test_comments_names_and_layout_do_not_count():
    child = '''
import numpy as np

def _halve(value: float) -> float:
    return (value / 2)  # Half.

def score(rows: int, nodes, weight=1):
    """A new idea."""
    result = (np.log(rows)
              - nodes)
    return _halve(result) * weight
'''
    assert fingerprint(child) == fingerprint(PARENT)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1.0", "1.5"),
        ("/ 2", "/ 3"),
        ("np.log", "np.exp"),
        ("nodes", "parent_count"),
        ("half(total) * cost", "half(cost) * total"),
    ],
)
def test_anything_that_changes_the_value_counts(old, new):
    assert fingerprint(PARENT.replace(old, new)) != fingerprint(PARENT)


def test_a_name_that_a_call_spells_out_counts():
    text = (
        "def less({0}, {1}):\n    return {0} - {1}\ndef score(rows):\n    return less(a=rows, b=1)"
    )
    assert fingerprint(text.format("a", "b")) != fingerprint(text.format("b", "a"))


def test_a_default_may_be_too_large_for_a_float():
    assert fingerprint(PARENT.replace("(x)", f"(x, y={10**400})")) != fingerprint(PARENT)
