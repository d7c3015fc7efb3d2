"""Whole runs without Ray: the real worker and sandbox in this process, behind a shaky pool."""

import asyncio
import json
import pickle
import random
from unittest import mock

from lsfe.confined import ConfinedEngine
from lsfe.evaluation.tasks import Check
from lsfe.evaluation.worker import perform
from lsfe.runs import Run
from lsfe.runs.status import json_pieces

TINY = {
    "generations": 3,
    "worlds": [{"type": "discrete", "nodes": [7, 9], "rows": [200, 400]}],
    "evolution": {
        "seeds": ["bic"],
        "champion": "",
        "drop_losers": False,
        "initial": 3,
        "population": 3,
        "operators": {"crossover": 1, "structural_mutation": 2, "parameter_mutation": 1},
    },
    "fitness": {
        "searches": ["hc"],
        "stages": [3, 6],
        "guards": False,
        "validation_worlds": 4,
        "test_worlds": 4,
        "time_limit": 1,
    },
    "tuning": {"steps": 1, "variants": 4, "worlds": 2},
}


def tiny(**changes):
    """TINY, with some keys of its tables replaced."""
    merged = dict(TINY)
    for key, value in changes.items():
        merged[key] = {**TINY.get(key, {}), **value} if isinstance(value, dict) else value
    return merged


def penalised(penalty, body="", idea="A penalised likelihood."):
    """A model's reply, with `body` at the top of the function."""
    return f'''Here it is.
```python
def score(counts, configurations, rows, penalty={penalty}):
    """{idea}"""
    {body}
    totals = counts.sum(axis=1).reshape(-1, 1)
    fit = (counts * np.log(np.maximum(counts, 1.0) / totals)).sum()
    return fit - penalty * configurations * (counts.shape[1] - 1)
```'''


def outcome(folder):
    """All of a run that must not depend on timing or interruptions."""
    with Run(folder) as run:
        status = json.loads("".join(json_pieces(run)))
    return {key: value for key, value in status.items() if key != "seconds"}


_ENGINES = {}


def _kept_engine(kinds, searches, limits):
    """A sandbox takes seconds to start and to warm, and each loads any search that it is given."""
    key = repr((kinds, limits))
    if key not in _ENGINES:
        _ENGINES[key] = ConfinedEngine(kinds, searches, limits)
    return _ENGINES[key]


class ShakyPool:
    """Answers in a random order. `sabotage(task)` may raise, or return an answer of its own."""

    _answers = {}  # noqa: RUF012 - shared by all tests, which repeat many tasks

    def __init__(self):
        self.tasks = []
        self.sabotage = lambda task: None

    def __call__(self, setup, *placement):
        self._setup = setup
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    async def perform(self, task):
        self.tasks.append(task)
        await asyncio.sleep(random.random() * 0.01)
        if answer := self.sabotage(task):
            return answer
        return self.answer(task)

    def answer(self, task):
        # A score's properties do not depend on the run's worlds.
        key = repr((self._setup.kind if isinstance(task, Check) else self._setup, task))
        if key not in self._answers:
            setup = self._answers.setdefault(repr(self._setup), pickle.dumps(self._setup))
            with mock.patch("lsfe.evaluation.worker.ConfinedEngine", _kept_engine):
                self._answers[key] = perform(setup, pickle.dumps(task))
        return pickle.loads(self._answers[key])
