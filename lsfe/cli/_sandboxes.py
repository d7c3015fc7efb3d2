"""Starting a score file's sandboxes at once, since they take as long to load as a command does."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

import click

from lsfe.discovery.searches.registry import SEARCHES
from lsfe.errors import LsfeError


def start_sandboxes(scores: Sequence[str], searches: Sequence[str], count: int = 1) -> None:
    """For the first score that is a file, if any is. They end with the command."""
    # Whatever is wrong with a score or a search is reported later.
    with contextlib.suppress(LsfeError, OSError):
        if score := next(filter(_is_file, scores), None):
            from lsfe.confined.engine import starting_early
            from lsfe.scores.catalogue import kinds_of

            kinds, known = kinds_of(score), [name for name in searches if name in SEARCHES]
            early = starting_early(kinds if len(kinds) == 1 else ["mixed"], known, count)
            click.get_current_context().with_resource(early)


def _is_file(score: str) -> bool:
    """Its constants may follow a colon."""
    return any(Path(name).is_file() for name in (score, score.rpartition(":")[0]))
