"""`lsfe stop`."""

from pathlib import Path

import click

from lsfe.cli._output import tell


@click.command("stop")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """End a run cleanly, and wait until it has.

    `lsfe resume DIR` goes on from there. Only replies that are still under way after a few seconds
    are asked for again.

    \b
    lsfe stop runs/first
    """
    from lsfe.runs.folder import stop

    tell(f"Stopped {folder}." if stop(folder) else f"{folder} is not running.")
