"""The CPU time of judging a candidate on the paper's ten graphs, through Ray and the sandbox."""

import asyncio
import itertools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from unittest.mock import patch

import click
import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from lsfe.config import load_config
from lsfe.evaluation.cluster.pool import RayPool
from lsfe.evaluation.tasks import Setup, Trial
from lsfe.scores import parse_score, resolve_score
from reporting import print_head, print_row, shown_mean
from running import cpu_seconds

TEXTS, PROPOSALS, EARLIER = 5, 30, 60
PROPOSING = """
import json, sys
from lsfe.evolution.proposers.builtin import BuiltinProposer
from lsfe.evolution.proposers.interface import Request
from lsfe_prompts import extract_score
requests = (Request("injection", "discrete", (), seed) for seed in range(int(sys.argv[1])))
replies = map(BuiltinProposer().propose, requests)
print(json.dumps([extract_score(reply.text, reply.finish_reason) for reply in replies]))
"""


def proposals(count, python=sys.executable):
    return json.loads(subprocess.check_output([python, "-Pc", PROPOSING, str(count)]))


def text_of(name):
    return resolve_score(name, "discrete").source


async def judging(earlier, groups):
    """On a machine that has judged only the `earlier` texts, and so knows only their helpers."""
    config = load_config({"preset": "paper", "fitness": {"searches": ["hc"]}})
    (search,) = config.fitness.settings_of(("hc",))
    numbers = itertools.count()
    with (
        tempfile.TemporaryDirectory() as cache,
        patch.dict(os.environ, LSFE_CACHE_DIR=cache),
        RayPool(Setup(config.worlds, config.data, 0, config.fitness), None, 1) as pool,
    ):

        async def cost(code):
            # Untrusted and new each time, as a model's candidate is.
            score = parse_score(f"{code}\n# {next(numbers)}\n")
            before = cpu_seconds(psutil.Process())
            answer = await pool.perform(Trial(score, search, "train", range(10)))
            assert len(answer.value) == 10
            return cpu_seconds(psutil.Process()) - before

        for code in (text_of("k2"), *earlier):  # The first warms the worlds.
            await cost(code)
        for name, codes in groups.items():
            seconds = [await cost(code) for code in codes]
            print_row(name, len(codes), shown_mean(seconds, ".2f"), f"{median(seconds):.2f}")


@click.command(help=__doc__)
@click.option("--python", default=sys.executable, help="Of another install, for the proposals.")
def main(python):
    codes = proposals(PROPOSALS + EARLIER, python)
    judged, others = codes[:PROPOSALS], codes[PROPOSALS:]
    texts = {f"the text of `{n}`": [text_of(n)] * TEXTS for n in ("bic", "paper-d1", "evolved")}
    print_head("Candidate", "Sample", "Mean CPU seconds", "Median")
    asyncio.run(judging([], {"a built-in proposal, among a machine's first": judged}))
    later = {f"the same, after {EARLIER} others": judged, **texts}
    asyncio.run(judging([*others, *[text_of("evolved")] * 2], later))


if __name__ == "__main__":
    main()
