"""Writing a file so that a failure leaves any older one as it was."""

import os
import shutil
from pathlib import Path

from lsfe.errors import InputError


def replace_file(path: Path, content: bytes) -> None:
    """Write the whole file or nothing, keeping links to it and its permissions."""
    final = Path(os.path.realpath(path))
    if path.exists() and not (final.is_file() and os.access(final, os.W_OK)):
        raise InputError(f"cannot write {path}: it is no writable file; choose another path")
    draft = final.with_name(f".lsfe-{os.urandom(8).hex()}.part")
    try:
        try:
            with draft.open("xb") as file:
                if final.exists():
                    shutil.copymode(final, draft)
                file.write(content)
                # Or a power cut could leave the new name on an empty file.
                file.flush()
                os.fsync(file.fileno())
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another path") from None
