"""Where compiled code is kept. Importing this does not import Numba."""

import contextlib
import hashlib
import os
from pathlib import Path

from lsfe.atomic import replace_file
from lsfe.errors import InputError

_DIGEST_BYTES = 32


def cache_directory() -> Path:
    """`LSFE_CACHE_DIR`, or else lsfe's folder in the user's cache. It is safe to delete."""
    if chosen := os.environ.get("LSFE_CACHE_DIR"):
        return Path(chosen)
    # Unlike Path.home(), this does not raise for a container's user who has no home.
    home = os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(os.environ.get("XDG_CACHE_HOME") or home) / "lsfe"


def has_entries() -> bool:
    """Without listing them all, which would take longer than a small search."""
    with contextlib.suppress(OSError), os.scandir(cache_directory()) as entries:
        return any(entries)
    return False


def read_entry(name: str) -> bytes:
    """What was kept under this name. Empty if nothing was, or if the file has been damaged."""
    try:
        stored = (cache_directory() / name).read_bytes()
    except OSError:
        return b""
    digest, content = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    return content if hashlib.sha256(content).digest() == digest else b""


def write_entry(name: str, content: bytes) -> None:
    """Keep the content, unless the folder cannot be written."""
    with contextlib.suppress(OSError, InputError):
        cache_directory().mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(cache_directory() / name, hashlib.sha256(content).digest() + content)


def entry_name(prefix: str, key: str) -> str:
    return f"{prefix}-{hashlib.sha256(key.encode()).hexdigest()[:32]}"
