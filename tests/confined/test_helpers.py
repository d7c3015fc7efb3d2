import json
import uuid
from dataclasses import replace

import numpy as np
import pytest

from lsfe import discovery
from lsfe.confined import ConfinedEngine, Job
from lsfe.confined.encoding import decode_forms
from lsfe.confined.helpers import helpers_of
from lsfe.errors import ScoreError
from lsfe.scores import function_of, parse_score

HC = discovery.SearchSettings("hc")
JOBS = [Job("chain", HC)] * 2
TEXT = '''
import numpy as np
from scipy.special import gammaln
FLOOR = {floor}

def parts(counts):
    """{mark}"""
    return counts, counts.sum(axis=1)

def entropy(values):
    return (values * np.log(np.maximum(values, FLOOR))).sum()

def fit(counts, times):
    cells, totals = parts(counts)
    score = entropy(cells) - entropy(totals)
    return times * score

def score(counts, configurations):
    return fit(counts, 1) - {cost} * configurations + 0 * gammaln(2.0)
'''


def variant(cost, floor=1.0, mark=""):
    return parse_score(TEXT.format(cost=cost, floor=floor, mark=mark))


def interpreted(dataset, score):
    scorer = discovery.bind(score, function_of(replace(score, trusted=True)), compiled=False)
    return discovery.search(discovery.prepare(dataset), scorer, HC).graph


@pytest.fixture
def mark():
    """It keeps the code that earlier tests left on disk out of the way."""
    return uuid.uuid4().hex


def watch(engine, monkeypatch):
    """The method, the arguments and the reply of each of the engine's later forks."""
    forks, run = [], engine._sandbox.run

    def watched(method, *arguments, **options):
        result = run(method, *arguments, **options)
        forks.append((method, arguments, result.payload))
        return result

    monkeypatch.setattr(engine._sandbox, "run", watched)
    return forks


def lacked(forks):
    return {name for name, forms in json.loads(forks[-1][2].split(b"\n")[2]).items() if forms}


def test_a_helper_has_its_callees_imports_and_constants_and_nothing_else():
    parts, entropy, fit = helpers_of(variant(7.25))
    assert (parts.within, fit.within) == ({"parts"}, {"parts", "entropy", "fit"})
    assert [("import numpy" in each.text) for each in (parts, entropy, fit)] == [False, True, True]
    assert "FLOOR = 1.0" in entropy.text
    assert "7.25" not in fit.text
    assert "gammaln" not in fit.text


def test_a_function_that_needs_the_entry_point_is_no_helper():
    text = "def again(counts): return score(counts)\ndef score(counts): return 0.0"
    assert helpers_of(parse_score(text)) == []


def test_a_helper_that_comes_again_is_compiled_alone_and_then_loaded(
    engine, chain, monkeypatch, mark
):
    forks = watch(engine, monkeypatch)
    scores = [variant(cost, mark=mark) for cost in (7.25, 0.125, 300.5)]
    engine.search(scores[0], JOBS, compiled=True)
    assert {"parts", "fit"} <= lacked(forks)
    for score, compiles in zip(scores[1:], (True, False), strict=True):
        forks.clear()
        outcome = engine.search(score, JOBS, compiled=True)
        assert (len(forks) > 1, lacked(forks), outcome.not_compiled) == (compiles, set(), "")
        assert all("def score" not in repr(arguments) for _, arguments, _ in forks[:-1])
        assert np.array_equal(outcome.found[0].graph, interpreted(chain, score))

    with ConfinedEngine(["discrete"], ["hc"]) as other:
        other.share("chain", chain)
        forks = watch(other, monkeypatch)
        passed = other.search(score, JOBS, machine_code=outcome.machine_code)
        assert forks[-1][2].endswith(b"\n")  # No new code.
        assert np.array_equal(passed.found[0].graph, outcome.found[0].graph)
        other.search(variant(2.5, mark=mark), JOBS, compiled=True)
        assert (len(forks), lacked(forks)) == (2, set())
        other.search(variant(2.5, floor=9.0, mark=mark), JOBS, compiled=True)
        assert "fit" in lacked(forks)


@pytest.mark.parametrize("form", ["nonsense", '["pyobject"]', '["float64", "float64", "float64"]'])
def test_a_forged_form_does_no_harm(engine, chain, form, mark):
    score = variant(3.5, mark=mark)
    engine._helpers.note(helpers_of(score), {"fit": [form]})
    outcome = engine.search(score, JOBS, compiled=True)
    assert not outcome.not_compiled
    assert np.array_equal(outcome.found[0].graph, interpreted(chain, score))


@pytest.mark.parametrize("payload", [b"", b"[]", b'{"a": 1}', b'{"a": [1]}', b'{"a": {}}'])
def test_forms_of_another_shape_are_refused(payload):
    with pytest.raises(ScoreError, match="tampered"):
        decode_forms(payload)
