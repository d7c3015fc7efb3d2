"""`lsfe.learn`: from a table to a graph."""

import warnings
from collections.abc import Callable, Collection, Hashable
from dataclasses import replace
from functools import partial
from numbers import Integral
from os import PathLike
from typing import Any

from lsfe.dataset import Dataset, Kind
from lsfe.discovery import SEARCHES, Found, SearchSettings
from lsfe.discovery.knowledge import within
from lsfe.discovery.pipeline import orient, prepare_table, read_for, related_pairs
from lsfe.discovery.searches.settings import KIND_OF_TEST, notes_on_unread
from lsfe.errors import InputError
from lsfe.graphs import Graph, Marks, extension_of, marks_of
from lsfe.learning import bootstrap as resampling
from lsfe.learning.background import EdgeRules, Tiers, knowledge_of
from lsfe.learning.callables import score_of
from lsfe.learning.compiling import attending_compilation
from lsfe.learning.finders import SearchRequest, open_finders
from lsfe.learning.result import LearnedGraph, check_least_confidence
from lsfe.learning.strengths import Strengths
from lsfe.scores import Score, resolve_score
from lsfe.tables import Missing, Table, TableSource, encode
from lsfe.tables.names import several
from lsfe.wording import counted, listed, quoted

DEFAULT_SCORE = "evolved"
MOST_RESAMPLES = 100_000
MOST_SEED = 2**63 - 1
SHOWN_TRIPLES = 20


class LearningWarning(UserWarning):
    """Something was done with the table, or left open in the graph, that the user should know."""


def learn(
    data: TableSource,
    score: str | PathLike[str] | Callable[..., Any] = DEFAULT_SCORE,
    search: str = "iterated",
    seed: int = 0,
    *,
    dag: bool = False,
    hidden: bool = False,
    effort: float | None = None,
    test: str | None = None,
    level: float | None = None,
    alpha: float | None = None,
    required: EdgeRules = (),
    forbidden: EdgeRules = (),
    tiers: Tiers = (),
    knowledge: str | PathLike[str] | None = None,
    max_parents: int | None = None,
    kind: Kind | None = None,
    bins: int | None = None,
    missing: Missing | None = None,
    empty: Collection[str] = (),
    categorical: Collection[Hashable] = (),
    ignore: Collection[Hashable] = (),
    interventions: Hashable | None = None,
    group: Hashable | None = None,
    bootstrap: int = 0,
    min_confidence: float | None = None,
    strength: bool = False,
    progress: resampling.Progress | None = None,
    on_note: Callable[[str], None] | None = None,
) -> LearnedGraph:
    """Learn a causal graph from a pandas frame, an array or a table's file.

    The result is the pattern, plus the directions that knowledge implies or that non-Gaussian
    noise clearly identifies. Raises InputError for bad input, and ScoreError for a bad score.

    Args:
        score: A name such as "bic:penalty=1", a score file (run in the sandbox), or a callable
            (run in this process).
        search: A name such as "hc", "ges", "boss" or "pc-stable".
        dag: Direct every edge, even those whose direction the data leaves open.
        hidden: Allow hidden common causes. The result is then a partial ancestral graph.
        effort: Multiplies the work of the searches that go on past a local optimum.
        test: The independence test: "fisher-z", "chi-square" or "g2".
        level: The significance level of independence tests.
        alpha: The conservative rule's threshold, from 0 (CPC) to 0.5 (the majority rule).
        required, forbidden: Edges, as pairs, as text such as "a->b" and "*->age", or as files.
        tiers: Groups of columns, earliest first. No edge leads into an earlier tier.
        knowledge: A file of tiers, forbidden and required edges, in Tetrad's format.
        kind: Takes every column as "discrete" or as "continuous".
        bins: How many quantile bins a measurement gets where the table is made discrete.
        missing: "fill" empty cells from the rest of their rows (the default), "drop" their rows,
            or make them a "level".
        empty: Values that mean an empty cell, such as "NA" or "-999".
        categorical: Columns whose values are levels, exactly as they are spelt.
        ignore: Columns to leave out of the graph.
        interventions: The column whose cells name what an experiment set in their row, joined by
            ";". A blank cell is an observation.
        group: The column whose equal values mark the rows of one unit, such as a patient. By
            default it is an identifier that repeats.
        bootstrap: How many resamples to search, on all cores, for each edge's confidence.
        min_confidence: Keep only the edges of at least this confidence.
        strength: Add each edge's sign and strength to tables and files. Drawings always show them.
        progress: Called with the resamples done and their total.
        on_note: Receives each note as it arises, in place of a LearningWarning. It is also told
            if the search has to be compiled.
    """
    _check_whole("seed", seed, MOST_SEED)
    _check_whole("bootstrap", bootstrap, MOST_RESAMPLES)
    if min_confidence is not None:
        check_least_confidence(min_confidence, bootstrap > 0)
    if dag and hidden:
        raise InputError(
            "a DAG has no place for hidden causes; give only one of --dag and --hidden"
        )
    options: dict[str, Any] = {"effort": effort, "test": test, "level": level, "alpha": alpha}
    given = {name: value for name, value in options.items() if value is not None}
    settings = SearchSettings(search, max_parents=max_parents, **given)
    table = encode(
        data,
        kind=kind,
        bins=bins,
        missing=missing,
        empty=empty,
        categorical=categorical,
        ignore=ignore,
        interventions=interventions,
        group=group,
    )
    tell = on_note or partial(warnings.warn, category=LearningWarning, stacklevel=2)
    read = ("test", "level") if hidden else ()
    unread = notes_on_unread([name for name in given if name not in read], [search])
    if score != DEFAULT_SCORE:
        unread += notes_on_unread_score([search])
    # The table's last note only names the kind, which is no cause for a warning.
    for note in (*unread, *(table.notes if on_note else table.notes[:-1])):
        tell(note)
    left_out = [*several(ignore), *(name for name in (interventions, group) if name is not None)]
    known = knowledge_of(table, required, forbidden, tiers, max_parents, knowledge, left_out)
    with attending_compilation(table.dataset, settings, on_note):
        if table.with_gaps is not None:
            related = related_pairs(table.with_gaps, seed, emptiness_counts=missing == "level")
            known = known if related is None else within(related, known)
        form, function, typed = chosen_score(score, table, settings, bool(kind or bins))
        dataset, preparations = prepare_table(
            typed,
            form.kind,
            seed,
            names=table.names,
            bins=bins,
            numbers_are_sizes=bool(kind),
        )
        kind = "discrete" if dataset.kind == "discrete" else table.kind
        for note in preparations:
            tell(note)
        table = replace(table, dataset=dataset, notes=(*table.notes, *preparations))

        def finish(searched: Dataset, found: Found) -> Graph | Marks:
            if not hidden:
                return orient(searched, found, form, known, dag)
            # Imported late, since it loads SciPy.
            from lsfe.discovery.searches.hidden.table import orient_with_hidden_causes

            return orient_with_hidden_causes(searched, found, settings, known)

        slowness: list[str] = []
        request = SearchRequest(form, function, settings, known, slowness.append)
        threads = max(1, min(bootstrap, resampling.available_cores()))
        with open_finders(request, table, threads) as finders:
            found = finders[0](table.dataset, seed)
            notes = [*slowness, *_doubts(found, table, dag)]
            for note in notes:
                tell(note)
            marks, confidence = marks_of(finish(dataset, found)), None
            if bootstrap:
                confidence = resampling.bootstrap(
                    table.dataset, finders, finish, bootstrap, seed, progress
                )
    keys = table.keys
    ambiguous = tuple((keys[a], keys[middle], keys[b]) for a, middle, b in found.ambiguous)
    all_notes = (*unread, *table.notes, *notes)
    strengths = Strengths(dataset, table.directions, marks)
    result = LearnedGraph(marks, keys, kind, ambiguous, confidence, all_notes, strengths, strength)
    return result if min_confidence is None else result.above(min_confidence)


