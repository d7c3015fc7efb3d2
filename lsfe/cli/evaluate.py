"""`lsfe evaluate`: compare scores and searches where the true graph is known."""

import json
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lsfe.cli._options import SEARCH_KEYS, search_options, take_table_options
from lsfe.cli._output import tell
from lsfe.cli._sandboxes import start_sandboxes
from lsfe.cli._worlds import chosen_config, world_options
from lsfe.cores import evaluating_threads
from lsfe.errors import InputError, ScoreError

if TYPE_CHECKING:
    from lsfe.evaluation.comparison import Contest, Entry
    from lsfe.tables import Table
    from lsfe.worlds import World

DEFAULT_WORLDS = 30
MOST_WORLDS = 100_000
_READ_BY_HIDDEN = ("test", "level")


@click.command("evaluate")
@click.argument("scores", nargs=-1, metavar="[SCORE]...")
@click.option(
    "--search",
    "searches",
    multiple=True,
    metavar="NAME",
    help="As in `lsfe learn`. Repeatable.  [default: the config's, or iterated]",
)
@world_options
@click.option(
    "--worlds",
    "count",
    type=click.IntRange(1, MOST_WORLDS),
    metavar="N",
    help=f"How many to draw.  [default: the config's test_worlds, or {DEFAULT_WORLDS}]",
)
@click.option("--table", type=click.Path(path_type=Path), help="Your table, in place of worlds.")
@click.option("--truth", type=click.Path(path_type=Path), help="That table's known graph.")
@click.option("--directed", is_flag=True, help="Direct every edge, and compare with the true DAG.")
@click.option("--hidden", is_flag=True, help="Allow hidden causes, and compare ancestral graphs.")
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Of the worlds and the searches.")
@search_options
@click.option("--json", "as_json", is_flag=True, help="All metrics, intervals and worlds.")
def command(
    scores: tuple[str, ...],
    searches: tuple[str, ...],
    count: int | None,
    table: Path | None,
    truth: Path | None,
    directed: bool,
    hidden: bool,
    seed: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Compare scores and searches on data whose true graph is known.

    A SCORE is a name, such as bic (the default) or bic:penalty=1, or a score file. Each runs under
    each search on the same worlds, and is paired with the first. SHD counts the pairs of nodes on
    which the found graph is wrong, and AID is the share of causal effects that its adjustment sets
    get wrong. The empty graph is shown as a floor.

    \b
    lsfe evaluate bic k2 mine.py
    lsfe evaluate bic --search ges --search ges+c --search pc --preset cancelling
    lsfe evaluate bic evolved --like data.csv
    lsfe evaluate bic evolved --table data.csv --truth graph.csv
    """
    start_sandboxes(scores, searches, 1 if table else evaluating_threads(count or DEFAULT_WORLDS))
    from lsfe.config import load_config
    from lsfe.config.tables import WarmSearch
    from lsfe.discovery.searches.settings import notes_on_unread
    from lsfe.evaluation.comparison import entries_for, hold_contest, oriented, with_hidden_causes
    from lsfe.evaluation.comparison_report import as_text, summary_of
    from lsfe.learning.learner import notes_on_unread_score
    from lsfe.worlds import draw_world
    from lsfe.worlds.plan import fresh_plan

    if directed and hidden:
        raise InputError("a DAG has no place for hidden causes; leave out --directed or --hidden")
    changes = {key: value for key in SEARCH_KEYS if (value := options.pop(key)) is not None}
    if table or truth:
        reading = take_table_options(options) | {"kind": options.pop("data")}
        if not (table and truth) or count or any(options.values()):
            raise InputError("give --table with --truth, and no option that chooses worlds")
    config = load_config() if table else chosen_config(**options)
    seed, fitness = config.seed if seed is None else seed, config.fitness
    named = fitness.settings_of(searches or fitness.test_searches)
    if any(isinstance(each, WarmSearch) for each in named):
        raise InputError("only a run's training can be warm; leave out `,warm`")
    entries = entries_for(scores or ["bic"], [replace(each, **changes) for each in named])
    doubtful = [key for key in changes if not (hidden and key in _READ_BY_HIDDEN)]
    names = [each.name for each in named]
    for note in notes_on_unread(doubtful, names) + (notes_on_unread_score(names) if scores else []):
        tell(note)

    def world_at(index: int) -> "World":
        world = draw_world(*fresh_plan(config.worlds, seed, index))
        return replace(world, identifiable=True) if directed else world

    if table and truth:
        learning = {"seed": seed, "dag": directed, "hidden": hidden}
        contest = _on_table(entries, table, truth, reading, learning)
    else:
        count = count or (fitness.test_worlds if options["config"] else DEFAULT_WORLDS)
        orientation = with_hidden_causes if hidden else partial(oriented, dag=directed)
        contest = hold_contest(entries, world_at, count, seed, tell, orientation)
    summary = summary_of(contest)
    if as_json or not all(entry.error for entry in entries):
        click.echo(json.dumps(summary, indent=2) if as_json else as_text(summary))
    if failures := [f"{entry.label}: {entry.error}" for entry in entries if entry.error]:
        raise ScoreError("; ".join(failures))


def _on_table(
    entries: "list[Entry]",
    path: Path,
    truth: Path,
    reading: dict[str, Any],
    learning: dict[str, Any],
) -> "Contest":
    """`reading` and `learning` are `lsfe learn`'s options for the table, and for the rest."""
    from lsfe.discovery import SEARCHES, SearchSettings
    from lsfe.evaluation.comparison import contest_on_table
    from lsfe.learning import LearnedGraph, learn
    from lsfe.tables import encode
    from lsfe.worlds.margins import opened

    raw, encoding = opened(path, reading)
    hidden = learning["hidden"]
    world = _known_world(encode(raw, **encoding), path.name, truth, learning["dag"], hidden)
    tell_once = cache(tell)

    def learn_with(score: str, search: SearchSettings) -> LearnedGraph:
        keys = ("max_parents", *SEARCHES[search.name].options, *_READ_BY_HIDDEN * hidden)
        read = {key: getattr(search, key) for key in keys}
        return learn(raw, score, search.name, **encoding, **learning, **read, on_note=tell_once)

    return contest_on_table(entries, world, learn_with, tell, hidden)


def _known_world(table: "Table", name: str, truth: Path, directed: bool, hidden: bool) -> "World":
    import numpy as np

    from lsfe.graphs import extension_of, is_acyclic
    from lsfe.graphs.marks import allows_hidden_causes, without_marks
    from lsfe.graphs.reading import read_marks
    from lsfe.worlds import World

    marks = read_marks(truth, table.names)
    if allows_hidden_causes(marks):
        if not hidden:
            raise InputError(f"{truth} has edges that allow for hidden causes; add --hidden")
        return World(table.dataset, np.triu(marks != 0), name, False, table.names, marks=marks)
    graph = without_marks(marks)
    dag, is_dag = extension_of(graph) if is_acyclic(graph) else None, not (graph & graph.T).any()
    if dag is None:
        raise InputError(f"{truth} is no DAG, nor the pattern of one; remove its cycles")
    if directed and not is_dag:
        raise InputError(f"{truth} has undirected edges; direct them, or leave out --directed")
    partly = is_dag and table.kind != "discrete"
    return World(table.dataset, dag, name, directed, table.names, partly_identifiable=partly)
