"""Time every command and public Python call on a small and a large input, as a Markdown table.

Each PATTERN is a regular expression, such as '^status', that picks rows by their first two cells.
The script needs Linux, and 2 GB in the temporary folder.
"""

import contextlib
import functools
import itertools
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter, methodcaller
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet

import lsfe
from benchmark_storage import made_up_run, resuming
from lsfe.dataset import Kind
from lsfe.discovery import warm_up
from lsfe.scores import resolve_score
from lsfe.worlds import draw_world
from lsfe.worlds.families import DiscreteFamily, LinearFamily
from reporting import print_head, print_row
from running import lsfe_command

COVID = Path(__file__).resolve().parents[2] / "shared/data/covid/quartiles.csv"
SEED = 7000
REPEAT_FOR_SECONDS = 1.0
MOST_REPEATS = 25
MIXED = ("dirichlet", "skewed", "noisy-max", "ordinal")
SMALL_CONFIG = """
generations = 1
worlds = [{ type = "discrete", nodes = 8, rows = 300 }]
evolution = { initial = 3, population = 3, operators = { crossover = 1, structural_mutation = 1 } }
fitness = { stages = [4], validation_worlds = 4, test_worlds = 4 }
tuning = { steps = 0 }
"""
# A child's peak starts at its parent's size, so a small process starts the command.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""

_serial_numbers = itertools.count()


class Cost(NamedTuple):
    seconds: float
    kilobytes: float


Row = tuple[str, str, Callable[[], Cost]]


class Table(NamedTuple):
    """A generated table, whose `form` is "words", "many levels" or "measurements"."""

    form: str
    columns: int
    rows: int
    suffix: str = ".csv"

    def __str__(self) -> str:
        stored = "" if self.suffix == ".csv" else ", Parquet"
        return f"{self.form}, {self.columns:,} by {self.rows:,}{stored}"

    @property
    def kind(self) -> Kind:
        return "continuous" if self.form == "measurements" else "discrete"

    def frame(self) -> pd.DataFrame:
        shape = {"nodes": self.columns, "rows": self.rows, "degree": 3}
        family = {
            "words": DiscreteFamily(**shape, tables=MIXED),
            "many levels": DiscreteFamily(**shape, tables=MIXED, level_choices=(2, 5, 12, 30, 50)),
            "measurements": LinearFamily(**shape, noise=("gaussian", "gumbel", "uniform")),
        }[self.form]
        world = draw_world(family, SEED)
        columns = world.dataset.values.round(5).T
        if self.kind == "discrete":
            columns = map(pd.Categorical.from_codes, columns, world.labels)
        return pd.DataFrame(dict(zip(world.names, columns, strict=True)))

    def path(self) -> str:
        name = re.sub(r"\W+", "-", str(self)) + self.suffix
        if not Path(name).exists():
            write = csv.write_csv if self.suffix == ".csv" else parquet.write_table
            write(pa.table(self.frame()), name)
        return name


TINY, USUAL = Table("words", 8, 200), Table("words", 30, 5000)
WIDE, TALL = Table("words", 1000, 10_000), Table("words", 50, 1_000_000)
SHAPES = [(8, 200), (30, 5000), (200, 300), (1000, 10_000), (50, 1_000_000)]


def repeated(measure: Callable[[], Cost]) -> Cost:
    """The median time and the largest memory of as many measurements as fit in a second."""
    costs = [measure()]
    while sum(cost.seconds for cost in costs) < REPEAT_FOR_SECONDS and len(costs) < MOST_REPEATS:
        costs.append(measure())
    seconds, kilobytes = zip(*costs, strict=True)
    return Cost(statistics.median(seconds), max(kilobytes))


