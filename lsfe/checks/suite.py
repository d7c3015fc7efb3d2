"""The checks of one score, which runs in the sandbox."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext

import numpy as np
from numpy.typing import NDArray

from lsfe.checks.consistency import check_consistency
from lsfe.checks.equivalence import check_equivalence
from lsfe.checks.findings import Family, Finding
from lsfe.checks.guards import GUARD_SEARCH, check_guards
from lsfe.checks.invariance import check_decomposability, check_order
from lsfe.confined import ConfinedEngine, Job, SandboxFailure, check_policy
from lsfe.dataset import Dataset, Kind
from lsfe.errors import LsfeError
from lsfe.graphs import Graph
from lsfe.scores import Score

_IDENTITIES = {
    "decomposable": check_decomposability,
    "equivalent": check_equivalence,
    "consistent": check_consistency,
    "order-free": check_order,
}
PROPERTIES = (*_IDENTITIES, "guarded")
# Enough to compile a score and search with it, or to interpret it on a tall table, many times over.
_SECONDS = 60


def check_score(
    score: Score,
    kind: Kind,
    engine: ConfinedEngine | None = None,
    properties: Collection[str] = PROPERTIES,
) -> list[Finding]:
    """Whether the score has each of these properties. Always the same for one score.

    Starts a sandbox unless it is lent one for this kind. Raises ScoreError if the score fails.
    """
    score.require_kind(kind)
    check_policy(score.source)
    lent = nullcontext(engine) if engine else ConfinedEngine([kind], [], few_scores=True)
    with lent as running:

        def probe(table: Dataset, families: Sequence[Family]) -> NDArray[np.float64]:
            with _shared(running, [table]) as (key,):
                return running.probe(score, key, families, cpu_seconds=_SECONDS)

        def find_all(tables: Sequence[Dataset]) -> list[Graph]:
            # Orientation adds no edge, so it is left out.
            with _shared(running, tables) as keys:
                outcome = running.search(
                    score,
                    [Job(key, GUARD_SEARCH) for key in keys],
                    cpu_seconds=_SECONDS * len(keys),
                    job_seconds=_SECONDS,
                    compiled=True,
                )
            return [found.graph for found in outcome.found]

        return [
            check_guards(find_all, kind, score.kind)
            if name == "guarded"
            else _IDENTITIES[name](probe, kind)
            for name in properties
        ]


def summary(
    score: Score, kind: Kind, engine: ConfinedEngine | None = None, *, guards: bool = True
) -> dict[str, str]:
    """A line for each property by its name; or one, `properties`, that says why there are none."""
    try:
        findings = check_score(score, kind, engine, PROPERTIES if guards else _IDENTITIES)
        return {finding.name: finding.answer for finding in findings}
    except SandboxFailure:
        raise
    except LsfeError as error:
        return {"properties": f"not checked: {error}"}


@contextmanager
def _shared(engine: ConfinedEngine, tables: Sequence[Dataset]) -> Iterator[list[str]]:
    keys = [f"lsfe check {place}" for place in range(len(tables))]
    try:
        for key, table in zip(keys, tables, strict=True):
            engine.share(key, table)
        yield keys
    finally:
        for key in keys:
            engine.forget(key)
