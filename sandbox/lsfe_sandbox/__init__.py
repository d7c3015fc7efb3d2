"""Runs untrusted numeric code: a static policy, inside a process that the kernel confines."""

from lsfe_sandbox.confinement import require_confinement
from lsfe_sandbox.errors import Breakdown, Misbehaviour, ServiceError, Unconfined
from lsfe_sandbox.fork import step_done
from lsfe_sandbox.limits import Limits
from lsfe_sandbox.owner import Reply, Sandbox
from lsfe_sandbox.source import check, imports_of, line_of, load, plain_text

__all__ = [
    "Breakdown",
    "Limits",
    "Misbehaviour",
    "Reply",
    "Sandbox",
    "ServiceError",
    "Unconfined",
    "check",
    "imports_of",
    "line_of",
    "load",
    "plain_text",
    "require_confinement",
    "step_done",
]
