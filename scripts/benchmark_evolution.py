"""Measure what each addition to the paper's method gains, at equal cost.

    python scripts/benchmark_evolution.py --out DIR [--cpu-seconds 270] [--seeds 3]

Each arm is the default run with something switched off. A run is stopped once its tasks have used
the same CPU time, and its best score is then measured under `tabu` on new worlds that all arms
share. With --model, the additions that only a model can use get arms too. Running the command again
goes on from where it stopped.
"""

import contextlib
import json
import re
import shutil
import sys
from pathlib import Path

import click
import numpy as np
from scipy.special import stdtrit

import lsfe
from lsfe.errors import Stopped
from lsfe.evaluation.intervals import Interval
from lsfe.runs.folder import STOP_REQUEST
from reporting import print_head, print_row, shown
from running import output_of

ARMS = {
    "everything on": {},
    "no racing": {"fitness": {"stages": [72]}},
    "no tuning": {"tuning": {"steps": 0}},
    "duplicates judged": {"evolution": {"skip_duplicates": False}},
    "uniform parents": {"evolution": {"favour_untried": False}},
    "no diversity": {"evolution": {"diversity": False}},
    "the paper's selection": {
        "fitness": {"stages": [10], "validation_worlds": 0},
        "tuning": {"steps": 0},
        "evolution": dict.fromkeys(("skip_duplicates", "favour_untried", "diversity"), False),
    },
}
MODEL_ARMS = {
    f"no {key}": {"evolution": {key: False}}
    for key in ("repair", "diagnoses", "lessons", "suggestions")
}


@click.command(help=__doc__)
@click.option("--out", required=True, type=click.Path(path_type=Path), help="A folder for runs.")
@click.option("--cpu-seconds", default=270.0, show_default=True, help="For each run.")
@click.option("--seeds", default=3, show_default=True)
@click.option("--worlds", default=300, show_default=True, help="To measure the winners on.")
@click.option("--workers", type=int)
@click.option("--model")
@click.option("--base-url")
def main(out, cpu_seconds, seeds, worlds, **options):
    arms = ARMS | (MODEL_ARMS if options["model"] else {})
    losses, counts = {}, {}
    for seed in range(seeds):
        for name, config in arms.items():
            folder = out / f"{re.sub('[^a-z]+', '-', name)}-{seed}"
            if not (folder / "best.py").exists():
                evolve(folder, config | {"seed": seed}, cpu_seconds, options)
            losses.setdefault(name, []).append(mean_loss(folder / "best.py", worlds))
            with lsfe.Run(folder) as run:
                spent = run.last_generation().candidates, run.totals().cpu_seconds
            counts.setdefault(name, []).append(spent)
    print_head("Arm", "Candidates", "CPU, s", "SHD for each true edge, by seed", "Less the first")
    table = np.array([*losses.values()])
    margin = pooled_margin(table)
    for row, (name, found) in enumerate(losses.items()):
        gap = table[row].mean() - table[0].mean()
        difference = Interval(gap, gap - margin, gap + margin) if seeds > 1 else Interval(gap)
        print_row(
            name,
            *(f"{mean:.0f}" for mean in np.mean(counts[name], axis=0)),
            ", ".join(f"{loss:.3f}" for loss in found),
            shown(difference, "+.3f") if row else "",
        )


def pooled_margin(table):
    """Half the 95% interval of a difference between two arms, from a two-way analysis of variance.

    Two arms alone, on three seeds, would leave two degrees of freedom.
    """
    arms, seeds = table.shape
    freedom = max((arms - 1) * (seeds - 1), 1)
    residuals = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean()
    return stdtrit(freedom, 0.975) * np.sqrt(2 * (residuals**2).sum() / freedom / seeds)


def evolve(folder, config, cpu_seconds, options):
    def stop_when_spent(progress):
        with lsfe.Run(folder) as run:
            if run.totals().cpu_seconds >= cpu_seconds and run.best:
                (folder / STOP_REQUEST).touch()

    print(f"Working on {folder}", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    with contextlib.suppress(Stopped):
        lsfe.run(config, folder, generations=10_000, progress=stop_when_spent, **options)
    with lsfe.Run(folder) as run:
        (folder / "best.py").write_text(run.best.code)


def mean_loss(score, worlds):
    stored = score.with_suffix(f".{worlds}.json")
    if not stored.exists():
        options = ("--search", "tabu", "--worlds", worlds, "--json")
        stored.write_bytes(output_of("evaluate", score, *options))
    summary = json.loads(stored.read_text())
    pairs = zip(summary["results"][0]["per_world"], summary["worlds"], strict=True)
    return np.mean([measures["shd"] / max(world["edges"], 1) for measures, world in pairs])


if __name__ == "__main__":
    main()
