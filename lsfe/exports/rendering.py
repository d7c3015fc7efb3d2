"""The text of an exported file."""

import ast
import textwrap
from collections.abc import Mapping
from importlib import resources
from typing import Literal

import jinja2

from lsfe.confined import check_policy
from lsfe.dataset import Kind
from lsfe.scores.form import BY_KIND, Score
from lsfe.wording import printable
from lsfe_sandbox import plain_text

Format = Literal["lsfe", "numpy", "pgmpy"]

_WIDTH = 100


def render(
    score: Score, format: Format, provenance: Mapping[str, str], kind: Kind | None = None
) -> str:
    """The file for a score, with the provenance in its header. Raises ScoreError by the policy.

    `kind` is needed only if the score reads raw continuous data. Nothing is run here, and
    nothing in `provenance` can become code.
    """
    continuous = set(score.statistics) & set(BY_KIND["continuous"])
    kind = kind or ("continuous" if continuous else "discrete")
    score.require_kind(kind)
    check_policy(score.source)
    folder = resources.files(__package__) / "templates"
    templates = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (folder / name).read_text(encoding="utf-8")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template(f"{format}.py.jinja").render(
        provenance=_comments(provenance),
        kind=kind,
        source=score.source.strip("\n"),
        definition=_enclosed(score),
        statistics=score.statistics,
    )


def _comments(provenance: Mapping[str, str]) -> str:
    lines = []
    for name, value in provenance.items():
        text = printable(f"{name[:1].upper()}{name[1:]}: {value}")
        lines += textwrap.wrap(text, _WIDTH, initial_indent="# ", subsequent_indent="#     ")
    return "\n".join(lines) or "#"


def _enclosed(score: Score) -> str:
    """The checked text inside a function, so that its names and the file's cannot meet."""
    module = ast.parse(f"def _define_score():\n    return {score.entry_point}")
    (function,) = module.body
    assert isinstance(function, ast.FunctionDef)
    function.body[:0] = ast.parse(plain_text(score.source)).body
    return ast.unparse(module)
