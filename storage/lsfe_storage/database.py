"""Opening the file, and bringing it to this release's format."""

import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, create_engine, event, inspect
from sqlalchemy.engine import ExceptionContext

FORMAT = "1"
BUSY_SECONDS = 60
_REMEDIES = {
    "SQLITE_NOTADB": "copy the run's whole folder again",
    "SQLITE_CORRUPT": "copy the run's whole folder again",
    "SQLITE_FULL": "free some space, then resume",
    "SQLITE_READONLY": "copy the run to a folder that you may write to",
}


class StorageError(OSError):
    """The file cannot be read or written. What was stored before is intact."""


def storage_error(path: Path, error: sqlite3.DatabaseError) -> StorageError:
    """SQLite's reason, with a remedy where there is a usual one."""
    remedy = _REMEDIES.get(getattr(error, "sqlite_errorname", ""))
    return StorageError(f"{path}: {error}" + (f"; {remedy}" if remedy else ""))


def open_database(path: Path, *, create: bool = False) -> Engine:
    """An engine on the file, migrated to FORMAT. Its failures are raised as StorageError."""
    address = f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
    engine = create_engine(
        "sqlite:///run",
        creator=lambda: sqlite3.connect(
            address, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
        ),
    )

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # The driver would leave reads and schema changes outside the transaction.
        connection.exec_driver_sql("BEGIN")

    @event.listens_for(engine, "handle_error")
    def explain(context: ExceptionContext) -> Any:
        if isinstance(context.original_exception, sqlite3.DatabaseError):
            return storage_error(path, context.original_exception)
        return None

    with engine.begin() as connection:
        found = None
        if inspect(connection).has_table("alembic_version"):
            found = connection.exec_driver_sql("SELECT * FROM alembic_version").scalar()
        elif not create:
            raise StorageError(f"{path} holds no lsfe run")
        if found != FORMAT:
            _migrate(connection, path, found)
    return engine


def _migrate(connection: Connection, path: Path, found: str | None) -> None:
    # Alembic is slow to import, and most opens need no migration.
    from alembic import command, config, util

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "lsfe_storage:migrations")
    try:
        command.upgrade(settings, FORMAT)
    except util.CommandError:
        raise StorageError(
            f"{path} has format {found}, and this lsfe reads up to {FORMAT}; upgrade lsfe"
        ) from None
