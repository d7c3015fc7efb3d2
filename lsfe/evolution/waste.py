"""Stops a run that pays for replies and can use none, as when a token limit cuts off each."""

from collections import Counter
from collections.abc import Iterable

from lsfe.errors import EndpointError
from lsfe.evolution.entry import UNUSABLE, Entry

MOST_IN_A_ROW = 200


class Waste:
    """It counts from the start of an attempt, so a resume always gets further."""

    def __init__(self) -> None:
        self._reasons: Counter[str | None] = Counter()

    def count(self, entries: Iterable[Entry]) -> None:
        """Raise EndpointError if this generation ends too long a row of unusable replies."""
        for entry in entries:
            if entry.row.rejection == UNUSABLE:
                self._reasons[entry.row.error] += 1
            elif entry.row.operator != "tuning":
                self._reasons.clear()
        if (total := self._reasons.total()) >= MOST_IN_A_ROW:
            raise EndpointError(
                f"the model's last {total} replies were unusable, most often because "
                f"{self._reasons.most_common(1)[0][0]}; change `[model]` with `--config`"
            )
