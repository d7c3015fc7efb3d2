"""The `lsfe` command. Each module of this package is one subcommand, imported when it is used."""

import atexit
import gc
import importlib
import pkgutil
from collections import UserDict
from typing import Any

import click

from lsfe.cli._output import failures_in_one_line


class _Commands(UserDict[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return importlib.import_module(self.data[name]).command


class _Group(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with failures_in_one_line(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with failures_in_one_line(ctx):
            return super().invoke(ctx)


_NAMES = [each.name for each in pkgutil.iter_modules(__path__) if not each.name.startswith("_")]


@click.group(
    "lsfe",
    cls=_Group,
    commands=_Commands({name: f"{__name__}.{name}" for name in _NAMES}),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="lsfe")
def main() -> None:
    """Evolve score functions for causal structure learning, and learn graphs with them.

    \b
    Learn a graph from your table:   lsfe learn data.csv --out graph.csv
    Evolve a score for that table:   lsfe run --like data.csv --out runs/mine
    Save it as a score file:         lsfe export runs/mine --out mine.py

    \b
    Exit codes: 0 done, 1 failed, 2 bad input, 3 bad score,
    4 the model endpoint failed, 5 the cluster failed, 130 stopped.
    A run can be resumed after any of them. Each command has its own --help.
    """
    # Collecting among the libraries' objects, as they load and at exit, would cost 0.2 s.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