def once(*words: Any, **environment: str) -> Cost:
    """A command's time from start to exit, and the peak memory of its largest process.

    A word may be several words, or a function that prepares an input and returns its name.
    """
    arguments = shlex.split(" ".join(str(word() if callable(word) else word) for word in words))
    launch = [sys.executable, "-S", "-c", LAUNCHER, *lsfe_command(*arguments)]
    done = subprocess.run(launch, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        raise click.ClickException(f"lsfe {shlex.join(arguments)}\n{done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def command(*words: Any) -> Callable[[], Cost]:
    return partial(repeated, partial(once, *words))


def call(function: Callable[..., Any], *inputs: Callable[[], Any]) -> Callable[[], Cost]:
    """A call's time in this process, and what it adds to its memory. The inputs are not timed."""

    def kilobytes(field: str) -> int:
        return int(Path("/proc/self/status").read_text().partition(f"{field}:")[2].split()[0])

    def measure(values: list[Any]) -> Cost:
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        before, start = kilobytes("VmRSS"), time.perf_counter()
        function(*values)
        return Cost(time.perf_counter() - start, max(0, kilobytes("VmHWM") - before))

    return lambda: repeated(partial(measure, [each() for each in inputs]))


def new_name(suffix: str = "") -> str:
    return f"new-{next(_serial_numbers)}{suffix}"


def written(name: str, text: str) -> str:
    Path(name).write_text(text)
    return name


def score_file(name: str, kind: Kind = "discrete") -> str:
    return written(f"{name}-{kind}.py", resolve_score(name, kind).source)


def small_config() -> str:
    return written("small.toml", SMALL_CONFIG)


@functools.cache
def small_run() -> str:
    once("run", small_config, "--out", name := new_name())
    return name


@functools.cache
def large_run() -> str:
    (folder := Path(new_name())).mkdir()
    made_up_run(folder, 20_000)
    return str(folder)


def copy_of(run: Callable[[], str]) -> Path:
    return shutil.copytree(run(), Path(new_name()))


def stopping(run: Callable[[], str]) -> Cost:
    """`lsfe stop`, once the run's workers have begun to answer."""
    with resuming(folder := copy_of(run), "--generations", 10_000):
        return once("stop", folder)


RUNS = {"a run of one generation": small_run, "a made-up run of 20,000 candidates": large_run}


def learning_rows() -> Iterator[Row]:
    tables = [Table(form, *shape) for form in ("words", "measurements") for shape in SHAPES]
    for table in (*tables, Table("many levels", 25, 20_000)):
        yield "learn", str(table), command("learn", table.path)
    if COVID.exists():
        yield "learn", "COVID-19, 18 by 866", command("learn", shlex.quote(str(COVID)))
    for table in (TINY, Table("measurements", 8, 200)):
        cold = partial(once, "learn", table.path, LSFE_CACHE_DIR=new_name())
        yield "learn", f"{table}; nothing compiled yet", cold
    for table in (TINY, USUAL, Table("measurements", 30, 5000)):
        mine = partial(score_file, "evolved", table.kind)
        yield "learn --score FILE", str(table), command("learn", table.path, "--score", mine)
    quick = "--score bic --search hc"
    for options, chosen in {
        "--search boss": [USUAL, Table("words", 200, 300)],
        quick: [
            TINY,
            WIDE,
            TALL,
            TALL._replace(suffix=".parquet"),
            TALL._replace(form="measurements"),
        ],
        f"{quick} --out graph.svg": [TINY, Table("words", 200, 300)],
        f"{quick} --bootstrap 200": [USUAL],
        "--bootstrap 20": [TINY],
    }.items():
        for table in chosen:
            yield f"learn {options}", str(table), command("learn", table.path, options)


def other_command_rows() -> Iterator[Row]:
    yield "--help", "", command("--help")
    yield "init", "", command("init")
    for nodes, rows in ((8, 200), (50, 1_000_000)):
        size = f"--nodes {nodes} --rows {rows} --force --out sample.csv --truth truth.csv"
        yield "sample", f"{nodes} by {rows:,}", command("sample", size)
    for label, worlds in {
        "3 worlds of 8 by 200": "--worlds 3 --nodes 8 --rows 200",
        "the default 30 worlds": "",
        "5 worlds of 100 by 20,000": "--worlds 5 --nodes 100 --rows 20000",
    }.items():
        yield "evaluate bic evolved", label, command("evaluate bic evolved", worlds)
    mine = command("evaluate --worlds 10", partial(score_file, "evolved"))
    yield "evaluate FILE", "10 default worlds", mine
    yield "check", "`bic`", command("check bic")
    yield "check", "`evolved`, as a file", command("check", partial(score_file, "evolved"))
    yield "run", "one generation of 4 tiny worlds", command("run", small_config, "--out", new_name)
    yield "run", "the defaults, generation 0", command("run --generations 0 --out", new_name)
    further = command("resume", partial(copy_of, small_run), "--generations 2")
    yield "resume", "a run of one generation, for one more", further
    for label, run in RUNS.items():
        yield "stop", label, partial(stopping, run)
        formats = [f"export --format {name}" for name in ("lsfe", "numpy", "pgmpy")]
        for words in ("status", "status --json", *formats, "report"):
            yield words, label, command(words, run)


def call_rows() -> Iterator[Row]:
    def own(counts, configurations, rows):
        totals = counts.sum(axis=1, keepdims=True)
        fit = (counts * np.log(np.maximum(counts, 1) / totals)).sum()
        return fit - np.log(rows) * configurations * (counts.shape[1] - 1)

    floats, show = Table("measurements", 30, 5000), methodcaller("_repr_html_")
    for table in (TINY, USUAL):
        yield "lsfe.learn(frame)", str(table), call(lsfe.learn, table.frame)
    for table in (USUAL, TALL):
        quick = partial(lsfe.learn, score="bic", search="hc")
        yield 'lsfe.learn(frame, "bic", "hc")', str(table), call(quick, table.frame)
    for table in (floats, Table("measurements", 1000, 10_000)):
        quick = partial(lsfe.learn, score="bic", search="boss")
        array = partial(lambda table: table.frame().to_numpy(), table)
        yield 'lsfe.learn(array, "bic", "boss")', str(table), call(quick, array)
    for table in (TINY, USUAL):
        learn = partial(lsfe.learn, score=own, search="tabu")
        yield 'lsfe.learn(frame, function, "tabu")', str(table), call(learn, table.frame)
    for table in (TINY, Table("words", 200, 300)):
        graph = functools.cache(
            partial(lambda table: lsfe.learn(table.frame(), "bic", "hc"), table)
        )
        for name, *arguments in (
            ["to_numpy"],
            ["to_frame"],
            ["to_networkx"],
            ["save", "g.graphml"],
        ):
            method = methodcaller(name, *arguments)
            yield f"LearnedGraph.{name}", f"{table.columns} nodes", call(method, graph)
        yield "LearnedGraph", f"{table.columns} nodes, shown in a notebook", call(show, graph)
    evolve = call(lambda config: lsfe.run(config, new_name()).close(), small_config)
    yield "lsfe.run", "one generation of 4 tiny worlds", evolve
    extend = call(lambda run: lsfe.resume(run, generations=2).close(), partial(copy_of, small_run))
    yield "lsfe.resume", "a run of one generation, for one more", extend
    for label, run in RUNS.items():
        yield "Run(folder).best", label, call(partial(with_run, attrgetter("best")), run)
        yield "Run", f"{label}, shown in a notebook", call(partial(with_run, show), run)


def with_run(function: Callable[[lsfe.Run], Any], folder: str) -> None:
    with lsfe.Run(folder) as run:
        function(run)


def rounded(seconds: float) -> str:
    return np.format_float_positional(seconds, precision=2, fractional=False, trim="-")


def compile_everything() -> None:
    """So that only the rows that say so include compiling."""
    warm_up(["discrete", "continuous"], ["tabu", "boss", "iterated"])
    for table, score in itertools.product(
        (TINY, Table("measurements", 8, 200)), ("bic", "evolved")
    ):
        lsfe.learn(table.frame(), score)


@click.command(help=__doc__)
@click.argument("patterns", nargs=-1, metavar="[PATTERN]...")
def main(patterns: tuple[str, ...]) -> None:
    warnings.simplefilter("ignore", lsfe.LearningWarning)
    compile_everything()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        print_head("Command or call", "Input", "Seconds", "Peak MB")
        for job, given, measure in (*learning_rows(), *other_command_rows(), *call_rows()):
            if any(re.search(pattern, f"{job} {given}") for pattern in patterns or [""]):
                seconds, kilobytes = measure()
                print_row(f"`{job}`", given, rounded(seconds), f"{kilobytes / 1024:,.0f}")


if __name__ == "__main__":
    main()
