"""Real runs with the built-in proposer: what they cost, and how their best does on new worlds.

    python scripts/evolution/runs.py --out DIR [--only default] [--generations 2]

`default` is the README's run, and the others specialise on a domain. Each best score then meets
the shipped one under the default search, on worlds that the run never met. The default run's also
meets the published networks. Those, and the table of `like-sachs`, need ../shared/data.
"""

import contextlib
import sys
import time
from pathlib import Path

import click
import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

import lsfe
from lsfe.config import load_config
from lsfe.runs.verdict import verdict
from reporting import print_head, print_row, shown_ratio
from running import FreshWorlds, cpu_seconds, lsfe_command

SHARED = Path(__file__).parents[3] / "shared" / "data"
DOMAINS = {
    "paper": '[[worlds]]\ntype = "discrete"',
    "faults": 'preset = "faults"',
    "ratings": 'preset = "ratings"',
    "counts": 'preset = "counts"',
    "short": 'preset = "short"',
    "short-measurements": 'preset = "short"\ndata = "continuous"',
    "like-sachs": f"like = '{SHARED / 'real' / 'sachs.tsv'}'",
}


def timed_run(folder, config, options):
    """Seconds on the clock, and CPU seconds of all its processes."""
    arguments = ["run", "--out", folder, *options]
    if config:
        folder.with_suffix(".toml").write_text(config)
        arguments.append(folder.with_suffix(".toml"))
    started, used = time.perf_counter(), 0.0
    process = psutil.Popen(lsfe_command(*arguments), stdout=sys.stderr)
    while process.poll() is None:
        used = max(used, cpu_seconds(process))
        with contextlib.suppress(psutil.TimeoutExpired):
            process.wait(1)
    return f"{time.perf_counter() - started:.0f}", f"{used:.0f}"


def over_champion(run, config, worlds):
    if run.best == run.champion:
        return "the same score"
    fresh = FreshWorlds(config)
    return shown_ratio(
        *(fresh.losses(c.code, "iterated", worlds) for c in (run.best, run.champion))
    )


@click.command(help=__doc__)
@click.option("--out", required=True, type=click.Path(path_type=Path), help="A folder for runs.")
@click.option("--only", multiple=True, type=click.Choice(["default", *DOMAINS]))
@click.option("--generations", default=2, show_default=True, help="For each domain.")
@click.option("--worlds", default=200, show_default=True, help="To measure each best score on.")
@click.option("--workers", default=2, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(out, only, generations, worlds, workers, seed):
    out.mkdir(parents=True, exist_ok=True)
    print_head(
        "Run", "Clock, s", "CPU, s", "Candidates", "Errors over the shipped score's", "Verdict"
    )
    for name in only or ["default", *DOMAINS]:
        if name == "like-sachs" and not SHARED.is_dir():
            continue
        config = f"generations = {generations}\n{DOMAINS[name]}" if name in DOMAINS else ""
        costs = timed_run(out / name, config, ["--workers", workers, "--seed", seed])
        with lsfe.Run(out / name) as run:
            ratio = over_champion(run, load_config(stored=run.config), worlds)
            print_row(name, *costs, run.last_generation().candidates, ratio, verdict(run))
            if name == "default" and SHARED.is_dir():
                paths = sorted(SHARED.glob("*/*.bif*"))
                network = {"type": "network", "rows": [500, 2000], "splits": "test"}
                published = load_config({"worlds": [network | {"path": str(p)} for p in paths]})
                ratio = over_champion(run, published, 2 * len(paths))
                print_row("Its best, on published networks", "", "", "", ratio, "")


if __name__ == "__main__":
    main()
