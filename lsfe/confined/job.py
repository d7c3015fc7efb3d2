"""One search to be run in the sandbox."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lsfe.discovery import Knowledge, SearchSettings
    from lsfe.graphs import Graph


@dataclass(frozen=True)
class Job:
    """A search of the dataset shared under `key`.

    The sandbox sees all but the key, so `seed` must not be the seed that made the data.
    """

    key: str
    settings: SearchSettings
    seed: int = 0
    knowledge: Knowledge | None = None
    constants: Mapping[str, float] | None = None
    start: Graph | None = None
