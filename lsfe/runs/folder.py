"""The files in a run's folder, and who may write there."""

import contextlib
import fcntl
import itertools
import time
from collections.abc import Iterator
from pathlib import Path

from lsfe.errors import InputError

DATABASE = "run.sqlite"
LOCK = "run.lock"
REPORT = "report.html"
STOP_REQUEST = "stop"
POLL_SECONDS = 0.1


def database_of(folder: Path) -> Path:
    path = folder / DATABASE
    if path.is_file():
        return path
    near = next(itertools.chain(folder.glob(f"*/{DATABASE}"), folder.parent.glob(DATABASE)), None)
    remedy = f"did you mean {near.parent}?" if near else "start one with `lsfe run`"
    raise InputError(f"{folder} holds no run (no {DATABASE}); {remedy}")


def require_vacant(folder: Path) -> None:
    """Refuse a folder in which a new run would destroy something."""
    if (folder / DATABASE).exists():
        raise InputError(f"{folder} already holds a run; use `lsfe resume`, or another folder")
    for name in (REPORT, STOP_REQUEST):
        # Beside a lock, these are what is left of a run.
        if (folder / name).exists() and not (folder / LOCK).exists():
            raise InputError(f"a run would overwrite {folder / name}; choose another folder")


@contextlib.contextmanager
def owning(folder: Path) -> Iterator[None]:
    """Be the folder's one writer. The kernel frees the lock however this process ends."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = (folder / LOCK).open("a")
    except OSError as error:
        raise InputError(
            f"cannot write in {folder}: {error.strerror}; use another folder"
        ) from None
    with lock:
        # `is_running` holds the lock for an instant, so one refusal proves nothing.
        for _ in range(5):
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(POLL_SECONDS)
        else:
            raise InputError(f"a run is at work in {folder}; stop it or choose another folder")
        (folder / STOP_REQUEST).unlink(missing_ok=True)
        yield


def is_running(folder: Path) -> bool:
    try:
        with (folder / LOCK).open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def stop(folder: Path) -> bool:
    """Ask the run to stop and wait until it has. False if it was not running.

    The request is a file, so it also reaches a driver in another container.
    """
    database_of(folder)
    if not is_running(folder):
        return False
    while is_running(folder):
        (folder / STOP_REQUEST).touch()
        time.sleep(POLL_SECONDS)
    (folder / STOP_REQUEST).unlink(missing_ok=True)
    return True
