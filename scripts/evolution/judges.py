"""How well each cheap search agrees with the default one, over a dozen good scores.

    python scripts/evolution/judges.py --out DIR [--data discrete] [--worlds 300] [--champion SCORE]

The scores are the champion and variants of it by the built-in proposer. One that makes over 1.5
times its errors under `hc` on other worlds is not good, and is left out. Losses are kept in DIR,
where `planted.py` reads them.
"""

import itertools
import sys
from pathlib import Path

import click
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from lsfe.config import load_config
from lsfe.evolution.proposers.builtin import BuiltinProposer
from lsfe.evolution.proposers.interface import Example, Request
from lsfe_prompts import extract_score
from reporting import print_head, print_row
from running import FreshWorlds

SCORES = 12
GOOD = 1.5
DEFAULT = "iterated"
WARM = "iterated:effort=0.02,warm"
JUDGES = ("tabu", "iterated:effort=0.02", WARM)


def good_scores(config):
    champion, others = config.champion.code, FreshWorlds(config, seed=1)
    bar = GOOD * others.losses(champion, "hc", 40).mean()
    yield champion
    for seed in itertools.count():
        operator = ("parameter-mutation", "structural-mutation")[seed % 2]
        request = Request(operator, config.data, (Example("", champion),), seed)
        code = extract_score(BuiltinProposer().propose(request).text, "stop")
        if others.losses(code, "hc", 40).mean() < bar:
            yield code


def recorded(folder, search):
    """Losses, scores by worlds, and the CPU seconds of one search."""
    with np.load(folder / f"{search}.npz") as stored:
        return stored["losses"], float(stored["seconds"])


@click.command(help=__doc__)
@click.option("--out", required=True, type=click.Path(path_type=Path))
@click.option("--data", default="discrete", show_default=True)
@click.option("--worlds", default=300, show_default=True)
@click.option("--judge", "judges", multiple=True, default=JUDGES, show_default=True)
@click.option("--champion", default="evolved", show_default=True)
def main(out, data, worlds, judges, champion):
    out.mkdir(parents=True, exist_ok=True)
    config = load_config({"data": data, "evolution": {"champion": champion}})
    if unrecorded := [name for name in (*judges, DEFAULT) if not (out / f"{name}.npz").exists()]:
        fresh, codes = FreshWorlds(config), list(itertools.islice(good_scores(config), SCORES))
        for code in codes:
            fresh.losses(code, "hc", worlds)  # Compiling and drawing are not the search's cost.
        before = fresh.cpu_seconds
        fresh.starts(WARM, worlds)
        np.savez(out / "warming.npz", losses=[], seconds=(fresh.cpu_seconds - before) / worlds)
        for search in unrecorded:
            before = fresh.cpu_seconds
            losses = np.array([fresh.losses(code, search, worlds) for code in codes])
            seconds = (fresh.cpu_seconds - before) / losses.size
            np.savez(out / f"{search}.npz", losses=losses, seconds=seconds)
    truth, _ = recorded(out, DEFAULT)
    print_head("Judge", "Champion's loss", "Deviation", "CPU ms a world", "Correlation of means")
    for search in (*judges, DEFAULT):
        losses, seconds = recorded(out, search)
        deviation = np.median((losses[1:] - losses[0]).std(axis=1, ddof=1))
        agreement = correlation(losses, truth) if search != DEFAULT else ""
        figures = f"{losses[0].mean():.3f}", f"{deviation:.3f}", f"{1000 * seconds:.0f}"
        print_row(f"`{search}`", *figures, agreement)
    ratios = truth.mean(axis=1) / truth[0].mean()
    print(
        f"\nWarming takes {1000 * recorded(out, 'warming')[1]:.0f} ms a world, once for all scores."
    )
    print(f"Over the champion, under {DEFAULT}:", *map("{:.2f}".format, sorted(ratios)))


def correlation(losses, truth):
    """With Fisher's 95% interval."""
    r = np.corrcoef(losses.mean(axis=1), truth.mean(axis=1))[0, 1]
    low, high = np.tanh(np.arctanh(r) + np.array([-1.96, 1.96]) / np.sqrt(len(truth) - 3))
    return f"{r:.2f} ({low:.2f} to {high:.2f})"


if __name__ == "__main__":
    main()
