"""`lsfe learn`: a graph from a table."""

import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from lsfe.cli._options import kind_option, search_options, table_options
from lsfe.cli._output import tell
from lsfe.cli._sandboxes import start_sandboxes
from lsfe.discovery.searches.registry import PLAIN_SEARCHES
from lsfe.errors import InputError, ScoreError

PROGRESS_SECONDS = 10


@click.command("learn")
@click.argument("data", type=click.Path(path_type=Path))
@click.option(
    "--out",
    "-o",
    "destinations",
    multiple=True,
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Write .csv, .tsv, .dot, .graphml or .dagitty, or draw .svg, .png or .pdf. Repeatable.",
)
@click.option(
    "--score",
    default="evolved",
    show_default=True,
    metavar="NAME|FILE",
    help="A name such as bic, bdeu, k2, bge or bic:penalty=1, or a score file.",
)
@click.option(
    "--search",
    default="iterated",
    show_default=True,
    metavar="NAME",
    help=f"One of {', '.join(PLAIN_SEARCHES)}. With +c, as in ges+c, it orients with caution.",
)
@click.option("--seed", default=0, show_default=True, help="Of the search and the resamples.")
@click.option("--dag", is_flag=True, help="Direct every edge, even where the data leaves it open.")
@click.option("--hidden", is_flag=True, help="Allow hidden common causes: edges o->, o-o, <->.")
@click.option("--bootstrap", default=0, metavar="N", help="Edge confidence from N resamples.")
@click.option("--min-confidence", type=float, metavar="SHARE", help="Keep only edges this sure.")
@click.option("--strength", is_flag=True, help="Add each edge's sign and strength to the table.")
@search_options
@click.option(
    "--require",
    "required",
    multiple=True,
    metavar="EDGE|FILE",
    help="An edge that the graph must have, as 'a->b', or a graph file. Repeatable.",
)
@click.option(
    "--forbid",
    "forbidden",
    multiple=True,
    metavar="EDGE|FILE",
    help="'a->b', 'a--b' for both ways, '*->b' for all causes, or a graph file. Repeatable.",
)
@click.option(
    "--tier",
    "tiers",
    multiple=True,
    metavar="A,B,...",
    help="Columns that cannot cause those of an earlier --tier. Repeatable.",
)
@click.option("--knowledge", metavar="FILE", help="Tiers and edges in Tetrad's knowledge format.")
@kind_option
@table_options
def command(data: Path, destinations: tuple[Path, ...], **options: Any) -> None:
    """Learn a causal graph from a table.

    DATA is CSV, Excel, Parquet, SPSS, Stata or the like, with a column for each variable. An edge
    is `->` where the data or your knowledge gives its direction, and `--` where it is open. Unless
    --out names a file for them, the edges are printed as CSV.

    \b
    Examples:
      lsfe learn data.csv --out graph.csv --out graph.svg
      lsfe learn data.csv --score bic --search ges --bootstrap 100
      lsfe learn data.xlsx --tier age,sex --tier smoking --require 'smoking->cancer'
    """
    _start_other_processes(options["score"], options["search"])
    from lsfe.graphs.writing import PICTURES, check_destination
    from lsfe.learning import learn
    from lsfe.tables import read_table

    inputs = [data, options["score"], *options["required"], *options["forbidden"]]
    inputs += filter(None, [options["knowledge"]])
    for path in destinations:
        check_destination(path)
        if path.resolve() in (Path(each).resolve() for each in inputs):
            raise InputError(f"{path} is one of the inputs; give --out another name")
    # Python cannot act on Ctrl-C inside a compiled search, and there is nothing to clean up.
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        sheet, encoding = options.pop("sheet"), options.pop("encoding")
        # Given the path, `learn` frees the cells as they were read before it searches.
        table = data if sheet is encoding is None else read_table(data, sheet, encoding)
        result = learn(table, **options, progress=_progress_display(), on_note=tell)
    except ScoreError as error:
        raise ScoreError(f"the score {options['score']} failed: {error}") from None
    finally:
        signal.signal(signal.SIGINT, handler)
    tell(f"Found {result.summary}.")
    if all(path.suffix.lower() in PICTURES for path in destinations):
        click.echo(result.to_csv().encode(), nl=False)
    # Drawing comes last, since a graph can be too large for it.
    for path in sorted(destinations, key=lambda path: path.suffix.lower() in PICTURES):
        result.save(path)
        tell(f"Wrote {path}")


def _start_other_processes(score: str, search: str) -> None:
    """They take as long to load as this one does, so all load at once."""
    from lsfe.discovery.compiler.native.cache_folder import has_entries

    if search == "iterated" and not has_entries():
        from lsfe.discovery.compiler.ahead import starting_compilers

        click.get_current_context().with_resource(starting_compilers())
    start_sandboxes([score], [search])


def _progress_display() -> Callable[[int, int], None]:
    """One line that a terminal keeps fresh; elsewhere, a line now and then."""
    started = shown = time.monotonic()
    live = sys.stderr.isatty()

    def show(done: int, total: int) -> None:
        nonlocal started, shown
        now = time.monotonic()
        if done == 1:
            started = now
        if live or done in (1, total) or now - shown > PROGRESS_SECONDS:
            shown = now
            left = (now - started) / max(1, done - 1) * (total - done)
            line = f"Resample {done} of {total}" + (f", {left:.0f} s left" if left >= 1 else "")
            click.echo(f"\r{line}\x1b[K" if live else line, nl=not live or done == total, err=True)

    return show
