import os
import signal
import sys
from dataclasses import replace

import numpy as np
import psutil
import pytest

from lsfe import discovery
from lsfe.confined import ConfinedEngine, Job, SandboxFailure, check_policy
from lsfe.confined.engine import starting_early
from lsfe.dataset import Dataset
from lsfe.errors import InputError, LsfeError, ScoreError
from lsfe.scores import function_of, parse_score, resolve_score, shipped_names
from lsfe_sandbox import Misbehaviour, confinement
from tests.sandbox.processes import has_ended, signalling_the_fork_of, wait_until

HC = discovery.SearchSettings("hc")
JOBS = [Job("chain", HC)]
BIC = resolve_score("bic", "discrete")
FILE = replace(BIC, trusted=False)

PAPER_FORM = """
import pandas as pd

def subscoreLLM(child, parents, Data):
    rows = Data.shape[0]
    given = [Data[:, p] for p in parents] if parents else np.zeros(rows)
    counts = pd.crosstab(index=given, columns=Data[:, child]).values
    fit = (counts * np.log(np.maximum(counts, 1) / counts.sum(axis=1, keepdims=True))).sum()
    return fit - 0.5 * np.log(rows) * 3 ** len(parents) * 2
"""


def directly(dataset, score, **options):
    scorer = discovery.bind(score, function_of(score), compiled=False)
    return discovery.search(discovery.prepare(dataset), scorer, HC, **options).graph


def graph_of(engine, score, **options):
    return engine.search(score, JOBS, **options).found[0].graph


@pytest.mark.parametrize("kind", ["discrete", "continuous"])
def test_shipped_scores_obey_the_policy(kind):
    sources = [resolve_score(name, kind).source for name in shipped_names(kind)]
    assert set(map(check_policy, sources)) == {None}


def test_each_job_gets_the_graph_of_the_unconfined_search(engine, chain):
    forbidden = np.eye(6, k=1, dtype=bool) | np.eye(6, k=-1, dtype=bool)
    knowledge = discovery.Knowledge(np.zeros_like(forbidden), forbidden)
    options = [{}, {"constants": {"penalty": 8.0}}, {"knowledge": knowledge}]
    outcome = engine.search(FILE, [Job("chain", HC, **each) for each in options])
    expected = [directly(chain, BIC, **each).tolist() for each in options]
    assert [found.graph.tolist() for found in outcome.found] == expected
    assert expected[0] not in expected[1:]
    assert outcome.cpu_seconds > 0


def test_machine_code_is_reused_with_other_constants(engine, chain):
    codes = set()
    for penalty in (0.5, 8.0):
        changed = {"penalty": penalty}
        outcome = engine.search(FILE.with_constants(changed), [Job("chain", HC)], compiled=True)
        assert (outcome.found[0].graph == directly(chain, BIC, constants=changed)).all()
        codes.add(outcome.machine_code)
    (packed,) = codes
    assert len(packed) > 500


def test_another_engines_machine_code_is_used_if_it_fits(chain):
    """Two jobs make an engine assemble the routines that its scores then borrow."""
    expected, one, two = directly(chain, BIC), [Job("chain", HC)], [Job("chain", HC)] * 2
    # Compiling this gives the same values from other bytes.
    reworded = parse_score(FILE.source.replace("Log-likelihood", "Fit"))

    def search(score, jobs, code=b""):
        with ConfinedEngine(["discrete"], ["hc"]) as engine:
            engine.share("chain", chain)
            return engine.search(score, jobs, compiled=True, machine_code=code)

    code = search(FILE, two).machine_code
    for jobs, fits in ((two, True), (one, False)):
        outcome = search(reworded, jobs, code)
        assert (outcome.machine_code == code) == fits
        assert (outcome.found[0].graph == expected).all()


def test_a_search_that_never_ends_does_not_get_the_other_jobs_time(engine):
    endless = parse_score("def score(parent_count):\n    while parent_count: pass\n    return 0.0")
    with pytest.raises(ScoreError, match=r"time limit of 0\.3 s"):
        engine.search(endless, JOBS * 24, cpu_seconds=60, job_seconds=0.3, compiled=False)


