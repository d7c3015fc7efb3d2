"""`lsfe export`."""

import shlex
from pathlib import Path
from typing import Literal

import click

from lsfe.cli._output import tell
from lsfe.errors import InputError

MARK = b"exported by lsfe"
"""In the first line of every format."""


@click.command("export")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--out",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="The file to write.  [default: standard output]",
)
@click.option(
    "--rank", type=int, default=1, show_default=True, help="Which score; 1 is the run's best."
)
@click.option(
    "--format",
    type=click.Choice(["lsfe", "numpy", "pgmpy"]),
    default="lsfe",
    show_default=True,
    help="lsfe: a score file for --score. numpy: local_score(child, parents, data). pgmpy: a "
    "score class. The last two work without lsfe, and so outside its sandbox.",
)
@click.option("--force", is_flag=True, help="Replace a file that is not an earlier export.")
def command(
    folder: Path,
    out: Path | None,
    rank: int,
    format: Literal["lsfe", "numpy", "pgmpy"],
    force: bool,
) -> None:
    """Save one of a run's scores as a file, with its provenance.

    This works while the run goes on, and on a copy of its folder.

    \b
    lsfe export runs/mine --out mine.py
    lsfe export runs/mine --out for_pgmpy.py --format pgmpy
    """
    from lsfe.atomic import replace_file
    from lsfe.checks import summary
    from lsfe.exports import render
    from lsfe.exports.provenance import provenance_of
    from lsfe.runs import Run
    from lsfe.runs.folder import DATABASE, LOCK
    from lsfe.scores import parse_score

    if out and out.resolve().name.startswith((DATABASE, LOCK)):
        raise InputError(f"{out} is named like a run's own file; choose another, such as best.py")
    if out and not force and _holds_other_work(out):
        raise InputError(f"{out} exists and is no export; choose another name, or add --force")
    with Run(folder) as run:
        candidate = run.ranked(rank)
        ending = run.ending_of(candidate)
        provenance, kind = provenance_of(run, candidate, rank), run.config["data"]
    score = parse_score(candidate.code)
    findings = ending.notes if ending and ending.notes else summary(score, kind)
    text = render(score, format, provenance | findings, kind)
    if out is None:
        click.echo(text, nl=False)
        return
    replace_file(out, text.encode())
    tell(f"Wrote candidate {candidate.id} (rank {rank}) to {out}.")
    for name, finding in findings.items():
        tell(f"{name}: {finding}")
    if format == "lsfe":
        tell(f"Next: lsfe learn DATA.csv --score {shlex.quote(str(out))}")


def _holds_other_work(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        first = file.readline(200)
    return bool(first) and MARK not in first
