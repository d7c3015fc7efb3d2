"""Whether a run finds a planted gain among 20 equals, and claims none where there is none.

    python scripts/evolution/planted.py --recorded DIR [--runs 40] [--gain 0.04]

The loop, the race, the finalists' round and the test are the real ones. The searches are not: a
loss is drawn around a world's mean, with the spread that a dozen real scores had on that world, and
a search is charged the CPU time that theirs took. A cheap judge sees only as much of a gain as it
saw of those scores' differences. `judges.py` records all that in DIR.
"""

import json
import sys
import tempfile
import zlib
from pathlib import Path
from unittest import mock

import click
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

import lsfe
from evolution.judges import DEFAULT, recorded
from lsfe.checks.findings import Finding
from lsfe.evaluation.tasks import Answer, Check, Probe, Warming, WorldResult, label_of
from reporting import print_head, print_row

EQUALS = 20
# CPU seconds that a candidate costs apart from its trials, as measured in real runs.
COMPILING, GUARDS = 1.0, 3.0
SIZES = {
    "default": {},
    "for small gains": {
        "stages": [64, 128, 256],
        "keep": 0.5,
        "validation_worlds": 400,
        "test_worlds": 1120,
    },
}


class RecordedPool:
    """Stands in for Ray. A score's constant `share` multiplies its losses."""

    def __init__(self, folder, seed):
        self._folder, self._seed, self._searches = folder, seed, {}

    def __call__(self, *_):
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    async def perform(self, task):
        if isinstance(task, Probe):
            return Answer(task.score.source, COMPILING)
        if isinstance(task, Check):
            findings = [Finding(name, True, "") for name in task.properties]
            return Answer(findings or {}, 0 if task.properties == ("order-free",) else GUARDS)
        if isinstance(task, Warming):
            _, seconds = recorded(self._folder, "warming")
            return Answer([None] * len(task.worlds), seconds * len(task.worlds))
        means, spreads, seconds, seen = self._search(label_of(task.search))
        share = 1 + seen * (task.score.constants.get("share", 2) - 1)
        results = []
        for world in task.worlds:
            place = self._random(task.split, world).integers(len(means))
            noise = self._random(
                task.split, world, label_of(task.search), task.score.source
            ).normal()
            loss = share * means[place] + noise * spreads[place]
            results.append(WorldResult(world, "recorded", 0, 0, 0, max(loss, 0), 0, 0, 0, 0))
        return Answer(results, seconds * len(results))

    def _search(self, label):
        if label not in self._searches:
            losses, seconds = recorded(self._folder, label)
            means = losses.mean(axis=0)
            residuals = losses - np.outer(losses.mean(axis=1) / means.mean(), means)
            slope = np.polyfit(recorded(self._folder, DEFAULT)[0].mean(1), losses.mean(1), 1)[0]
            self._searches[label] = means, residuals.std(axis=0, ddof=1), seconds, min(slope, 1)
        return self._searches[label]

    def _random(self, *key):
        return np.random.default_rng([self._seed, zlib.crc32(repr(key).encode())])


def code_of(number, share):
    return f"def score(rows, number={number}, share={share}):\n    return 0.0\n"


def planted_run(folder, fitness, gain, seed):
    """Whether the planted score is the challenger, whether a gain is claimed, and the CPU time."""
    planted = seed % (EQUALS + 1)
    codes = [code_of(slot, 1 - gain * (slot == planted)) for slot in range(EQUALS + 1)]
    champion = {"origin": "champion", "code": code_of(-1, 1)}
    evolution = {"champion": champion, "seeds": [champion], "initial": len(codes)}
    config = {"generations": 0, "evolution": evolution, "fitness": fitness}
    with (
        tempfile.TemporaryDirectory() as scratch,
        mock.patch("lsfe.evolution.attempt.RayPool", RecordedPool(folder, seed)),
        mock.patch("lsfe.evolution.driver.write_report"),
    ):
        reply = {"generation": 0, "proposer": "planted", "finish_reason": "stop"}
        lines = (json.dumps(reply | {"slot": 2 + n, "code": code}) for n, code in enumerate(codes))
        Path(scratch, "replies").write_text("\n".join(lines))
        with lsfe.run(config, Path(scratch, "run"), replay=Path(scratch, "replies")) as run:
            (ending,) = run.endings()
            is_picked = run.candidate(ending.challenger).code == codes[planted]
            return is_picked, ending.gain, run.totals().cpu_seconds


@click.command(help=__doc__)
@click.option("--recorded", "folder", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--runs", default=40, show_default=True)
@click.option("--gain", default=0.04, show_default=True)
def main(folder, runs, gain):
    print_head("Worlds", "Gain", "It is picked", "It is the best", "Claims", "CPU s: mean, most")
    for name, fitness in SIZES.items():
        for planted in (gain, 0):
            found = [planted_run(folder, fitness, planted, seed) for seed in range(runs)]
            picks, claims, seconds = np.transpose(found)
            counts = (f"{each.sum():.0f} of {runs}" for each in (picks, picks * claims, claims))
            print_row(name, f"{planted:.0%}", *counts, f"{seconds.mean():.0f}, {seconds.max():.0f}")


if __name__ == "__main__":
    main()
