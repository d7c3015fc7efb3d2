"""Finding a score by its name or its file.

A shipped score is a file in the folder of its kind; `paper-d1` is `discrete/paper_d1.py`.
"""

import functools
import math
import os
import tokenize
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import numpy as np

from lsfe.dataset import Kind
from lsfe.errors import InputError, ScoreError
from lsfe.scores.form import Score, parse_score

MAX_FILE_BYTES = 1_000_000

# An evaluation asks for its file again on every world.
_parsed = functools.lru_cache(maxsize=8)(parse_score)


def shipped_names(kind: Kind) -> tuple[str, ...]:
    return tuple(_files(kind))


def resolve_score(spec: str | os.PathLike[str], kind: Kind) -> Score:
    """The score for a name or a file, with any constants set as in `bic:penalty=1`.

    A shipped score is trusted. A file is not, and is only read here. A name wins over a file.
    """
    name, settings = _split(spec)
    # A mixed score reads any table.
    home = kind if name.lower() in _files(kind) else "mixed"
    if isinstance(spec, str) and name.lower() in _files(home):
        score = _shipped(home, name.lower(), settings)
    else:
        score = _with_settings(_parsed(_read(name, kind)), settings)
    score.require_kind(kind)
    return score


def kinds_of(spec: str | os.PathLike[str]) -> list[Kind]:
    """The kinds of data that a name or a file has a score for."""
    name, kinds = _split(spec)[0], get_args(Kind)
    if isinstance(spec, str) and (own := [kind for kind in kinds if name.lower() in _files(kind)]):
        return own
    kind = _parsed(_read(name, "mixed")).kind if Path(name).is_file() else None
    return [each for each in kinds if kind in (None, "mixed", each)]


def _split(spec: str | os.PathLike[str]) -> tuple[str, str]:
    """The name or the file, and the settings after its colon."""
    if isinstance(spec, str) and "=" in spec.rpartition(":")[2] and ":" in spec:
        name, _, settings = spec.rpartition(":")
        return name, settings
    return os.fspath(spec), ""


def function_of(score: Score) -> Callable[..., Any]:
    """The function that a trusted score's text defines. Other text belongs in the sandbox."""
    if not score.trusted:
        raise ScoreError("only a shipped score may run outside the sandbox")
    function: Callable[..., Any] = _execute(score.source)[score.entry_point]
    return function


@functools.lru_cache(maxsize=256)
def _execute(source: str) -> dict[str, Any]:
    namespace = {"np": np, "math": math}
    exec(compile(source, "<score>", "exec"), namespace)
    return namespace


@functools.cache
def _files(kind: Kind) -> dict[str, Path]:
    paths = sorted(Path(__file__).with_name(kind).glob("[!_]*.py"))
    return {path.stem.replace("_", "-"): path for path in paths}


@functools.lru_cache(maxsize=256)
def _shipped(kind: Kind, name: str, settings: str) -> Score:
    source = _files(kind)[name].read_text(encoding="utf-8")
    return _with_settings(parse_score(source, trusted=True), settings)


def _with_settings(score: Score, settings: str) -> Score:
    values = {}
    for setting in settings.split(",") if settings else ():
        name, _, text = (part.strip() for part in setting.partition("="))
        try:
            values[name] = float(text)
        except ValueError:
            raise InputError(f"`{setting}` sets no number; write it as in penalty=1") from None
    try:
        return score.with_constants(values) if values else score
    except ScoreError as error:
        raise InputError(str(error)) from None


def _read(name: str, kind: Kind) -> str:
    path, names = Path(name), ", ".join(_files(kind))
    try:
        if not path.exists():
            for other in get_args(Kind):
                if other != kind and name.lower() in _files(other):
                    raise InputError(f"`{name}` is for {other} data; for {kind} data use {names}")
            raise InputError(f"`{name}` is neither a file nor a score; use a file or {names}")
        if path.is_dir():
            raise InputError(f"{name} is a folder; for a run's score, use `lsfe export` first")
        with tokenize.open(path) as file:
            source = file.read(MAX_FILE_BYTES + 1)
    except (OSError, SyntaxError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        cause = getattr(error, "strerror", error)
        raise InputError(f"cannot read the score {name}: {cause}") from None
    if len(source) > MAX_FILE_BYTES:
        raise InputError(f"{name} is over {MAX_FILE_BYTES:,} bytes; give a score's Python file")
    return source
