"""Named mixtures of families."""

from typing import Any, get_args

from lsfe.dataset import Kind
from lsfe.errors import InputError
from lsfe.worlds.families import (
    SHAPES,
    Curve,
    DiscreteFamily,
    EquationFamily,
    ExampleFamily,
    Form,
    LinearFamily,
    Mechanism,
    Noise,
    Scale,
    Shape,
    UnrelatedFamily,
    WorldFamily,
)
from lsfe.worlds.linear import FAITHFULNESS_MODELS

Mixture = tuple[WorldFamily, ...]

_FEW_LEVELS = (2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6)
_MANY_LEVELS = (2, 3, 3, 4, 4, 5, 6, 8, 10, 12, 20, 36)
_DIAGNOSTIC: dict[str, Any] = {
    "tables": ("noisy-max", "noisy-max", "deterministic", "skewed"),
    "level_choices": (2, 2, 2, 2, 2, 2, 3, 4),
}
_FAULT_TREES: dict[str, Any] = {"graph": "tree", "degree": (2, 2.4), "tables": "gate"}
_CURVES: tuple[Curve, ...] = ("saturating", "bend", "turn", "wave")
_SOME_CURVES: tuple[Curve, ...] = (*("line",) * 8, *_CURVES, "saturating", "step")
_SKEWED: tuple[Form, ...] = ("lognormal", "share", "floor")
_SCALES: tuple[Form, ...] = ("plain", "plain", "lognormal", *get_args(Scale))
_ANY_COLUMNS: tuple[Form, ...] = (
    *_SCALES,
    *("category",) * 5,
    "coded",
    "rounded",
    *("count", "rating") * 2,
)
_NOISES: tuple[Noise, ...] = (*("gaussian",) * 4, *get_args(Noise))
_EXPERT_TABLES: tuple[Mechanism, ...] = (
    *("deterministic", "ordinal") * 3,
    *("skewed", "context") * 2,
    *("noisy-max", "dirichlet"),
)
_RELATED: dict[Kind, WorldFamily] = {
    "discrete": DiscreteFamily(
        tables=("paper", "dirichlet", "skewed", "ordinal"), level_choices=(*_FEW_LEVELS, 8, 12)
    ),
    "continuous": LinearFamily(coefficients=(0.3, 1.0), noise=get_args(Noise)),
    "mixed": EquationFamily(columns=_ANY_COLUMNS, curves=_SOME_CURVES, underlying=0.5),
}
_PAPER_ROWS = [(rows, rows) for rows in range(1000, 10_001, 1000)]
_SMALL = {"nodes": (10, 22), "rows": (200, 4000)}
_RATINGS: dict[str, Any] = {"columns": "rating", "level_choices": (5, 7), "underlying": 0.5}
_MIXED: dict[str, Any] = {"columns": _SKEWED + ("category",) * 2, "curves": ("line",) * 8 + _CURVES}
_STANDARD: dict[str, Any] = {"nodes": 20, "degree": 4, "rows": 1000}
_SHORT = {"nodes": (6, 20), "rows": (40, 200)}
_WIDE = {"nodes": (10, 50), "rows": (200, 20_000)}


def _real_like(name: str, weight: float, **changes: Any) -> DiscreteFamily:
    usual = {
        "graph": "hubs",
        "nodes": (10, 50),
        "rows": (200, 20_000),
        "degree": (2.0, 4.0),
        "tables": _EXPERT_TABLES,
        "level_choices": _FEW_LEVELS,
    }
    return DiscreteFamily.model_validate({"name": name, "weight": weight, **usual, **changes})


def _like_published(**size: Any) -> Mixture:
    return (
        _real_like("expert", 6, **size),
        _real_like("near-deterministic", 3, tables=("deterministic",) * 2 + ("context",), **size),
        _real_like("soft", 2, tables=("skewed", "ordinal", "dirichlet"), strength=(0.6, 1), **size),
        _real_like("diagnostic", 2, **_DIAGNOSTIC, **size),
        _real_like("many-levels", 2, level_choices=_MANY_LEVELS, **size),
    )


def _linear(*noises: str, **settings: Any) -> Mixture:
    return tuple(
        LinearFamily.model_validate({"name": noise, "noise": noise, **settings}) for noise in noises
    )


def _equations(name: str, **settings: Any) -> EquationFamily:
    return EquationFamily.model_validate({"name": name, **settings})


