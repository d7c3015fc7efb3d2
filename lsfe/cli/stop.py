"""`lsfe stop`."""

from pathlib import Path

import click

from lsfe.cli._output import tell


@click.command("stop")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """End a run cleanly, and wait until it has.

    Nothing is lost, and `lsfe resume DIR` goes on from there.

    \b
    lsfe stop runs/first
    """
    from lsfe.runs.folder import stop

    tell(f"Stopped {folder}." if stop(folder) else f"{folder} is not running.")
