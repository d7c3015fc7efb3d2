"""The failures that a user can act on. Each message is one line: the cause, then the remedy."""

from lsfe.wording import printable


class LsfeError(Exception):
    """Something failed for a reason that the message names."""

    exit_code = 1

    def __str__(self) -> str:
        # A message may repeat a path, a key or a name, and those can hold anything.
        return printable(super().__str__())


class InputError(LsfeError, ValueError):
    """A file, option or argument cannot be used. Nothing was changed."""

    exit_code = 2


class ScoreError(LsfeError):
    """A score is malformed, or misbehaved while it ran."""

    exit_code = 3


class EndpointError(LsfeError):
    """The model endpoint cannot be used now. The run can be resumed."""

    exit_code = 4


class ClusterError(LsfeError):
    """The Ray cluster cannot be used now. The run can be resumed."""

    exit_code = 5


class Stopped(LsfeError):
    """The user stopped the run. It can be resumed."""

    exit_code = 130
