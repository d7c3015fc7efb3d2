"""What the model is told beyond a parent's code: its results and the lessons."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from textwrap import shorten

import numpy as np

from lsfe.errors import ScoreError
from lsfe.evaluation.judge import Losses, digest_of
from lsfe.evaluation.tasks import Diagnosis, label_of
from lsfe.evolution.briefing import group_of
from lsfe.evolution.context import Context
from lsfe.evolution.entrant import Entrant
from lsfe.evolution.proposers.interface import Example
from lsfe.evolution.standings import Difference, record_of, worlds_met
from lsfe_storage.models import Candidate, Result

LESSONS = 10
GROUPS = 10
LONGEST_IDEA = 240
SIZES = ((500, "under 500 rows"), (2000, "500 to 2,000 rows"), (10_000, "2,000 to 10,000 rows"))


async def example(context: Context, row: Candidate, basis: int) -> Example:
    """A parent as the run knew it when generation `basis` ended."""
    record, reference = (context.record(c, basis) for c in (row.code, context.reference.source))
    name = "the champion" if context.config.champion else "BIC"
    difference = Difference.between(record, reference)
    results = []
    if not context.config.evolution.briefing:
        results.append(f"Fitness: {_mean(record):.4g} (the error of its graphs; lower is better)")
    elif row.code == context.reference.source:
        results.append(f"This is {name}, with a mean error of {_mean(record):.4f}.")
    elif difference.worlds:
        results.append(f"Its error less that of {name} ({_mean(reference):.4f}): {difference}.")
    if context.config.evolution.diagnoses:
        labels, worlds = [label_of(s) for s in context.searches], context.remembered(basis)
        found = context.store.results(digest_of(row.code), "train", worlds)
        if found := [result for result in found if result.search in labels]:
            groups = {family.name: group_of(family) for family in context.config.worlds}
            told = mistakes(found, groups)
            results.append(f"Its mean missing/extra/misdirected edges, of the true ones: {told}.")
            names = {one.world - worlds.start: groups[one.family] for one in found}
            if clear := "; ".join(clear_differences(record, reference, names)):
                results.append(f"Where it clearly differs from {name}: {clear}.")
        try:
            results += _causes(
                await context.judge.diagnosis(context.score_of(row), context.searches[0])
            )
        except ScoreError as error:
            results.append(f"It failed on some other worlds: {error}")
    if context.config.evolution.max_size:
        results.append(f"Its size is {context.score_of(row).size}.")
    if row.passes_guards is False:
        results.append(f"It fails the guard worlds, so it cannot win: {row.guards}.")
    return Example(row.idea, row.code, tuple(results))


def _mean(record: Losses) -> float:
    return float(np.nansum(record)) / max(worlds_met(record), 1)


def clear_differences(record: Losses, reference: Losses, groups: Mapping[int, str]) -> list[str]:
    """The groups of worlds in which two scores clearly differ. `groups` names each world's."""
    clear = []
    for group in dict.fromkeys(groups.values()):
        places = [place for place, name in groups.items() if name == group]
        difference = Difference.between(record[places], reference[places])
        if difference.is_ahead() or difference.is_behind():
            clear.append(f"{group} {difference}")
    return clear


def mistakes(results: Sequence[Result], groups: Mapping[str, str]) -> str:
    """Missing, extra and reversed edges: in the groups of families that have most, and by size."""
    by_family, by_size = defaultdict(list), defaultdict(list)
    for result in sorted(results, key=lambda result: result.rows):
        by_family[groups[result.family]].append(result)
        size = next((name for limit, name in SIZES if result.rows < limit), "10,000 rows or more")
        by_size[size].append(result)
    worst = sorted(by_family.items(), key=lambda group: -sum(one.loss for one in group[1]))
    return "; ".join(_describe(*group) for group in (*worst[:GROUPS], *by_size.items()))


def _describe(name: str, results: Sequence[Result]) -> str:
    missing, extra, turned, edges = (
        fmean(getattr(result, field) for result in results)
        for field in ("missing", "extra", "reversed", "edges")
    )
    return f"{name} {missing:.1f}/{extra:.1f}/{turned:.1f} of {edges:.0f}"


def _causes(diagnosis: Diagnosis) -> list[str]:
    lines = [
        f"Of {diagnosis.worlds} other worlds, it rated a wrong graph at least as high as the true "
        f"one in {diagnosis.score_errors}: only a better score mends those. In "
        f"{diagnosis.search_errors} it rated the true graph higher, but the search missed it."
    ]
    if diagnosis.not_compiled:
        lines.append(f"It did not compile, and so ran slowly: {diagnosis.not_compiled}")
    return lines


def lessons(
    context: Context, number: int, entrants: Sequence[Entrant], earlier: Sequence[str]
) -> list[str]:
    """This generation's clearest changes against a parent, and its commonest error."""
    worlds, remembered = context.worlds_of(number), context.remembered(number)
    changes = []
    for entrant in entrants:
        if entrant.score and entrant.parents and entrant.row.operator != "tuning":
            own = record_of(entrant.losses, worlds.start - remembered.start, len(remembered))
            differences = [
                Difference.between(own, context.record(p.code, number)) for p in entrant.parents
            ]
            if differences := [difference for difference in differences if difference.worlds > 1]:
                # Against its better parent.
                changes.append((max(differences), entrant.row))
    learnt = [lesson(difference, row) for difference, row in _most_telling(changes)]
    errors = Counter(e.row.error for e in entrants if e.row.rejection in ("invalid", "failed"))
    learnt += [f"Rejected: {shorten(e or '', LONGEST_IDEA)}" for e, _ in errors.most_common(1)]
    return list(dict.fromkeys([*learnt, *earlier]))[:LESSONS]


def _most_telling(
    changes: Sequence[tuple[Difference, Candidate]],
) -> list[tuple[Difference, Candidate]]:
    ordered = sorted(changes, key=lambda change: change[0].luck)
    return ordered[:3] + ordered[3:][-1:]


def lesson(difference: Difference, child: Candidate) -> str:
    verb = (
        "Helped"
        if difference.is_ahead()
        else "Hurt"
        if difference.is_behind()
        else "No clear effect"
    )
    guards = ", but it fails the guard worlds" if child.passes_guards is False else ""
    return f"{verb} ({difference}{guards}): {shorten(child.idea, LONGEST_IDEA)}"
