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
import subprocess
import sys
from pathlib import Path

import click
import numpy as np

import lsfe
from lsfe.errors import Stopped
from lsfe.evaluation.intervals import mean_interval
from lsfe.runs.folder import STOP_REQUEST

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
    print("| Arm | Candidates | CPU, s | SHD for each true edge, by seed | Less the first (95%) |")
    print("| --- " * 5 + "|")
    for name, found in losses.items():
        difference = mean_interval(np.subtract(found, losses["everything on"]))
        shown = "{:+.3f} ({:+.3f} to {:+.3f})".format(*difference) if any(difference) else ""
        by_seed = ", ".join(f"{loss:.3f}" for loss in found)
        candidates, seconds = np.mean(counts[name], axis=0)
        print(f"| {name} | {candidates:.0f} | {seconds:.0f} | {by_seed} | {shown} |")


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
        command = [sys.executable, "-m", "lsfe", "evaluate", score, "--search", "tabu", "--json"]
        stored.write_bytes(subprocess.check_output([*command, "--worlds", str(worlds)]))
    summary = json.loads(stored.read_text())
    pairs = zip(summary["results"][0]["per_world"], summary["worlds"], strict=True)
    return np.mean([measures["shd"] / max(world["edges"], 1) for measures, world in pairs])


if __name__ == "__main__":
    main()
