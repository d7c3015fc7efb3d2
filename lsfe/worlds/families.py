"""The `[[worlds]]` tables of a config. Each describes a family of worlds to draw from."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from lsfe.dataset import Kind
from lsfe.errors import InputError
from lsfe.settings import Settings, located
from lsfe.worlds.bif import parse_bif, read_bif
from lsfe.worlds.spans import Choices, Span

MOST_NODES = 2_000
MOST_CELLS = 200_000_000
MOST_LEVELS = 100

Split = Literal["train", "validation", "test"]
Mechanism = Literal[
    "paper", "dirichlet", "skewed", "deterministic", "noisy-max", "ordinal", "context"
]
Noise = Literal["gaussian", "exponential", "gumbel", "uniform", "laplace", "student"]
Positive = Annotated[float, Field(ge=1e-3, le=1e3)]


class _Family(Settings):
    kind: ClassVar[Kind]

    name: str = Field(min_length=1)
    weight: float = Field(1.0, gt=0, le=1e6)
    splits: Choices[Split] = ("train", "validation", "test")
    rows: Span[Annotated[int, Field(ge=10, le=10_000_000)]] = (1000, 5000)

    def _require_fit(self, nodes: int) -> None:
        if nodes * self.rows[1] > MOST_CELLS:
            raise ValueError(f"a world may have {MOST_CELLS:,} cells; lower `rows` or `nodes`")


class GeneratedFamily(_Family):
    """Worlds on a random graph."""

    graph: Literal["random", "er", "sf", "hubs"] = "random"
    nodes: Span[Annotated[int, Field(ge=2, le=MOST_NODES)]] = (10, 30)
    degree: Span[Annotated[float, Field(ge=0, le=50)]] = (2.0, 6.0)
    max_degree: int | None = Field(None, ge=1)

    @model_validator(mode="after")
    def _check_graph(self) -> Self:
        self._require_fit(self.nodes[1])
        if self.graph in ("er", "sf") and self.degree != (2.0, 6.0):
            raise ValueError(f'graph "{self.graph}" sets its own density; remove `degree`')
        if self.graph in ("sf", "hubs") and self.max_degree is not None:
            raise ValueError(f'graph "{self.graph}" grows hubs; remove `max_degree`')
        return self


class DiscreteFamily(GeneratedFamily):
    """Each node draws its number of levels and the mechanism that fills its table."""

    kind: ClassVar[Kind] = "discrete"

    type: Literal["discrete"] = "discrete"
    name: str = Field("discrete", min_length=1)
    tables: Choices[Mechanism] = ("paper",)
    level_choices: Choices[Annotated[int, Field(ge=2, le=MOST_LEVELS)]] | None = None
    strength: Span[Annotated[float, Field(ge=0.01, le=10)]] = (1.0, 1.0)


class LinearFamily(GeneratedFamily):
    """Each node is a weighted sum of its parents plus noise."""

    kind: ClassVar[Kind] = "continuous"

    type: Literal["linear"] = "linear"
    name: str = Field("linear", min_length=1)
    coefficients: Span[Annotated[float, Field(ge=0, le=10)]] = (0.0, 1.0)
    noise: Choices[Noise] = ("gaussian",)
    noise_size: Span[Positive] = (1.0, 2.0)
    noise_size_is: Literal["deviation", "variance"] = "deviation"
    cancelling: float = Field(0.0, ge=0, le=1)
    residue: float = Field(0.0, ge=0, le=1)


class ExampleFamily(_Family):
    """One of the faithfulness paper's two four-node models, whose paths cancel exactly."""

    kind: ClassVar[Kind] = "continuous"

    type: Literal["example"] = "example"
    name: str = Field("example", min_length=1)
    number: Literal[1, 2]


class NetworkFamily(_Family):
    """Samples of a published network.

    A config gives `path`, relative to the validation context's "folder". It is replaced by the
    file's text, so that a worker or a resumed run needs no file.
    """

    kind: ClassVar[Kind] = "discrete"

    type: Literal["network"] = "network"
    name: str = Field("network", min_length=1)
    splits: Choices[Split] = ("train",)
    bif: str = Field(repr=False)

    @model_validator(mode="before")
    @classmethod
    def _embed(cls, values: Any, info: ValidationInfo) -> Any:
        if not isinstance(values, dict) or "bif" in values:
            return values
        if not isinstance(values.get("path"), str | Path):
            raise ValueError("a network needs `path`, the name of a BIF file")
        rest = dict(values)
        path = located((info.context or {}).get("folder", "."), rest.pop("path"))
        return {"name": Path(path.name.removesuffix(".gz")).stem, **rest, "bif": read_bif(path)}

    @model_validator(mode="after")
    def _check_network(self) -> Self:
        if len(self.splits) != 1:
            raise ValueError("a score can learn to recognise a network, so give it one split only")
        try:
            network = parse_bif(self.bif)
        except InputError as error:
            raise InputError(f"network `{self.name}`: {error}") from None
        self._require_fit(len(network))
        return self


Family = Annotated[
    DiscreteFamily | LinearFamily | ExampleFamily | NetworkFamily, Field(discriminator="type")
]


def _compatible(families: tuple[Family, ...]) -> tuple[Family, ...]:
    if len({family.kind for family in families}) > 1:
        raise ValueError("the worlds mix discrete and continuous data; keep one kind")
    splits: dict[str, tuple[Split, ...]] = {}
    for family in families:
        if family.type == "network" and splits.setdefault(family.bif, family.splits) != (
            family.splits
        ):
            raise ValueError(f"network {family.name} is in two splits; keep it in one")
    return families


Families = Annotated[tuple[Family, ...], AfterValidator(_compatible)]
"""All the worlds of a config: of one kind, and with no network in two splits."""
