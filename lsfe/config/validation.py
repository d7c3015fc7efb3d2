"""Checking a config's keys and values, and saying in TOML's terms what is wrong."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from lsfe.config.tables import Config
from lsfe.errors import InputError


def validated(values: Mapping[str, Any], folder: Path) -> Config:
    """Networks are read from `folder`. Raises InputError, which names up to three keys."""
    try:
        return Config.model_validate(values, context={"folder": folder})
    except ValidationError as error:
        problems = error.errors()
    for problem in problems:
        # A network's file may be named by an option, with no config to blame.
        if "network" in problem["loc"] and isinstance(cause := _cause(problem), InputError):
            raise cause
    # A bad item also makes its list "too short".
    problems = [problem for problem in problems if problem["type"] != "too_short"] or problems
    raise InputError("bad config: " + "; ".join(map(_explain, problems[:3])))


def _cause(problem: Mapping[str, Any]) -> object:
    return problem.get("ctx", {}).get("error")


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
        if problem["loc"][0] == "model" and name in ("key", "api_key", "token"):
            return f"`{key}` would be stored with the run; set `model.key_variable` in its place"
        if name in known:
            return f"unknown key `{key}` (it belongs in another table; see `lsfe init`)"
        close = difflib.get_close_matches(name.lower(), known, n=1)
        return f"unknown key `{key}`" + (f" (did you mean `{close[0]}`?)" if close else "")
    if problem["type"] in ("union_tag_not_found", "union_tag_invalid"):
        return f'`{key}` needs a `type`, such as "discrete", "linear" or "network"'
    if problem["type"] == "missing" and key == "model.name":
        return "the model has no name; give --model, or `model.name`"
    if problem["type"] == "tuple_type":
        form = "[[worlds]] tables" if key == "worlds" else "a list, in square brackets"
        return f"write `{key}` as {form}"
    if problem["type"] == "model_type":
        return f"write `{key}` as a table, with its keys under [{key}]"
    message = problem["msg"].removeprefix("Value error, ")
    return f"`{key}`: {message}" if key else message