def _untidy(columns: tuple[Form, ...], **size: Any) -> Mixture:
    """A family for each way in which real tables depart from tidy equations."""
    usual = {
        "columns": columns,
        "level_choices": (2, 2, 3, 3, 4, 5, 7),
        "degree": (2, 4.5),
        "effects": (0.2, 1.0),
        "curves": _SOME_CURVES,
        "noise": _NOISES,
        "underlying": 0.7,
        **size,
    }
    departures: dict[str, dict[str, Any]] = {
        "interactions": {"interactions": 0.6, "uneven_noise": 0.4},
        "strong": {"effects": (0.5, 2.5), "graph": "hubs", "degree": (2, 3.5)},
        "confounded": {"confounding": (0.1, 0.3)},
        "pooled": {"groups": (0.1, 0.4)},
        "mismeasured": {"error": (0.1, 0.5), "graph": "hubs"},
        "gaps": {"gaps": (0.03, 0.2), "gaps_by": "columns"},
        "experiments": {"experiments": (0.2, 0.6), "targets": (0.2, 0.6)},
    }
    return tuple(_equations(name, **usual | own) for name, own in departures.items())


def _continuous(**size: Any) -> Mixture:
    """Measurements that no straight line fits."""
    shape = {"degree": (2, 5), "weight": 2, **size}
    return (
        _equations("skewed", columns=_SCALES, **shape),
        _equations("curved", curves=(*_CURVES, "line", "step"), noise=_NOISES, **shape),
    )


def _mixed(**size: Any) -> Mixture:
    own: dict[str, dict[str, Any]] = {
        "mixed": {"weight": 4, "columns": _ANY_COLUMNS, "curves": _SOME_CURVES, "underlying": 0.7},
        "ratings": {**_RATINGS, "weight": 2, "level_choices": (3, 4, 5, 5, 7, 10)},
        "counts": {"columns": "count"},
        "coded": {"columns": ("coded", "coded", "plain"), "level_choices": (3, 4, 6, 9)},
    }
    return (
        *(_equations(name, degree=(2, 5), **size, **settings) for name, settings in own.items()),
        *_continuous(**size),
        *_linear("gaussian", weight=2, **size),
        LinearFamily(name="non-gaussian", noise=get_args(Noise)[1:], **size),
    )


def _standard(name: str, **settings: Any) -> dict[Kind, Mixture]:
    """Worlds of one size, on which learners can be compared: 20 nodes, 40 edges and 1,000 rows."""
    family = _equations(name, **_STANDARD | settings)
    return {family.kind: (family,)}


def _faithfulness(name: str, degree: float, **changes: Any) -> Mixture:
    grid = {"nodes": (10, 40), "rows": (200, 5000), "degree": degree, "max_degree": 10}
    usual = FAITHFULNESS_MODELS.model_dump()
    return (LinearFamily.model_validate({**usual, **grid, "name": name, **changes}),)


def _paper_tests(graph: str) -> dict[Kind, Mixture]:
    sizes = [{"graph": graph, "nodes": nodes, "rows": 5000} for nodes in range(10, 51, 10)]
    return {
        "discrete": tuple(
            DiscreteFamily.model_validate({"name": f"{graph}-{size['nodes']}", **size})
            for size in sizes
        ),
        "continuous": tuple(
            family
            for size in sizes
            for noise in ("exponential", "gumbel")
            for family in _linear(noise, name=f"{graph}-{size['nodes']}-{noise}", **size)
        ),
    }


def _guards(kind: Kind, weight: float = 1) -> Mixture:
    """Worlds that tempt a score to invent edges."""

    def unrelated(name: str, **settings: Any) -> WorldFamily:
        usual = {"name": name, "weight": weight, "data": kind, "rows": (200, 5000)}
        return UnrelatedFamily.model_validate(usual | settings)

    def related(name: str, **settings: Any) -> WorldFamily:
        usual = {"name": name, "weight": weight, "nodes": (15, 25), "rows": (200, 5000)}
        return _RELATED[kind].model_validate(_RELATED[kind].model_dump() | usual | settings)

    plain: dict[Kind, tuple[Shape, ...]] = {
        "discrete": ("even",),
        "continuous": ("normal", "uniform"),
        "mixed": ("even", "normal", "rating"),
    }
    return (
        unrelated("unrelated-plain", shapes=plain[kind]),
        unrelated("unrelated-uneven", shapes=[s for s in SHAPES[kind] if s not in plain[kind]]),
        related("blocks", blocks=(3, 6), degree=(1.5, 2.5)),
        related("isolated", isolated=(0.5, 0.8), degree=(1.0, 2.5)),
        unrelated("repeated-rows", repeats=(0.05, 0.3)),
        unrelated("few-rows", rows=(50, 200)),
        unrelated("many-rows", rows=(20_000, 30_000), nodes=(6, 10)),
    )


_ANY_TABLES = (*_mixed(**_SMALL), *_untidy(_ANY_COLUMNS, **_SMALL), *_guards("mixed", 0.35))

