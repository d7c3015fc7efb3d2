"""`lsfe init`."""

import shlex
from pathlib import Path

import click

from lsfe.cli._output import tell
from lsfe.errors import InputError


@click.command("init")
@click.argument("file", required=False, metavar="[CONFIG.toml]", type=click.Path(path_type=Path))
def command(file: Path | None) -> None:
    """Write a commented starter config, or print it.

    \b
    lsfe init lsfe.toml
    lsfe run lsfe.toml --out runs/first
    """
    from lsfe.atomic import replace_file
    from lsfe.config.starter import starter_config

    if file is None:
        click.echo(starter_config(), nl=False)
    elif file.exists():
        raise InputError(f"{file} exists; choose another name")
    else:
        replace_file(file, starter_config().encode())
        tell(f"Wrote {file}. Next: lsfe run {shlex.quote(str(file))} --out runs/first")
