"""The warm parent: it holds the owner's service, and forks for each call of untrusted code.

It never runs untrusted code itself. Requests are pickles, since the owner is trusted. A reply is
a JSON header and then plain bytes.
"""

import contextlib
import functools
import gc
import json
import pkgutil
import signal
import sys
from multiprocessing.connection import Connection
from typing import Any

from lsfe_sandbox.confinement import Confinement, die_with, obstacle
from lsfe_sandbox.errors import Breakdown
from lsfe_sandbox.supervisor import run_in_fork


def serve(owner: Connection) -> None:
    """Answer requests until the owner hangs up."""
    readable, factory, arguments = owner.recv()
    confinement = None if obstacle() else Confinement(readable)
    service: Any = None
    while True:
        header: dict[str, Any] = {}
        payload = b""
        try:
            if service is None:
                service = pkgutil.resolve_name(factory)(*arguments)
            else:
                method, arguments, limits, trusted = owner.recv()
                work = functools.partial(getattr(service, method), *arguments)
                if limits is None:
                    work()
                elif confinement is None and not trusted:
                    raise Breakdown(f"untrusted code cannot be confined: {obstacle()}")
                else:
                    payload, header["cpu_seconds"] = run_in_fork(
                        work, limits, confinement, owner.fileno()
                    )
        except EOFError:
            return
        except Exception as error:
            header = {"error": type(error).__name__, "message": " ".join(str(error).split())}
        owner.send_bytes(json.dumps(header).encode())
        owner.send_bytes(payload)
        if service is None:
            return


if __name__ == "__main__":
    die_with(int(sys.argv[1]))
    gc.set_threshold(50_000)  # Imports make many objects, and next to no garbage.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # If the owner ignores it, so would this.
    with contextlib.suppress(EOFError, ConnectionError):
        serve(Connection(sys.stdin.fileno()))
