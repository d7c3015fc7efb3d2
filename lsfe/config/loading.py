"""From a file and options to a complete config, which needs no other file ever again."""

import difflib
import logging
import tomllib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from lsfe.config.tables import Config, Seed
from lsfe.confined.screening import screen
from lsfe.dataset import Dataset, Kind
from lsfe.errors import InputError, ScoreError
from lsfe.runs import Run
from lsfe.runs.folder import DATABASE
from lsfe.scores import resolve_score
from lsfe.worlds import preset
from lsfe.worlds.plan import SPLITS

Source = str | PathLike[str] | Mapping[str, Any] | None
CHANGEABLE = ("generations", "model", "budget")
WORLD_SOURCES = ("preset", "like", "worlds")
# A score for the user's table has to beat the one that `lsfe learn` would use on it anyway.
LIKE_DEFAULTS = {"evolution": {"seeds": ["bic", "evolved"]}}


def load_config(
    source: Source = None,
    options: Mapping[str, Any] | None = None,
    stored: Mapping[str, Any] | None = None,
) -> Config:
    """Lay `options` over a TOML file or a mapping, and that over a run's `stored` config.

    Options that are None do not count. Presets, tables, networks and seeds are read in. Raises
    InputError for an unknown key, a bad value, or a change that a stored run cannot take.
    """
    values, folder = _read(source)
    given = _merged(values, options or {})
    if len(sources := [key for key in WORLD_SOURCES if given.get(key)]) > 1:
        raise InputError(f"bad config: `{'` and `'.join(sources)}` each set the worlds; keep one")
    if stored is None:
        return _complete(_merged(LIKE_DEFAULTS, given) if given.get("like") else given, folder)
    kept = dict(stored)
    if sources:
        kept = {key: value for key, value in kept.items() if key not in WORLD_SOURCES}
    config, before = _complete(_merged(kept, given), folder), _validated(stored, folder)
    fixed = {*CHANGEABLE, "preset", "like"}
    if changed := _differences(before.model_dump(exclude=fixed), config.model_dump(exclude=fixed)):
        raise InputError(
            f"`{changed[0]}` cannot change during a run, as its candidates would no longer be "
            f"comparable; only {', '.join(CHANGEABLE)} can. Start a new run, seeded with this one"
        )
    return config


def _read(source: Source) -> tuple[Mapping[str, Any], Path]:
    if source is None or isinstance(source, Mapping):
        return source or {}, Path()
    path = Path(source)
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")), path.parent
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None


def _merged(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(below)
    if above.get("base_url") and below.get("base_url") not in (None, above["base_url"]):
        # A key belongs to the endpoint that it was named for.
        merged.pop("key_variable", None)
    for key, value in above.items():
        if isinstance(value, Mapping):
            under = merged.get(key)
            if table := _merged(under if isinstance(under, Mapping) else {}, value):
                merged[key] = table
        elif value is not None:
            merged[key] = value
    return merged


def _differences(before: Any, after: Any, path: str = "") -> list[str]:
    if not isinstance(before, dict):
        return [] if before == after else [path.lstrip(".")]
    return [d for key in before for d in _differences(before[key], after[key], f"{path}.{key}")]


def _validated(values: Mapping[str, Any], folder: Path) -> Config:
    try:
        return Config.model_validate(values, context={"folder": folder})
    except ValidationError as error:
        problems = error.errors()
    # A bad item also makes its list "too short".
    problems = [problem for problem in problems if problem["type"] != "too_short"] or problems
    raise InputError("bad config: " + "; ".join(map(_explain, problems[:3])))


def _explain(problem: Mapping[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        tables = Config.model_json_schema()
        known = {
            name
            for table in (tables, *tables["$defs"].values())
            for name in table.get("properties", ())
        }
        name = str(problem["loc"][-1])
        if name in known:
            return f"unknown key `{key}` (it belongs in another table; see `lsfe init`)"
        close = difflib.get_close_matches(name.lower(), known, n=1)
        return f"unknown key `{key}`" + (f" (did you mean `{close[0]}`?)" if close else "")
    if problem["type"] == "union_tag_not_found":
        return f'`{key}` needs a `type`, such as "discrete", "linear" or "network"'
    message = problem["msg"].removeprefix("Value error, ")
    return f"`{key}`: {message}" if key else message


def _complete(values: Mapping[str, Any], folder: Path) -> Config:
    config = _validated(values, folder)
    worlds = config.worlds
    if not worlds and config.like:
        from lsfe.tables import encode
        from lsfe.worlds import families_like

        table = encode(folder / config.like, kind=values.get("data"))
        for note in table.notes:
            logging.getLogger("lsfe").warning(note)
        worlds = families_like(Dataset(table.dataset.values[:, table.usable]), config.seed)
    worlds = worlds or preset(config.preset or "default", config.data)
    kind = worlds[0].kind
    if values.get("data", kind) != kind:
        raise InputError(f'bad config: `data` is "{config.data}", but the worlds are {kind}')
    # A config that lists only networks to train on is still validated and tested.
    if empty := tuple(s for s in SPLITS if not any(s in family.splits for family in worlds)):
        worlds += tuple(f.model_copy(update={"splits": empty}) for f in preset("default", kind))
    seeds = tuple(_seed(seed, kind, folder) for seed in config.evolution.seeds)
    evolution = config.evolution.model_copy(update={"seeds": seeds})
    return config.model_copy(update={"data": kind, "worlds": worlds, "evolution": evolution})


def _seed(seed: str | Seed, kind: Kind, folder: Path) -> Seed:
    if isinstance(seed, Seed):
        return seed
    path = folder / Path(seed).expanduser()
    try:
        if (path / DATABASE).is_file():
            with Run(path) as run:
                best = run.ranked(1)
            found = Seed(origin=f"candidate {best.id} of run {path.name}", code=best.code)
        else:
            score = resolve_score(path if path.is_file() else seed, kind)
            origin = seed if score.trusted else f"file {path.name}"
            found = Seed(origin=origin, code=score.source, trusted=score.trusted)
        screen(found.code, kind)
    except ScoreError as error:
        raise InputError(f"bad config: seed {seed}: {error}") from None
    return found
