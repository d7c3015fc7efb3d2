"""What goes to standard error: notes, and failures in one line with their exit codes."""

import contextlib
import errno
import sys
from collections.abc import Iterator
from typing import NoReturn

import click

from lsfe.errors import InputError, LsfeError, Stopped

_REMEDIES = {
    errno.EACCES: "change its permissions, or choose another path",
    errno.EROFS: "choose a path on another disk",
    errno.ENOENT: "check the path",
    errno.ENOTDIR: "check the path",
    errno.ENOSPC: "make room, and try again",
}


def tell(note: str) -> None:
    click.echo(note, err=True)


@contextlib.contextmanager
def failures_in_one_line(context: click.Context) -> Iterator[None]:
    """Any exception that this lets through is a fault of lsfe, or one that click ends quietly."""
    try:
        yield
    except (click.exceptions.NoArgsIsHelpError, BrokenPipeError):
        raise
    except click.UsageError as error:
        command = f"lsfe {context.invoked_subcommand or ''}".rstrip()
        cause = error.format_message()
        stop = "" if cause.endswith((".", "?", "?)")) else "."
        _fail(f"{cause}{stop} See `{command} --help`.", InputError.exit_code)
    except LsfeError as error:
        _fail(str(error), error.exit_code)
    except OSError as error:
        _abandon_unwritable_output()
        place = f"{error.filename}: " if error.filename else ""
        remedy = f"; {_REMEDIES[error.errno]}" if error.errno in _REMEDIES else ""
        _fail(f"{place}{error.strerror or error}{remedy}", LsfeError.exit_code)
    except KeyboardInterrupt as error:
        _fail(str(error) or "interrupted", Stopped.exit_code)


def _abandon_unwritable_output() -> None:
    """Python would try once more as it exits, and fail with a code of its own."""
    try:
        click.echo(nl=False)
    except OSError:
        sys.stdout = None


def _fail(message: str, exit_code: int) -> NoReturn:
    tell(f"lsfe: {message}")
    sys.exit(exit_code)
