"""This leans on Numba's internals, and the engine would hide a failure by interpreting."""

import pytest

from lsfe.discovery import cache_directory
from lsfe_sandbox import Limits, Sandbox
from tests.sandbox.services import FACTORY

PARENT = """
import numpy as np, scipy.special
from lsfe import discovery
from lsfe.discovery.compiler.machine_code import pack, unpack
from lsfe.discovery.compiler.native.assembly import assembling_once
from lsfe.dataset import Dataset
from lsfe.scores import parse_score
from lsfe_sandbox import load

statistics = discovery.prepare(Dataset(np.random.default_rng(0).integers(3, size=(200, 3))))
discovery.warm_up(["discrete"], [])

def bind(source, compiled):
    return discovery.bind(parse_score(source), load(source)["score"], compiled=compiled)

def values(scorer):
    return [discovery.local_score(statistics, scorer, 0, range(1, n)) for n in (1, 2, 3)]

with assembling_once("lent"):
    warmed = bind("def score(counts): return np.log(counts + 1).sum()", True)
"""
COMPILE = """
with assembling_once("borrowed"):
    scorer = bind(source, True)
assert scorer.compiled
result = pack(scorer).hex()
"""
# Without a function, the engine cannot fall back on the interpreter.
REUSE = """
scorer = unpack(bytes.fromhex(packed), parse_score(source), None)
result = np.allclose(values(scorer), values(bind(source, False)), rtol=1e-12)
"""


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(FACTORY, environment={"LSFE_CACHE_DIR": str(cache_directory())}) as sandbox:
        sandbox.prepare("execute", PARENT)
        yield sandbox


@pytest.mark.parametrize(
    "source",
    [
        "def fit(table): return np.log(table / table.sum(axis=1, keepdims=True) + 1).sum()\n"
        "def score(counts, weight=2.0): return weight * fit(counts) + fit(counts + 1)",
        "def score(counts):\n"
        "    totals = [row.max() for row in counts]\n"
        "    return sum(totals) + np.trace(counts @ counts.T) + math.lgamma(len(totals))",
        "def score(counts):\n"
        "    totals = counts.sum(axis=1)\n"
        "    rare = ~(counts > 8)\n"
        "    return counts[counts > 8].min() + counts[rare].sum() + sum(totals[totals > 22])",
    ],
    ids=["helpers", "lists and BLAS", "masks"],
)
def test_code_compiled_in_one_fork_gives_the_interpreters_values_in_another(sandbox, source):
    sandbox.prepare("execute", f"source = {source!r}")
    packed = sandbox.run("execute", COMPILE, limits=Limits()).payload.decode()
    assert sandbox.run("execute", f"packed = {packed!r}{REUSE}", limits=Limits()).payload == b"True"


def test_a_scores_own_copy_of_a_routine_does_not_hide_the_lent_one(sandbox):
    """The copy has been optimised for its one caller, so its arguments may differ."""
    copying = """
from numba.core.registry import cpu_target
engine = cpu_target.target_context.codegen()._engine
lent = {n: engine.get_function_address(n) for n in engine._defined_symbols if "of_array" in n}
bind("def score(counts): return np.log(counts + 1).max() + np.log(counts + 2).min()", True)
result = bool(lent) and all(engine.get_function_address(n) == lent[n] for n in lent)
"""
    assert sandbox.run("execute", copying, limits=Limits()).payload == b"True"
