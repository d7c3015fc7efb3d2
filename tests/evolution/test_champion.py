"""Which score a run calls its best. The losses and the guards' findings are made up."""

import zlib

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.special import ndtr

import lsfe
from lsfe.checks.findings import Finding
from lsfe.cli import main
from lsfe.errors import ClusterError, InputError, ScoreError
from lsfe.evaluation.tasks import Answer, Check, Probe, Trial, WorldResult
from lsfe.evolution.ending import LOOKS
from tests.runner import outcome, tiny


def score(mean, *, guarded=1, tested=None, fails_from=10**6):
    """Its constants say how it does: `tested` is its mean loss on the test worlds."""
    constants = f"{mean=}, {guarded=}, tested={tested or mean}, {fails_from=}"
    return {"origin": f"at {mean}", "code": f"def score(rows, {constants}):\n    return 0.0\n"}


def made_up(task):
    """Any score that was not written above has a mean of 0.9, and fails the guards."""
    said = {"mean": 0.9, "guarded": 0, "tested": 0.9, "fails_from": 10**6} | task.score.constants
    match task:
        case Probe():
            return Answer(task.score.source)
        case Check(properties=()):
            return Answer({})
        case Check(properties=(name,)):
            holds = name != "guarded" or bool(said["guarded"])
            return Answer([Finding(name, holds, "it invents none" if holds else "it invents 99")])
    if task.split == "train" and task.worlds.stop > said["fails_from"]:
        return Answer(ScoreError("overflow"))
    mean, salt = said["tested" if task.split == "test" else "mean"], task.score.source + task.split
    results = []
    for world in [*task.worlds] * len(task.variants):
        noise = np.random.default_rng([zlib.crc32(salt.encode()), world]).normal(0, 0.02)
        results.append(WorldResult(world, "made up", 9, 99, 9, mean + noise, 9, 3, 3, 3))
    return Answer(results)


@pytest.fixture
def run_with(pool, tmp_path):
    pool.sabotage = made_up

    def run(champion, *seeds, generations=0, out=tmp_path, **fitness):
        idle = dict.fromkeys(("initialisation", "crossover", "structural_mutation", "injection"), 0)
        evolution = {"champion": champion, "seeds": seeds, "initial": 0}
        evolution |= {"operators": idle | {"initialisation": 1, "parameter_mutation": 0}}
        evolution |= {"show_seeds": False}
        usual = {"stages": [8], "validation_worlds": 80, "test_worlds": 80, "guards": True}
        changes = {"evolution": evolution, "fitness": usual | fitness, "tuning": {"steps": 0}}
        return lsfe.run(tiny(generations=generations, **changes), out)

    return run


def words(*arguments):
    return " ".join(CliRunner().invoke(main, list(map(str, arguments))).output.split())


def test_a_clear_gain_is_the_best_and_the_test_stops_early(run_with, pool, tmp_path):
    run = run_with(score(0.5), score(0.6), score(0.4))
    (ending,) = run.endings()
    assert (run.champion.id, run.best.id, ending.challenger, ending.gain) == (2, 4, 4, True)
    ratios = {row["rival"]: row["ratio"][0] for row in ending.comparisons}
    assert list(ratios) == [2, 1, 3]
    assert ratios == pytest.approx({2: 0.4 / 0.5, 1: 0.4 / 0.9, 3: 0.4 / 0.6}, abs=0.03)
    assert max(t.worlds.stop for t in pool.tasks if getattr(t, "split", "") == "test") == 20
    for command in ("status", "export"):
        assert "Candidate 4 clearly beats the champion (at 0.5)" in words(command, tmp_path)[:220]


def test_a_gain_in_training_that_the_test_does_not_show_leaves_the_champion_best(
    run_with, tmp_path
):
    run = run_with(score(0.5), score(0.4, tested=0.5))
    assert (run.best, run.endings()[0].challenger) == (run.champion, 3)
    assert outcome(tmp_path)["gain"] is False
    for command in ("status", "export"):
        assert "No clear gain over the champion" in words(command, tmp_path)


def test_an_equal_is_seldom_said_to_be_better(run_with, tmp_path):
    gains = [
        run_with(score(0.5), score(0.5 + n * 1e-9), out=tmp_path / str(n)).endings()[0].gain
        for n in range(1, 9)
    ]
    assert sum(gains) <= 1


def test_an_equal_passes_the_looks_together_once_in_40():
    shares = np.array(list(LOOKS))
    steps = np.random.default_rng(0).normal(size=(100_000, len(shares)))
    lucks = ndtr((steps * np.sqrt(np.diff(shares, prepend=0))).cumsum(axis=1) / np.sqrt(shares))
    clear, hopeless = np.transpose(list(LOOKS.values()))
    last = np.argmax((lucks < clear) | (lucks > hopeless), axis=1)
    assert (lucks < clear)[np.arange(len(last)), last].mean() == pytest.approx(0.025, abs=0.002)


def test_a_score_that_fails_the_guards_is_not_the_best_unless_they_are_off(run_with, tmp_path):
    scores = score(0.5), score(0.1, guarded=0), score(0.4)
    assert run_with(*scores, out=tmp_path / "on").best.id == 4
    assert run_with(*scores, out=tmp_path / "off", guards=False).best.id == 3
    assert "Guarded: yes (it invents none)" in words("status", tmp_path / "on")


def test_a_champion_that_fails_the_guards_is_not_the_best_either(run_with, tmp_path):
    assert run_with(score(0.3, guarded=0), score(0.4)).best.id == 3
    assert "the champion fails the guard worlds" in words("status", tmp_path)


def test_if_no_candidate_passes_the_guards_the_run_says_so(run_with, tmp_path):
    run = run_with("", score(0.4, guarded=0))
    assert (run.state, run.best, outcome(tmp_path)["best"]) == ("finished", None, None)
    assert "No candidate passes the guard worlds" in words("status", tmp_path)
    with pytest.raises(InputError, match="none passes the guard worlds"):
        run.ranked(1)
    assert run.ranked(2).id == 2


@pytest.mark.parametrize(("mean", "best"), [(0.495, 2), (0.3, 3)])
def test_before_the_test_only_a_wide_lead_displaces_the_champion(
    run_with, pool, tmp_path, mean, best
):
    def break_off(task):
        if isinstance(task, Trial) and task.split == "test":
            raise ClusterError("gone")
        return made_up(task)

    pool.sabotage = break_off
    with pytest.raises(ClusterError):
        run_with(score(0.5), score(mean))
    assert outcome(tmp_path)["best"] == best
    assert "so far" in outcome(tmp_path)["verdict"]


def test_a_member_that_fails_on_later_worlds_is_rejected(run_with):
    run = run_with(score(0.5), score(0.3, fails_from=8), score(0.4), generations=2)
    assert (run.candidate(3).error, run.best.id) == ("overflow", 4)


def test_a_champion_that_fails_is_the_configs_fault(run_with):
    with pytest.raises(InputError, match="the champion itself failed"):
        run_with(score(0.5, fails_from=0))
