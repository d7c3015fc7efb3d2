"""The problem as a model is told it: the worlds, the metric, the search and the limits."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lsfe.config import Config
from lsfe.evaluation.tasks import work_of
from lsfe.evolution.proposers.interface import Briefing
from lsfe.worlds import WorldFamily

MOST_GROUPS = 24
LONGEST_SETTING = 200
# The last is made of figures from the user's table, which must not reach the model.
_UNTOLD = {"name", "weight", "splits", "margins"}
_GROUPS = {"network": "published networks", "unrelated": "unrelated columns"}


class _Settings(NamedTuple):
    """Each setting's value in words, and which of them are worth telling."""

    values: Mapping[str, str]
    chosen: set[str]

    def told(self, base: "_Settings | None" = None) -> str:
        """All, or those that differ from the base's."""
        return "; ".join(
            f"{key} {text}"
            for key, text in self.values.items()
            if (base.values.get(key) != text if base else key in self.chosen)
            if len(text) < LONGEST_SETTING
        )


def briefing(config: Config) -> Briefing:
    fitness = config.fitness
    searches = fitness.settings_of(fitness.searches)
    return Briefing(
        _world_lines([family for family in config.worlds if "train" in family.splits]),
        fitness.metric,
        tuple(dict.fromkeys(search.name for search in searches)),
        fitness.time_limit * min(map(work_of, searches)),
        fitness.guards,
        fitness.must_compile,
        config.evolution.max_size,
    )


def group_of(family: WorldFamily) -> str:
    """The name under which a model hears of a family. A network's own could give its graph away."""
    return _GROUPS.get(family.type, family.name)


def _world_lines(families: Sequence[WorldFamily]) -> tuple[str, ...]:
    """The commonest first. Each is told as changes to an earlier one, where that is shorter."""
    groups = defaultdict(list)
    for family in families:
        groups[group_of(family)].append(family)
    total = sum(family.weight for family in families)
    shares = {name: sum(one.weight for one in group) / total for name, group in groups.items()}
    earlier: dict[str, _Settings] = {}
    lines = []
    for name in sorted(groups, key=lambda name: -shares[name])[:MOST_GROUPS]:
        own = _settings_of(groups[name])
        relative = (
            f"as {other}, but {own.told(base)}".removesuffix(", but ")
            for other, base in earlier.items()
            if base.values.keys() == own.values.keys()
        )
        lines.append(f"{name} ({shares[name]:.0%}): {min([own.told(), *relative], key=len)}")
        earlier[name] = own
    return tuple(lines)


def _settings_of(group: Sequence[WorldFamily]) -> _Settings:
    first = group[0]
    values = {"rows": _words([min(f.rows[0] for f in group), max(f.rows[1] for f in group)])}
    if sizes := [one.size for one in group if one.type == "network"]:
        kinds = Counter(one.kind for one in group).most_common()
        values["nodes"] = _words([min(sizes), max(sizes)])
        values["networks"] = ", ".join(f"{count} {kind}" for kind, count in kinds)
    if first.type in _GROUPS:
        return _Settings(values, set(values))
    dumped = first.model_dump(mode="json", exclude=_UNTOLD)
    values = {"type": first.type} | {key: _words(value) for key, value in dumped.items()} | values
    usual = {"type", "nodes", "rows", "degree", "effects", "coefficients"}
    return _Settings(values, usual | set(first.model_dump(exclude_defaults=True)))


def _words(value: object) -> str:
    """A span as `2 to 5`, and choices as `line x8, bend`."""
    if not isinstance(value, list):
        return f"{value:g}" if isinstance(value, float) else str(value)
    if len(value) == 2 and not isinstance(value[0], str):
        return " to ".join(dict.fromkeys(map(_words, value)))
    return ", ".join(f"{each} x{n}" if n > 1 else str(each) for each, n in Counter(value).items())