def chosen_score(
    score: str | PathLike[str] | Callable[..., Any],
    table: Table,
    settings: SearchSettings,
    numbers_are_sizes: bool = False,
) -> tuple[Score, Callable[..., Any] | None, Dataset]:
    """The score, its function if the user gave one, and the table with the types that chose it.

    A test that the user names is for one kind of data, and so decides how the table is read.
    """
    if callable(score):
        form, function = score_of(score)
        form.require_kind(form.kind if table.kind == "mixed" and form.kind else table.kind)
        return form, function, table.dataset
    tested = (
        KIND_OF_TEST.get(settings.test or "") if "test" in SEARCHES[settings.name].options else None
    )
    if not tested:
        typed, kind = read_for(table.dataset, score, numbers_are_sizes=numbers_are_sizes)
        return resolve_score(score, kind), None, typed
    kind = tested if table.kind == "mixed" else table.kind
    name = score if SEARCHES[settings.name].uses_score else "bic"
    return resolve_score(name, kind), None, table.dataset


def notes_on_unread_score(searches: Collection[str]) -> list[str]:
    if any(SEARCHES[search].uses_score for search in searches):
        return []
    return [f"The score has no effect on {listed(searches)}, where independence tests decide."]


def _check_whole(name: str, value: object, most: int) -> None:
    if not isinstance(value, Integral) or not 0 <= int(value) <= most:
        raise InputError(f"{name} is {value!r}; give a whole number from 0 to {most:,}")


def _doubts(found: Found, table: Table, dag: bool) -> list[str]:
    notes = []
    if found.ambiguous:
        triples = sorted(
            " - ".join(quoted(table.names[node]) for node in triple) for triple in found.ambiguous
        )
        more = "; ..." if len(triples) > SHOWN_TRIPLES else "."
        notes.append(
            f"{counted(len(triples), 'ambiguous triple')}, where the tests cannot tell whether the "
            f"middle is a collider: {'; '.join(triples[:SHOWN_TRIPLES])}{more}"
        )
    if dag and not found.is_dag and extension_of(found.graph) is None:
        notes.append("No DAG has just this pattern's colliders, so the DAG adds some.")
    return notes
