"""Opening the file, to write or only to read, in this release's format."""

import contextlib
import shutil
import sqlite3
import tempfile
import time
import weakref
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, create_engine, event, inspect
from sqlalchemy.engine import ExceptionContext

FORMAT = "2"
BUSY_SECONDS = 60
# A reader that may write takes itself for the last user of a live run, if it cannot see the
# driver's locks: it rebuilds the log's index, and deletes the log as it closes.
_READ_ONLY = "mode=ro&readonly_shm=1"
_COPY_AGAIN = "copy the run's whole folder again"
_REMEDIES = {
    "SQLITE_NOTADB": _COPY_AGAIN,
    "SQLITE_CORRUPT": _COPY_AGAIN,
    "SQLITE_FULL": "free some space",
    "SQLITE_READONLY": "copy the run to a folder that you may write to",
}

_readers: "weakref.WeakSet[Engine]" = weakref.WeakSet()


class StorageError(OSError):
    """The file cannot be read or written. What was stored before is intact."""


class MissingLogError(StorageError):
    """A writer has left without the log that the file expects. Only a new engine can read it."""


def storage_error(path: Path, error: sqlite3.DatabaseError) -> StorageError:
    """SQLite's reason, with a remedy where there is a usual one."""
    remedy = _REMEDIES.get(getattr(error, "sqlite_errorname", ""))
    return StorageError(f"{path}: {error}" + (f"; {remedy}" if remedy else ""))


def open_database(path: Path, *, create: bool = False) -> Engine:
    """An engine that writes to the file, migrated to FORMAT. Its failures are StorageErrors."""
    # A process maps the log's index once, so a reader's idle connection would keep it read-only.
    for reader in list(_readers):
        reader.dispose()
    engine = _engine(path, "mode=rwc" if create else "mode=rw", path)
    with engine.begin() as connection:
        _migrate(connection, path, None if create else _format(connection, path))
    return engine


def read_database(path: Path) -> Engine:
    """An engine that changes neither the file nor anything beside it.

    A run that must be migrated or recovered first is read from a private copy, as it is now.
    """
    if _needs_recovery(path):
        return _private_copy(path, None)
    engine = _engine(path, _READ_ONLY, path)
    try:
        with engine.begin() as connection:
            if _format(connection, path) == FORMAT:
                _readers.add(engine)
                return engine
            copy = _private_copy(path, connection)
    except MissingLogError:
        copy = _private_copy(path, None)
    engine.dispose()
    return copy


def _needs_recovery(path: Path) -> bool:
    """Whether SQLite would have to write before it could read."""
    if Path(f"{path}-wal").exists():
        return not (Path(f"{path}-shm").exists() and path.stat().st_size)
    # No writer is at work, so closing the file drops no lock that this process holds on it.
    with path.open("rb") as file:
        expects_a_log = file.read(19)[18:] == b"\x02"
    return expects_a_log or Path(f"{path}-journal").exists()


def _private_copy(path: Path, source: Connection | None) -> Engine:
    """A migrated copy of what `source` sees, or else of the files. It goes with its engine."""
    copy = Path(tempfile.mkdtemp(prefix="lsfe-run-"), path.name)
    engine = _engine(copy, "mode=rwc", path)
    weakref.finalize(engine, shutil.rmtree, copy.parent, ignore_errors=True)
    if source:
        original: Any = source.connection.driver_connection
        try:
            with contextlib.closing(sqlite3.connect(copy)) as target:
                original.backup(target)
        except sqlite3.DatabaseError as error:
            raise storage_error(copy, error) from None
    else:
        for suffix in ("", "-wal", "-journal"):
            with contextlib.suppress(FileNotFoundError):
                shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
    with engine.begin() as connection:
        _migrate(connection, path, _format(connection, path))
    return engine


def _engine(file: Path, access: str, shown: Path) -> Engine:
    address = f"{file.absolute().as_uri()}?{access}"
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
        if access == _READ_ONLY:
            _await_log(connection, shown)

    @event.listens_for(engine, "handle_error")
    def explain(context: ExceptionContext) -> Any:
        if isinstance(context.original_exception, sqlite3.DatabaseError):
            return storage_error(shown, context.original_exception)
        return None

    return engine


def _await_log(connection: Connection, path: Path) -> None:
    """Begin to read. A writer that starts or ends is without its log for a moment."""
    driver: Any = connection.connection.driver_connection
    for pause in (0.01, 0.03, 0.1, 0.3, 1):
        try:
            driver.execute("PRAGMA schema_version").fetchall()
            return
        except sqlite3.DatabaseError as error:
            if not error.sqlite_errorname.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
                return  # The query will meet it again, and report it.
            time.sleep(pause)
    driver.rollback()
    raise MissingLogError(f"{path}: its log cannot be opened; try again")


def _format(connection: Connection, path: Path) -> str | None:
    """The run's format. Raises StorageError unless the file holds a whole run."""
    if not inspect(connection).has_table("alembic_version"):
        raise StorageError(f"{path} holds no lsfe run")
    if _is_cut_short(connection):
        raise StorageError(f"{path} is cut short; {_COPY_AGAIN}")
    return connection.exec_driver_sql("SELECT * FROM alembic_version").scalar()


def _is_cut_short(connection: Connection) -> bool:
    """Whether a page is neither in the file nor in its log. SQLite would read it as zeros."""
    file, page_size, pages, free = connection.exec_driver_sql(
        "SELECT file, page_size, page_count, freelist_count FROM pragma_database_list, "
        "pragma_page_size, pragma_page_count, pragma_freelist_count WHERE name = 'main'"
    ).one()
    logged = set()
    # The log comes first, since pages move from it to the file. After its header of 32 bytes, each
    # page has one of 24 that starts with its number: https://www.sqlite.org/fileformat2.html
    with contextlib.suppress(FileNotFoundError), Path(f"{file}-wal").open("rb") as log:
        log.seek(32)
        while frame := log.read(24 + page_size):
            logged.add(int.from_bytes(frame[:4]))
    # The page at 1 GiB is never written, and a free one need not be logged.
    absent = set(range(Path(file).stat().st_size // page_size + 1, pages + 1)) - logged
    return len(absent - {2**30 // page_size + 1}) > (int(free) if logged else 0)


def _migrate(connection: Connection, path: Path, found: str | None) -> None:
    if found == FORMAT:
        return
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
