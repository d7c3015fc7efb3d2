import math
from dataclasses import replace

import numpy as np
import pytest

from lsfe.discovery import SearchSettings, aides, engine, prepare, search
from lsfe.discovery.evaluation import CompiledFailure
from lsfe.discovery.oracle import score_families
from lsfe.discovery.problem import Problem
from lsfe.discovery.searches import threads
from lsfe.worlds import draw_world, preset
from tests.discovery.cases import shipped, world_of, written


def mixed_table():
    family = preset("mixed")[0]
    return draw_world(type(family)(**family.model_dump() | {"nodes": 20, "rows": 2000}), 0).dataset


@pytest.mark.parametrize("name", ["iterated", "tabu"])
@pytest.mark.parametrize("kind", ["continuous", "mixed"])
def test_aides_change_neither_the_graph_nor_a_score_nor_the_work(kind, name, monkeypatch):
    skewed = world_of("continuous", 0, 20, 2000, noise="gumbel").dataset
    statistics, ends = prepare(mixed_table() if kind == "mixed" else skewed), []
    scorer, aided = shipped("evolved", kind), aides.aided

    def watched(problem):
        ends.append(problem)
        return aided(problem)

    monkeypatch.setattr(engine, "aided", watched)
    monkeypatch.setattr(aides, "_LEAST_WORK_ON_ALL_PAIRS", 0)
    graphs = []
    for cores in (1, 2, 5):
        monkeypatch.setattr(threads, "available_cores", lambda cores=cores: cores)
        graphs.append(search(statistics, scorer, SearchSettings(name, 0.3)).graph)
    alone, *others = (problem.evaluation.oracle for problem in ends)
    assert not alone.consult
    for graph, oracle in zip(graphs[1:], others, strict=True):
        assert oracle.consult
        assert np.array_equal(graph, graphs[0])
        assert oracle.work == alone.work
        assert np.array_equal(oracle.keys, alone.keys)
        assert np.array_equal(oracle.values[oracle.keys != 0], alone.values[alone.keys != 0])


def served(scorer):
    """A problem, after an aide has answered node 0's parents 1 and 3 with 1, 3 or 5 toggled."""
    statistics, constants = engine.look_at_table(prepare(mixed_table()), scorer, None)
    graphs = engine._constraints(statistics, None, None)
    problem = Problem(statistics, scorer, constants, SearchSettings("hc"), 0, *graphs)
    board = aides.Board(
        parents=np.array([1, 3]),
        toggles=np.array([2, 1, 3, 5]),
        answers=np.zeros((aides._SLOTS, 8), np.int64),
        patience=1,
        count=2,
        offered=4,
    )
    aides._serve(board, replace(problem).evaluation.oracle)
    oracle = problem.evaluation.oracle
    oracle.board, oracle.consult = board.address, aides._consult.address
    oracle.hold(board)
    return problem, board


def scores_of(oracle, *families):
    members = np.array([np.isin(np.arange(20), parents) for parents in families])
    return score_families(oracle, np.zeros(len(families), np.int64), members).tolist()


def test_the_search_takes_whole_answers_and_only_those():
    families = [3], [1], [1, 3, 5]
    problem, board = served(shipped("evolved", "mixed"))
    oracle, alone = problem.evaluation.oracle, replace(problem).evaluation.oracle
    expected = scores_of(alone, *families)
    constants, oracle.family.constants = oracle.family.constants, oracle.family.constants * 0.9
    assert scores_of(oracle, *families) == expected
    assert oracle.work == alone.work

    oracle.keys.fill(0)
    oracle.family.constants = constants
    board.answers[:, aides._VALUE] += 2**40
    assert scores_of(oracle, *families) == expected


def test_a_failure_is_met_by_the_search_itself():
    source = "def score(block_fit, freedoms): return math.nan if len(freedoms) > 2 else block_fit"
    problem, _ = served(written(source, compiled=True))
    assert scores_of(problem.evaluation.oracle, [1, 3, 5]) == [-math.inf]
    with pytest.raises(CompiledFailure):
        problem.raise_failure()
