"""The tables of a config file. `lsfe init` prints their descriptions as comments."""

import re
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from lsfe.config.model import ModelSettings
from lsfe.dataset import Kind
from lsfe.discovery import SEARCHES, SearchSettings
from lsfe.settings import Settings
from lsfe.worlds import Families, preset

MOST_WORLDS = 100_000
Count = Annotated[int, Field(ge=0, le=10_000, strict=True)]
Worlds = Annotated[int, Field(ge=1, le=MOST_WORLDS, strict=True)]
Metric = Literal["shd", "nhd", "adjacency-f1", "arrow-f1"]


@dataclass(frozen=True)
class WarmSearch(SearchSettings):
    """A search that begins at the graph which the champion, or else BIC, found in that world.

    Two scores then differ where they disagree, and seldom by a search's luck.
    """

    def at_effort(self, effort: float) -> SearchSettings:
        """The plain search."""
        return replace(SearchSettings(**asdict(self)), effort=effort)


class Seed(Settings):
    """A starting score, with its text. `trusted` marks the scores that ship with lsfe."""

    origin: str
    code: str
    trusted: bool = False


class Operators(Settings):
    """How many candidates each operator makes in a generation."""

    initialisation: Count = Field(1, description="Fresh variants of a seed.")
    crossover: Count = Field(1, description="Children of two parents.")
    structural_mutation: Count = Field(2, description="A parent with another structure.")
    parameter_mutation: Count = Field(3, description="A parent with other constants.")
    injection: Count = Field(1, description="New ideas, which breed before they are judged.")

    @model_validator(mode="after")
    def _not_idle(self) -> Self:
        if not any(self.model_dump().values()):
            raise ValueError("every count is 0, so nothing would be proposed")
        return self


class EvolutionSettings(Settings):
    """How scores are bred and selected."""

    seeds: tuple[str | Seed, ...] = Field(
        ("bic", "evolved"), description="Where to start: score names, files or runs' folders."
    )
    champion: str | Seed = Field(
        "evolved", description='The score to beat, which is else the best. "" for none.'
    )
    show_seeds: bool = Field(True, description="Show a seed as initialisation's example.")
    initial: Count = Field(8, description="Candidates that initialisation adds to the seeds.")
    population: Count = Field(5, ge=1, description="Survivors of each generation.")
    look_ahead: Count = Field(
        1, le=100, description="Generations that may start before the previous one ends."
    )
    favour_untried: bool = Field(
        True, description="Pick parents by fitness and by few children, not uniformly."
    )
    drop_losers: bool = Field(
        True, description="Keep no score that is clearly 10% behind the leader."
    )
    diversity: bool = Field(True, description="Prefer a different score to a near-clone.")
    skip_duplicates: bool = Field(True, description="Do not judge the same score twice.")
    max_size: int | None = Field(
        None, gt=0, description="Reject a larger score. Size is about a fifth of the characters."
    )
    repair: bool = Field(True, description="Send a failed score's error back to the model once.")
    briefing: bool = Field(True, description="Tell the model the worlds, metric and limits.")
    diagnoses: bool = Field(True, description="Tell the model which edges a parent gets wrong.")
    lessons: bool = Field(True, description="Tell the model what helped and hurt so far.")
    suggestions: bool = Field(True, description="Suggest a direction, so that prompts differ.")
    operators: Operators = Operators()


class FitnessSettings(Settings):
    """How scores are judged."""

    metric: Metric = Field(
        "shd", description='"shd" (for each true edge), "nhd", "adjacency-f1" or "arrow-f1".'
    )
    searches: tuple[str, ...] = Field(
        ("iterated:effort=0.02,warm",), min_length=1, description="Fitness is the mean over these."
    )
    stages: tuple[Worlds, ...] = Field(
        (32, 64, 128),
        min_length=1,
        description="Training worlds met by each stage's end. One stage is no race.",
    )
    fresh_worlds: bool = Field(True, description="Draw new training worlds in each generation.")
    guards: bool = Field(True, description="A score that invents edges cannot be the best.")
    keep: float = Field(0.4, gt=0, le=1, description="The most that go on to the next stage.")
    validation_worlds: int = Field(
        200,
        ge=0,
        le=MOST_WORLDS,
        description="The most that finalists meet. With 0, training picks.",
    )
    test_worlds: Worlds = Field(800, description="The most on which it then meets the champion.")
    final_searches: tuple[str, ...] = Field(
        (), description="For the finalists and the test, if not `searches`."
    )
    finalists: Count = Field(3, ge=1, description="How many members meet the validation worlds.")
    effort: float = Field(1.0, description="Of a search that names no effort of its own.")
    max_parents: int | None = Field(None, description="A limit on each node's parents.")
    test: str | None = Field(None, description='"fisher-z", "chi-square" or "g2", for hybrids.')
    level: float = Field(SearchSettings.level, description="The level of independence tests.")
    alpha: float = Field(SearchSettings.alpha, description="The conservative rule's, for `+c`.")
    time_limit: float = Field(
        10.0, gt=0, le=86_400, description="CPU seconds for a score in one greedy search."
    )
    must_compile: bool = Field(False, description="Reject a score that Numba cannot compile.")
    memory_limit: int = Field(1024, ge=64, description="Megabytes that a score may allocate.")

    @field_validator("stages")
    @classmethod
    def _rising(cls, stages: tuple[int, ...]) -> tuple[int, ...]:
        if any(earlier >= later for earlier, later in pairwise(stages)):
            raise ValueError("each stage must have more worlds than the one before")
        return stages

    @model_validator(mode="after")
    def _check_searches(self) -> Self:
        for names in (self.searches, self.final_searches):
            if len({name.partition(":")[0] for name in names}) < len(names):
                raise ValueError("a search is named twice")
            for search in self.settings_of(names):
                if not SEARCHES[search.name].uses_score:
                    raise ValueError(f"`{search.name}` uses no score, so it cannot judge one")
        if any(name.endswith(",warm") for name in self.final_searches):
            raise ValueError("`final_searches` are those that users run, so none can be warm")
        if self.final_searches and not self.validation_worlds:
            raise ValueError("`final_searches` run on validation worlds, and there are none")
        return self

    def settings_of(self, names: tuple[str, ...]) -> tuple[SearchSettings, ...]:
        shared = self.model_dump(include={"effort", "max_parents", "test", "level", "alpha"})
        return tuple(_search(name, shared) for name in names)

    @property
    def test_searches(self) -> tuple[str, ...]:
        """As users run them: an effort that only speeds up training does not reach the test."""
        return self.final_searches or tuple(name.partition(":")[0] for name in self.searches)


