"""Training searches that begin at the champion's graph."""

import numpy as np
import pytest

import lsfe
from lsfe.errors import ClusterError, InputError, ScoreError
from lsfe.evaluation.tasks import Answer, Trial, Warming
from tests.runner import outcome, tiny

WARM = {"searches": ["iterated:effort=0.02,warm"], "stages": [5, 11]}


def warm(**evolution):
    return tiny(generations=1, fitness=WARM, evolution={"champion": "bdeu", **evolution})


def test_each_world_is_warmed_once_by_the_champion_and_the_test_is_cold(tmp_path, pool):
    run = lsfe.run(warm(), tmp_path)
    warmings = [task for task in pool.tasks if isinstance(task, Warming)]
    assert {task.score.source for task in warmings} == {run.champion.code}
    places = [(task.split, world) for task in warmings for world in task.worlds]
    assert len(places) == len(set(places))
    found = {}
    for task in warmings:
        graphs = pool.answer(task).value
        found |= {
            (task.split, world): each for world, each in zip(task.worlds, graphs, strict=True)
        }
    trials = [task for task in pool.tasks if type(task) is Trial]
    assert {trial.split for trial in trials if trial.starts} == {"train", "validation"}
    for trial in trials:
        for world, start in zip(trial.worlds, trial.starts, strict=False):
            assert np.array_equal(start, found[trial.split, world])


def test_a_score_that_sees_nothing_does_not_inherit_the_champions_fitness(tmp_path):
    blind = {"origin": "blind", "code": "def score(counts):\n    return 0.0\n"}
    config = warm(seeds=[blind], initial=0) | {"generations": 0}
    config["fitness"] |= {"validation_worlds": 0, "test_worlds": 1}
    run = lsfe.run(config, tmp_path)
    _, champion, seed = (row for row, _ in run.candidates())
    assert champion.fitness < 0.8 < 0.95 < seed.fitness


def test_a_resumed_run_finds_the_same_starts(tmp_path, pool):
    lsfe.run(warm(), tmp_path / "whole")

    def fail_late(task):
        if type(task) is Trial and task.worlds.start > 11:
            raise ClusterError("the cluster went away")

    pool.sabotage = fail_late
    with pytest.raises(ClusterError):
        lsfe.run(warm(), tmp_path / "broken")
    pool.sabotage = lambda task: None
    lsfe.resume(tmp_path / "broken")
    assert outcome(tmp_path / "broken") == outcome(tmp_path / "whole")


@pytest.mark.parametrize("first_world", [0, 16])
def test_no_candidate_is_blamed_when_the_warming_fails(tmp_path, pool, first_world):
    def fail(task):
        fails = isinstance(task, Warming) and task.worlds.start >= first_world
        return Answer(ScoreError("too slow")) if fails else None

    pool.sabotage = fail
    with pytest.raises(InputError, match=r"itself failed on these worlds \(too slow\)"):
        lsfe.run(warm(), tmp_path)
    with lsfe.Run(tmp_path) as run:
        assert all(row.error != "too slow" for row, _ in run.candidates())
