"""A score made callable by the searches: as machine code, or through the interpreter."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from lsfe.discovery.compiler.compile_policy import shape_of
from lsfe.discovery.compiler.translation import NotCompiled, compile_score
from lsfe.errors import ScoreError
from lsfe.scores.form import RAW, Score

_SHIPPED: dict[str, tuple[Any, int]] = {}


@dataclass(frozen=True, eq=False)
class Scorer:
    """`address` is the machine code, if there is any, and `owner` keeps that alive.

    `not_compiled` says why there is none, if it was asked for.
    """

    score: Score
    function: Callable[..., Any]
    owner: Any = None
    address: int | None = None
    not_compiled: str = ""

    @property
    def compiled(self) -> bool:
        return self.address is not None

    def interpreted(self) -> "Scorer":
        return Scorer(self.score, self.function)

    def constants(self, changes: Mapping[str, float] | None) -> dict[str, float]:
        """The score's constants in its own order, with these changed."""
        for name in changes or {}:
            if name not in self.score.constants:
                raise ScoreError(f"the score has no constant `{name}`")
        return {**self.score.constants, **(changes or {})}


def bind(
    score: Score,
    function: Callable[..., Any],
    *,
    compiled: bool,
    helpers: Mapping[str, Any] | None = None,
) -> Scorer:
    """Prepare a score for the searches. `function` is what its text defines.

    With `compiled`, the text is compiled where Numba can do that, with the global names that
    `function` has. Compiled code skips the sandbox's guards, so untrusted text belongs in a
    confined process. Only trusted scores are kept, in memory and on disk. `helpers` holds the
    `HelperCode` of an untrusted score's other functions, by their names.
    """
    if not compiled:
        return Scorer(score, function)
    if set(RAW) & set(score.statistics):
        return Scorer(score, function, not_compiled="it reads `child`, `parents` or `data`")
    try:
        if not score.trusted:
            return Scorer(score, function, *compile_score(score, function, helpers))
        if (shape := shape_of(score)) not in _SHIPPED:
            _SHIPPED[shape] = compile_score(score, function)
        return Scorer(score, function, *_SHIPPED[shape])
    except NotCompiled as refusal:
        return Scorer(score, function, not_compiled=str(refusal))
