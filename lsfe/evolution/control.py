"""BIC is the control: what it cannot do either is the config's fault, and no candidate's."""

from collections.abc import Awaitable
from typing import TypeVar

from lsfe.errors import InputError, ScoreError
from lsfe.evolution.context import Context
from lsfe_storage.models import Candidate

Value = TypeVar("Value")


async def as_control(work: Awaitable[Value]) -> Value:
    """The result of judging BIC. Raises InputError if it fails."""
    try:
        return await work
    except ScoreError as error:
        raise _unworkable(str(error)) from None


async def require_workable(context: Context, bic: Candidate) -> None:
    """Raise InputError in generation 0, and not at a paid run's end, if the config cannot work."""
    if bic.error:
        raise _unworkable(bic.error)
    if searches := context.final_searches:
        await as_control(context.judge.variant_losses(context.bic, searches, range(1), [{}]))


def _unworkable(cause: str) -> InputError:
    return InputError(
        f"BIC itself failed on these worlds ({cause}); start a new run with smaller worlds, or a "
        "higher `fitness.time_limit` or `fitness.memory_limit`"
    )
