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
STOP_REQUEST = "stop"
POLL_SECONDS = 0.1


def database_of(folder: Path) -> Path:
    path = folder / DATABASE
    if path.is_file():
        return path
    near = next(itertools.chain(folder.glob(f"*/{DATABASE}"), folder.parent.glob(DATABASE)), None)
    remedy = f"did you mean {near.parent}?" if near else "start one with `lsfe run`"
    raise InputError(f"{folder} holds no run (no {DATABASE}); {remedy}")


@contextlib.contextmanager
def owning(folder: Path) -> Iterator[None]:
    """Be the folder's one writer. The kernel frees the lock however this process ends."""
    with (folder / LOCK).open("a") as lock:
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
