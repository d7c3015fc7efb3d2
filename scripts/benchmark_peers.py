"""Time `lsfe.learn` beside its fastest peers, on the same tables, with one thread.

Each time is the best of a few warm calls, in CPU seconds, from a table in memory to a graph.
Intervals are 95%, over the worlds. Each peer runs in an environment of its own.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")

import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np

from lsfe import learn
from lsfe.graphs import compare, pattern_of
from lsfe.worlds import draw_world
from lsfe.worlds.families import DiscreteFamily, LinearFamily
from reporting import print_head, print_row, shown_mean, shown_ratio

RUNNERS = Path(__file__).with_name("peers")
REPEATS = 5
# xges holds NumPy back, so it cannot share an environment with the others.
PACKAGES = {"python": ["pybnesian", "flopsearch", "causal-learn"], "xges": ["xges", "numba"]}


def uncompilable_bic(counts, configurations, rows):
    """Numba has no `einsum`."""
    totals = counts.sum(axis=1)
    fit = np.einsum("ij,ij", counts, np.log(np.maximum(counts, 1))) - totals @ np.log(totals)
    return fit - 0.5 * np.log(rows) * configurations * (counts.shape[1] - 1)


@dataclass(frozen=True)
class Row:
    group: str
    search: str
    peer: str
    target: int
    kind: str
    nodes: int
    rows: int = 5000
    worlds: int = 10

    @property
    def score(self):
        if self.group == "custom":
            return uncompilable_bic
        return "bic" if self.kind == "discrete" else "bic:penalty=1"

    def draw(self, count, seed):
        family = DiscreteFamily if self.kind == "discrete" else LinearFamily
        sized = family(nodes=self.nodes, rows=self.rows, degree=4)
        return [draw_world(sized, seed + index) for index in range(count or self.worlds)]


ROWS = [
    Row("hc", "hc", "pybnesian", 4, "discrete", 30),
    Row("hc", "hc", "pybnesian", 4, "discrete", 100),
    Row("hc", "hc", "pybnesian", 4, "discrete", 40, rows=100_000, worlds=4),
    Row("boss", "boss", "flopsearch", 2, "continuous", 30, worlds=30),
    Row("boss", "boss", "flopsearch", 2, "continuous", 100, worlds=20),
    Row("ges", "ges", "xges", 2, "continuous", 30),
    Row("ges", "ges", "xges", 2, "continuous", 100),
    Row("ges", "xges", "xges", 2, "continuous", 30),
    Row("ges", "xges", "xges", 2, "continuous", 100),
    Row("custom", "hc", "bnlearn", 5, "discrete", 30),
    Row("pc-stable", "pc-stable", "bnlearn", 2, "continuous", 30, worlds=5),
    Row("pc-stable", "pc-stable", "bnlearn", 2, "continuous", 100, worlds=2),
    Row("pc-stable", "pc-stable", "bnlearn", 2, "discrete", 30, worlds=5),
    Row("pc-stable", "pc-stable", "bnlearn", 2, "discrete", 100, worlds=2),
    Row("pc-stable", "pc-stable", "causal-learn", 10, "continuous", 30, worlds=5),
    Row("pc-stable", "pc-stable", "causal-learn", 10, "continuous", 100, worlds=2),
]


def command_for(row, environments):
    """How to run the row's peer. Its environment is built if it is not there."""
    if row.peer == "bnlearn":
        folder = environments / "r"
        if not folder.exists():
            if not shutil.which("micromamba"):
                raise click.ClickException(f"install micromamba, or R with bnlearn in {folder}")
            create = ["micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", "r-bnlearn"]
            subprocess.run(create, check=True, stdout=sys.stderr)
        return [folder / "bin" / "Rscript", RUNNERS / "run.R", row.group]
    name = "xges" if row.peer == "xges" else "python"
    python = environments / name / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", environments / name], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PACKAGES[name]], check=True)
    return [python, RUNNERS / "run.py", row.peer]


def theirs(row, worlds, environments):
    """The peer's version, and its seconds and graph for each world."""
    with tempfile.TemporaryDirectory() as folder:
        tables = [Path(folder, f"{index}.csv") for index in range(len(worlds))]
        for table, world in zip(tables, worlds, strict=True):
            np.savetxt(table, world.dataset.values, "%.17g", ",")
        command = [*command_for(row, environments), str(REPEATS), *tables]
        version = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        outputs = [np.loadtxt(table.with_suffix(".out")) for table in tables]
    graphs = [output[1:].reshape(row.nodes, row.nodes) != 0 for output in outputs]
    graphs = [pattern_of(graph) if row.search == "hc" else graph for graph in graphs]
    return version.strip(), [output[0] for output in outputs], graphs


def ours(row, worlds):
    def timed(world):
        start = time.process_time()
        result = learn(world.dataset.values, row.score, row.search, on_note=lambda _: None)
        return time.process_time() - start, result.to_numpy() != 0

    timed(worlds[0])
    results = [min((timed(w) for _ in range(REPEATS)), key=lambda r: r[0]) for w in worlds]
    return zip(*results, strict=True)


@click.command(help=__doc__)
@click.option(
    "--environments",
    type=click.Path(path_type=Path, resolve_path=True),
    default=Path.home() / ".cache" / "lsfe-peers",
    help="The folder of the peers' environments: python, xges and r. Missing ones are built.",
)
@click.option(
    "--only",
    type=click.Choice(sorted({row.group for row in ROWS})),
    multiple=True,
    default=["hc", "boss", "ges", "custom"],
    help="Which rows. The default is all but pc-stable, whose peers take minutes.",
)
@click.option("--worlds", "count", type=click.IntRange(1), help="Worlds for each row.")
@click.option("--seed", default=900_000, help="The first world's seed.")
def main(environments, only, count, seed):
    times = "Peer, ms", "lsfe, ms", "Times faster", "Target"
    print_head("Search", "Data", "Worlds", "Peer", *times, "Peer's SHD", "lsfe's SHD", "Difference")
    for row in ROWS:
        if row.group not in only:
            continue
        worlds = row.draw(count, seed)
        version, peer_seconds, peer_graphs = theirs(row, worlds, environments)
        seconds, graphs = ours(row, worlds)
        peer_errors, errors = (
            np.array(
                [compare(pattern_of(w.truth), g).shd for w, g in zip(worlds, found, strict=True)]
            )
            for found in (peer_graphs, graphs)
        )
        print_row(
            f"`{row.search}`" + (", uncompiled score" if row.group == "custom" else ""),
            f"{row.kind}, {row.nodes} by {row.rows:,}",
            len(worlds),
            f"{row.peer} {version}",
            f"{1000 * np.mean(peer_seconds):.1f}",
            f"{1000 * np.mean(seconds):.1f}",
            shown_ratio(peer_seconds, seconds, ".1f"),
            row.target,
            f"{peer_errors.mean():.1f}",
            f"{errors.mean():.1f}",
            shown_mean(errors - peer_errors, "+.1f"),
        )


if __name__ == "__main__":
    main()