def _search(text: str, shared: dict[str, Any]) -> SearchSettings:
    name, colon, setting = text.partition(":")
    if not colon:
        return SearchSettings(name, **shared)
    if not (found := re.fullmatch(r"effort=(\d*\.?\d+)(,warm)?", setting)):
        raise ValueError(f"`{text}` sets no effort; write it as in {name}:effort=0.02")
    if found[2] and name != "iterated":
        raise ValueError(f"`{text}` cannot be warm; only `iterated` can")
    search = (WarmSearch if found[2] else SearchSettings)(name, **shared)
    return replace(search, effort=float(found[1]))


class TuningSettings(Settings):
    """CMA-ES on the constants of each generation's best newcomer."""

    steps: Count = Field(3, description="Steps of the optimiser. 0 switches tuning off.")
    variants: Count = Field(6, ge=4, description="Sets of constants tried in a step.")
    worlds: Worlds = Field(16, description="Training worlds that each step draws.")
    alpha: bool = Field(False, description="Also tune `fitness.alpha` for the winner's test.")


class Budget(Settings):
    """Once one of these is spent, nothing more is proposed. `lsfe resume` can raise them."""

    tokens: int | None = Field(None, gt=0, description="Prompt and completion tokens together.")
    money: float | None = Field(None, gt=0, description="In the currency of the model's prices.")
    minutes: float | None = Field(None, gt=0, description="Time at work, over all resumes.")
    candidates: int | None = Field(None, gt=0, description="Candidates, seeds included.")


class PresetWorlds(Settings):
    """A `[[worlds]]` table that stands for a preset's families, which share its weight."""

    type: Literal["preset"]
    name: str
    data: Kind | None = None
    weight: float = Field(1.0, gt=0, le=1e6)


def _families(table: Any) -> list[Any]:
    if not isinstance(table, dict) or table.get("type") != "preset":
        return [table]
    chosen = PresetWorlds.model_validate(table)
    families = preset(chosen.name, chosen.data)
    scale = chosen.weight / sum(family.weight for family in families)
    return [family.model_copy(update={"weight": family.weight * scale}) for family in families]


class Config(Settings):
    """Everything that decides a run's result, other than the model's replies.

    `reading` has the options of `lsfe.learn` by which the table `like` is read. Loading fills in
    `likeness`, which says how well the worlds match that table.
    """

    seed: int = Field(0, ge=0, strict=True, description="Decides the worlds and every choice.")
    data: Kind = Field("discrete", description='"discrete", "continuous" or "mixed".')
    generations: int = Field(2, ge=0, strict=True, description="In all, after the initial one.")
    preset: str | None = Field(None, description="A named mixture, in place of [[worlds]].")
    like: str | None = Field(None, description="A table for the worlds to resemble.")
    reading: dict[str, Any] = Field(default_factory=dict)
    likeness: str | None = None
    worlds: Families = ()
    evolution: EvolutionSettings = EvolutionSettings()
    fitness: FitnessSettings = FitnessSettings()
    tuning: TuningSettings = TuningSettings()
    budget: Budget = Budget()
    model: ModelSettings | None = None

    @field_validator("worlds", mode="before")
    @classmethod
    def _with_presets(cls, worlds: Any) -> Any:
        if not isinstance(worlds, list | tuple):
            return worlds
        return [family for table in worlds for family in _families(table)]

    @model_validator(mode="after")
    def _check_budget(self) -> Self:
        if self.budget.money and self.model and not self.model.cost(1, 1):
            raise ValueError("`budget.money` needs `model.prompt_price` or `completion_price`")
        return self

    @property
    def seeds(self) -> tuple[Seed, ...]:
        """The seeds of a loaded config, where each name has become its text."""
        return tuple(seed for seed in self.evolution.seeds if isinstance(seed, Seed))

    @property
    def champion(self) -> Seed | None:
        """The champion of a loaded config, if it has one."""
        return champion if isinstance(champion := self.evolution.champion, Seed) else None
