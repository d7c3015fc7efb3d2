"""What every table in a config file shares."""

import os
from pathlib import Path

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Frozen, hashable, and strict about unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def located(folder: str | Path, name: str | Path) -> Path:
    """The file that a config in this folder means by a name."""
    # Path.expanduser raises for a name such as `~draft.py`.
    return Path(folder, os.path.expanduser(name))  # noqa: PTH111