PRESETS: dict[str, dict[Kind, Mixture]] = {
    "default": {
        "discrete": (
            *_like_published(**_SMALL),
            DiscreteFamily(name="paper", weight=2),
            DiscreteFamily(name="dirichlet", weight=1, tables=("dirichlet",), degree=(2, 5)),
            _real_like("real-like", 1, nodes=(10, 30), rows=(1000, 5000)),
            *_guards("discrete", 0.3),
        ),
        "continuous": (
            *_linear("gaussian", "exponential", "gumbel", weight=2),
            *_continuous(**_SMALL),
            *_untidy(_SCALES, weight=0.5, **_SMALL),
            *_guards("continuous", 0.2),
        ),
        "mixed": _ANY_TABLES,
    },
    "mixed-types": {"mixed": tuple(family for family in _ANY_TABLES if family.kind == "mixed")},
    "guards": {kind: _guards(kind) for kind in get_args(Kind)},
    "paper": {
        "discrete": tuple(
            DiscreteFamily(name="paper", nodes=(30, 30), rows=rows) for rows in _PAPER_ROWS
        ),
        "continuous": tuple(
            LinearFamily(name="paper", nodes=(30, 30), rows=rows, degree=(4, 4))
            for rows in _PAPER_ROWS
        ),
    },
    "paper-er": _paper_tests("er"),
    "paper-sf": _paper_tests("sf"),
    "wide": {
        "discrete": (
            *_like_published(),
            _real_like("long", 1, nodes=(10, 30), rows=(20_000, 50_000)),
            _real_like("dense", 1, graph="random", degree=(3, 6), nodes=(10, 30)),
            *_guards("discrete", 0.4),
        ),
        "continuous": (
            *_linear("gaussian", weight=3, **_WIDE),
            *_linear("exponential", "gumbel", "uniform", "laplace", "student", **_WIDE),
            *_linear("gaussian", name="hubs", graph="hubs", **_WIDE),
            *_linear("gaussian", name="nearly-cancelling", cancelling=0.5, residue=0.2, **_WIDE),
            *_continuous(**_WIDE),
            *_untidy(_SCALES, weight=0.5, **_WIDE),
            *_guards("continuous", 0.3),
        ),
        "mixed": (*_mixed(**_WIDE), *_untidy(_ANY_COLUMNS, **_WIDE), *_guards("mixed", 0.35)),
    },
    "linear": _standard("linear"),
    "skewed": _standard("skewed", columns=_SKEWED),
    "curved": _standard("curved", curves=_CURVES),
    "mixed": _standard("mixed", **_MIXED),
    "ratings": _standard("ratings", **_RATINGS),
    "counts": _standard("counts", columns="count"),
    "gaps": {
        "mixed": tuple(
            _equations(f"gaps-by-{by}", **_STANDARD, **_MIXED, gaps=0.1, gaps_by=by)
            for by in ("chance", "columns")
        )
    },
    "experiments": _standard("experiments", rows=3000, experiments=0.5),
    "hidden": _standard("hidden", rows=(1000, 5000), degree=3, hidden=3),
    "faults": {
        "discrete": (
            _real_like("fault-trees", 1, **_SMALL, **_FAULT_TREES, level_choices=2),
            _real_like("noisy-or", 1, **_SMALL, tables="noisy-max", level_choices=2),
        )
    },
    "short": {
        "discrete": _like_published(**_SHORT),
        "continuous": (
            *_linear("gaussian", "gumbel", degree=(2, 4), **_SHORT),
            *_continuous(**_SHORT),
        ),
        "mixed": _mixed(**_SHORT),
    },
    "example-1": {"continuous": (ExampleFamily(name="example-1", number=1, rows=(5000, 5000)),)},
    "example-2": {"continuous": (ExampleFamily(name="example-2", number=2, rows=(5000, 5000)),)},
    "sparse": {"continuous": _faithfulness("sparse", 2)},
    "dense": {"continuous": _faithfulness("dense", 4)},
    "cancelling": {"continuous": _faithfulness("cancelling", 4, cancelling=1)},
}


def preset(name: str, kind: Kind | None = None) -> Mixture:
    """The families of a named mixture: by default the discrete ones, where there is a choice.

    A mixed score reads any table, so every preset serves for mixed data. Raises InputError if it
    has none of another kind.
    """
    offered = {other: kinds for other, kinds in PRESETS.items() if kind in (None, "mixed", *kinds)}
    if name not in offered:
        data = f" for {kind} data" if kind else ""
        raise InputError(f"there is no preset `{name}`{data}; choose from {', '.join(offered)}")
    kinds = offered[name]
    return kinds[kind if kind in kinds else next(iter(kinds))]
