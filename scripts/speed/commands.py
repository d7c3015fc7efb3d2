"""Time the commands and the public Python calls on small and large inputs, as a Markdown table.

Each PATTERN is a regular expression, such as '^status', that picks rows by their first two cells.
The script needs Linux, and 2 GB in its folder.
"""

import contextlib
import functools
import itertools
import os
import re
import shlex
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

import lsfe
from evolution.storage import made_up_run
from lsfe.scores import resolve_score
from lsfe.worlds import draw_world, preset
from lsfe.worlds.families import DiscreteFamily, LinearFamily
from lsfe.worlds.writing import table_bytes
from reporting import print_head, print_row

SEED = 7000
REPEAT_FOR_SECONDS, MOST_REPEATS = 1.5, 5
TABLES = ("dirichlet", "skewed", "noisy-max", "ordinal")
MIXED = preset("mixed")[0]
FAMILIES = {
    "words": DiscreteFamily(tables=TABLES),
    "dense words": DiscreteFamily(graph="er"),
    "measurements": LinearFamily(noise=("gaussian", "gumbel", "uniform")),
    "mixed": MIXED,
    "mixed with gaps": preset("gaps")[0],
    "experiments": preset("experiments")[0],
    "mixed in groups": MIXED,
}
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
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    kilobytes: float


class Row(NamedTuple):
    """`first` runs before the timing, and the timing is done at `least` this often."""

    job: str
    given: object
    measure: Callable[[], Cost]
    least: int = 1
    first: Callable[[], object] = lambda: None


class Table(NamedTuple):
    """One generated world. Unless it is dense, its mean degree is 3."""

    form: str
    columns: int
    rows: int

    def __str__(self) -> str:
        return f"{self.form}, {self.columns:,} by {self.rows:,}"

    def path(self) -> str:
        path = Path("..", re.sub(r"\W+", "-", str(self)) + ".csv")
        if not path.exists():
            family, shape = FAMILIES[self.form], {"nodes": self.columns, "rows": self.rows}
            shape |= {} if "dense" in self.form else {"degree": 3}
            given = family.model_dump(exclude_unset="dense" in self.form)
            world = draw_world(type(family)(**given | shape), SEED)
            dataset = replace(world.dataset, values=world.dataset.values.round(5))
            path.write_bytes(table_bytes(replace(world, dataset=dataset), ".csv"))
            if "groups" in self.form:
                frame = pd.read_csv(path)
                frame.assign(unit=frame.index // 5).to_csv(path, index=False)
        return str(path)

    def frame(self) -> pd.DataFrame:
        frame = pd.read_csv(self.path())
        return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))


USUAL, MEASURED = Table("words", 30, 5000), Table("measurements", 30, 5000)
SMALL, LARGE = Table("mixed", 20, 1000), Table("mixed", 100, 10_000)
FIRST = [Table(form, 8, 200) for form in ("words", "measurements", "mixed")]


def command(*words: Any, cold: bool = False, one_core: bool = False) -> Callable[[], Cost]:
    """A command's time from start to exit, and the peak memory of its largest process.

    A word may be several words, or a function that prepares an input and returns its name.
    """

    def measure() -> Cost:
        line = " ".join(str(word() if callable(word) else word) for word in words)
        python = click.get_current_context().params["python"]
        launch = [sys.executable, "-S", "-c", LAUNCHER, python, "-m", "lsfe", *shlex.split(line)]
        if one_core:
            launch[:0] = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
        environment = os.environ | ({"LSFE_CACHE_DIR": new_name()} if cold else {})
        done = subprocess.run(launch, capture_output=True, text=True, env=environment)
        if done.returncode:
            raise click.ClickException(f"lsfe {line}\n{done.stderr}")
        return Cost(*map(float, done.stdout.split()))

    return measure


def call(job: str, table: Table, function: Callable[[pd.DataFrame], Any]) -> Row:
    """A warm call's time in this process, and what it adds to its memory."""
    frame = functools.cache(table.frame)

    def kilobytes(field: str) -> int:
        return int(Path("/proc/self/status").read_text().partition(f"{field}:")[2].split()[0])

    def measure() -> Cost:
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        before, start, cpu = kilobytes("VmRSS"), time.perf_counter(), time.process_time()
        function(frame())
        times = time.perf_counter() - start, time.process_time() - cpu
        return Cost(*times, max(0, kilobytes("VmHWM") - before))

    return Row(job, table, measure, 3, lambda: function(frame()))


def after_interrupt() -> Cost:
    """From Ctrl-C, one second into a bootstrap, until all its threads have ended."""
    frame, sent = USUAL.frame(), []

    def interrupt() -> None:
        sent.extend((time.perf_counter(), time.process_time()))
        os.kill(os.getpid(), signal.SIGINT)

    before = set(threading.enumerate())
    threading.Timer(1, interrupt).start()
    with contextlib.suppress(KeyboardInterrupt):
        lsfe.learn(frame, bootstrap=10_000)
    for thread in set(threading.enumerate()) - before:
        thread.join()
    return Cost(time.perf_counter() - sent[0], time.process_time() - sent[1], 0)


def new_name() -> str:
    return tempfile.mkdtemp(dir=".") + "/new"


def written(name: str, text: str) -> str:
    Path(name).write_text(text)
    return name


def score_file(kind: str = "discrete") -> str:
    return written(f"{kind}.py", resolve_score("evolved", kind).source)


@functools.cache
def large_run() -> str:
    (folder := Path(new_name())).mkdir()
    made_up_run(folder, 5000)
    return str(folder)


def learn(table: Table, options: str = "", least: int = 1) -> Row:
    return Row(f"learn {options}".strip(), table, command("learn", table.path, options), least)


