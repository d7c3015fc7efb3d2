"""What the loop asks of a proposer, and what it gets back."""

from dataclasses import dataclass
from typing import Literal, Protocol

from lsfe.dataset import Kind
from lsfe.scores.statistics import HOOKS, STATISTICS, Statistic, names_from, offered_for
from lsfe_prompts import render_prompt

Operator = Literal[
    "initialisation",
    "crossover",
    "structural-mutation",
    "parameter-mutation",
    "injection",
    "repair",
]


@dataclass(frozen=True)
class Example:
    """A score shown to the proposer, with what is known of its `results`, the chief one first."""

    idea: str
    code: str
    results: tuple[str, ...] = ()
    error: str | None = None


@dataclass(frozen=True)
class Briefing:
    """How the run judges a score. `worlds` has a line for each group of families.

    `time_limit` is in CPU seconds for a training world.
    """

    worlds: tuple[str, ...]
    metric: str
    searches: tuple[str, ...]
    time_limit: float
    guards: bool
    must_compile: bool = False
    max_size: int | None = None


@dataclass(frozen=True)
class Request:
    """An order for one candidate.

    Crossover has two examples, and the mutations and repair have one. Initialisation has the
    seed, or none. Injection's examples are the population that it must differ from.
    """

    operator: Operator
    kind: Kind
    examples: tuple[Example, ...]
    seed: int
    lessons: tuple[str, ...] = ()
    suggest: bool = True
    briefing: Briefing | None = None

    def prompt(self) -> str:
        """The request in words, for a language model."""
        seed = self.seed if self.suggest else None
        statistics = {name: _described(STATISTICS[name]) for name in self._offered()}
        hooks = [
            text
            for name, text in HOOKS.items()
            if "block_fit" in statistics or name != "column_features"
        ]
        told = self.examples, self.lessons, seed, self.briefing
        return render_prompt(self.operator, self.kind, *told, statistics, hooks)

    def _offered(self) -> list[str]:
        """The raw table is too slow to recommend, and blocks add nothing to a table of counts."""
        unwanted = names_from("raw", "blocks") if self.kind == "discrete" else names_from("raw")
        return [name for name in offered_for(self.kind) if name not in unwanted]


def _described(statistic: Statistic) -> str:
    shape = f" (an array of {' by '.join(statistic.shape)})" if statistic.shape else ""
    return f"{statistic.meaning}{shape}"


@dataclass(frozen=True)
class Reply:
    """A proposer's answer as it came, with the prompt that asked for it."""

    prompt: str
    text: str | None
    finish_reason: str
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Proposer(Protocol):
    """`name` is recorded with each reply."""

    name: str

    def propose(self, request: Request) -> Reply:
        """Block until there is a reply, or raise EndpointError. Safe to call from threads."""
        ...