def test_the_papers_form_runs_with_pandas(engine, chain):
    assert (graph_of(engine, parse_score(PAPER_FORM), compiled=True) == directly(chain, BIC)).all()


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("return np.nan", "returned nan"),
        ("return np.inf", "returned inf"),
        ("return counts", "not one real number"),
        ("return counts[99, 0]", "^line 2: .*IndexError"),
        ("return score(counts)", "RecursionError"),
        ("return np.ones(10**10).sum()", "(?i)memory"),
        ("while True: print(counts)", "time limit"),
        ("return sum(range(10**15))", "time limit"),
        ("return open('truth')", "^line 2: the builtin `open`"),
    ],
)
def test_a_failing_score_is_rejected_with_its_reason(engine, body, reason):
    with pytest.raises(ScoreError, match=reason):
        graph_of(engine, parse_score(f"def score(counts):\n    {body}"), cpu_seconds=0.5)


def test_a_compiled_score_that_raises_is_rejected_every_time(engine):
    for _ in range(2):
        with pytest.raises(ScoreError, match="IndexError"):
            graph_of(engine, parse_score("def score(counts): return counts[99, 0]"), compiled=True)


def test_writing_into_arguments_reaches_no_later_call(engine):
    vandal = parse_score(
        "def score(counts):\n    s = counts.sum()\n    counts[:] = 0\n    return s"
    )
    assert engine.probe(vandal, "chain", [(0, [1])] * 3).tolist() == [500] * 3
    counter = parse_score("def score(data):\n    np.add.at(data, (0, 0), 1)\n    return data[0, 0]")
    assert len(set(engine.probe(counter, "chain", [(0, [])] * 3))) == 1
    with pytest.raises(ScoreError, match="read-only"):
        engine.probe(parse_score("def score(data):\n    data[0, 0] = 1"), "chain", [(0, [])])


def test_minus_infinity_forbids_a_family(engine):
    score = parse_score("def score(parent_count): return -np.inf if parent_count else 0")
    assert engine.probe(score, "chain", [(0, []), (0, [1])]).tolist() == [0, -np.inf]
    assert not graph_of(engine, score).any()


def test_a_score_that_rewards_every_edge_still_ends(engine):
    values = np.random.default_rng(0).integers(10, size=(2000, 30))
    engine.share("wide", Dataset(values))
    greedy = parse_score("def score(counts, parent_count): return parent_count")
    (found,) = engine.search(greedy, [Job("wide", HC)]).found
    engine.forget("wide")
    assert found.graph.sum() > 30
    assert "wide" not in engine


def test_bad_data_is_the_users_error(engine):
    with pytest.raises(InputError, match="empty"):
        engine.share("empty", Dataset(np.empty((0, 2), int)))
    assert "empty" not in engine


def test_the_engine_recovers_from_a_killed_fork_and_a_killed_parent(engine, chain):
    expected = graph_of(engine, FILE)
    parent = psutil.Process(engine._sandbox.pid)
    with signalling_the_fork_of(parent.pid, signal.SIGKILL), pytest.raises(SandboxFailure):
        graph_of(engine, parse_score("def score(rows):\n    while True: pass"))
    assert (graph_of(engine, FILE) == expected).all()
    os.kill(parent.pid, signal.SIGKILL)
    wait_until(lambda: has_ended(parent) and not engine._sandbox.alive)
    assert (graph_of(engine, FILE) == expected).all()


def test_without_confinement_only_trusted_scores_run(engine, monkeypatch):
    expected = graph_of(engine, BIC)
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(confinement, "obstacle", confinement.obstacle.__wrapped__)
    with pytest.raises(LsfeError, match="use Docker") as caught:
        graph_of(engine, FILE)
    assert not isinstance(caught.value, ScoreError | SandboxFailure | Misbehaviour)
    assert (graph_of(engine, BIC) == expected).all()


def test_a_fork_may_be_the_first_to_load_the_compilers_libraries():
    discovery.warm_up(["continuous"], ["hc"])  # A parent that compiles kernels would load them.
    dataset = Dataset(np.random.default_rng(0).normal(size=(200, 4)).cumsum(axis=1))
    score = resolve_score("bic", "continuous")
    with ConfinedEngine(["continuous"], ["hc"]) as engine:
        engine.share("chain", dataset)
        found = engine.search(replace(score, trusted=False), JOBS, compiled=True).found[0]
    assert np.array_equal(found.graph, directly(dataset, score))


def test_a_sandbox_that_started_early_serves_one_engine_of_any_kind_or_is_closed(chain):
    def children():
        return set(psutil.Process().children())

    before = children()
    with starting_early(["continuous"], ["tabu"]):
        (early,) = children() - before
        with ConfinedEngine(["discrete"], ["hc"], few_scores=True) as engine:
            engine.share("chain", chain)
            assert children() - before == {early}
            assert np.array_equal(graph_of(engine, FILE), directly(chain, BIC))
    with starting_early(["discrete"], ["hc"], count=2):
        assert len(children() - before) == 2
    assert not children() - before