def learning_rows() -> Iterator[Row]:
    for table in FIRST:
        cold = command("learn", table.path, cold=True)
        yield Row("learn", f"{table}; nothing compiled yet", cold, 3)
    yield from map(learn, (*FIRST, USUAL, MEASURED, SMALL, LARGE))
    yield learn(Table("words", 1000, 10_000), least=3)
    yield learn(Table("words", 50, 1_000_000))
    for table in (
        Table("dense words", 50, 5000),
        Table("measurements", 1000, 10_000),
        Table("measurements", 50, 1_000_000),
        Table("mixed", 200, 100_000),
    ):
        yield learn(table)
        yield Row("learn", f"{table}; on one core", command("learn", table.path, one_core=True))
    yield learn(Table("words", 1000, 10_000), "--score bic --search hc")
    for table, kind in ((USUAL, "discrete"), (MEASURED, "continuous")):
        mine = command("learn", table.path, "--score", partial(score_file, kind))
        yield Row("learn --score FILE", f"{table}; from its second use", mine, 3, mine)


def feature_rows() -> Iterator[Row]:
    for form, options in (
        ("mixed with gaps", ""),
        ("experiments", "--interventions interventions"),
        ("mixed in groups", "--group unit"),
        ("mixed", "--hidden"),
        ("mixed", "--strength"),
        ("mixed", "--out graph.svg"),
        ("mixed", "--bootstrap 10"),
    ):
        for table in (SMALL, LARGE):
            yield learn(table._replace(form=form), options)
    for table in (SMALL, LARGE):
        yield Row("sample --like", table, command("sample --like", table.path))


def other_command_rows() -> Iterator[Row]:
    yield Row("--help", "", command("--help"))
    million = command("sample --nodes 50 --rows 1000000 --force --out sample.csv")
    yield Row("sample", "50 by 1,000,000", million, 3)
    yield Row("evaluate evolved", "the default worlds", command("evaluate evolved"))
    mine = command("evaluate", score_file)
    yield Row("evaluate FILE", "the default worlds; from its second use", mine, 1, mine)
    yield Row("check", "`bic`", command("check bic"))
    small = command("run", partial(written, "small.toml", SMALL_CONFIG), "--out", new_name)
    yield Row("run", "one generation of 4 tiny worlds; from its second use", small, 1, small)
    for words in ("status", "report"):
        yield Row(words, "a made-up run of 5,000 candidates", command(words, large_run))


def call_rows() -> Iterator[Row]:
    for table in (FIRST[0], USUAL, MEASURED, SMALL):
        yield call("lsfe.learn(frame)", table, lsfe.learn)
    yield call('lsfe.learn(frame, "bic", "hc")', USUAL, lambda f: lsfe.learn(f, "bic", "hc"))
    penalties = itertools.count(1, 1e-3)

    def with_new_constants(frame: pd.DataFrame) -> None:
        for penalty in itertools.islice(penalties, 100):
            lsfe.learn(frame, f"bic:penalty={penalty}", "hc")

    yield call('lsfe.learn(frame, "bic:penalty=X", "hc")', FIRST[0], with_new_constants)._replace(
        given=f"{FIRST[0]}; 100 new values"
    )
    given = f"{USUAL}; from Ctrl-C to its end"
    yield Row("lsfe.learn(frame, bootstrap=N)", given, after_interrupt, 5)


def repeated(row: Row) -> list[Cost]:
    row.first()
    costs: list[Cost] = []
    while len(costs) < row.least or (
        len(costs) < MOST_REPEATS and sum(cost.seconds for cost in costs) < REPEAT_FOR_SECONDS
    ):
        costs.append(row.measure())
    return costs


def rounded(seconds: float) -> str:
    return np.format_float_positional(seconds, precision=2, fractional=False, trim="-")


def compile_everything() -> None:
    """So that only the rows that say so include compiling."""
    for table in (*FIRST, SMALL._replace(form="mixed with gaps")):
        lsfe.learn(table.frame(), hidden=True)
        lsfe.learn(table.frame(), "bic", "hc")
        lsfe.learn(table.frame(), "aic", "hc")  # It ranks parents in wide tables.
    lsfe.learn(FIRST[2].frame(), search="tabu", effort=1000)  # So long a search has aides.


@click.command(help=__doc__)
@click.argument("patterns", nargs=-1, metavar="[PATTERN]...")
@click.option("--folder", type=click.Path(exists=True), help="Keeps the tables for next time.")
@click.option("--python", default=sys.executable, help="Of another install, for the commands.")
def main(patterns: tuple[str, ...], folder: str | None, python: str) -> None:
    with contextlib.ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="ignore", category=lsfe.LearningWarning))
        home = folder or stack.enter_context(tempfile.TemporaryDirectory())
        stack.callback(shutil.rmtree, scratch := Path(tempfile.mkdtemp(dir=home)).resolve())
        stack.enter_context(contextlib.chdir(scratch))
        compile_everything()
        print_head("Command or call", "Input", "Seconds", "Range", "Runs", "CPU seconds", "Peak MB")
        for row in (*learning_rows(), *feature_rows(), *other_command_rows(), *call_rows()):
            if any(re.search(pattern, f"{row.job} {row.given}") for pattern in patterns or [""]):
                seconds, cpu_seconds, kilobytes = zip(*repeated(row), strict=True)
                spread = f"{rounded(min(seconds))} to {rounded(max(seconds))}"
                print_row(
                    f"`{row.job}`",
                    row.given,
                    rounded(statistics.median(seconds)),
                    spread if len(seconds) > 1 else "",
                    len(seconds),
                    rounded(statistics.median(cpu_seconds)),
                    f"{max(kilobytes) / 1024:,.0f}",
                )


if __name__ == "__main__":
    main()
