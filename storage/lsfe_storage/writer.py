"""Writes to a stored run. Each is one transaction: a kill leaves all of it or none."""

import contextlib
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from sqlalchemy import bindparam, update
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.orm import Session, sessionmaker

from lsfe_storage.database import StorageError, open_database, storage_error
from lsfe_storage.models import (
    Base,
    Candidate,
    ConfigVersion,
    Ending,
    Failure,
    Result,
    StoredReply,
    Totals,
)
from lsfe_storage.reader import Reader


class Writer(Reader):
    """The caller makes sure that a file has one writer at a time."""

    _open = staticmethod(open_database)

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._session = sessionmaker(self._engine, expire_on_commit=False)
        try:
            # The first read makes the log and its index, which a reader may not make.
            self._pragmas("journal_mode=WAL", "schema_version")
        except sqlite3.DatabaseError as error:
            raise storage_error(path, error) from None

    @staticmethod
    def create(path: Path, config: ConfigVersion) -> None:
        """Make a new run's file. It appears under its name only once it is complete."""
        draft = path.with_suffix(".new")
        draft.unlink(missing_ok=True)
        try:
            engine = open_database(draft, create=True)
            with Session(engine) as session, session.begin():
                session.add_all([Totals(), config])
        except StorageError as error:
            draft.unlink(missing_ok=True)
            raise StorageError(f"{error}. No run was made, so start it again") from None
        engine.dispose()
        # SQLite would replay into this file the log of a killed run whose own file was deleted.
        for log in ("wal", "shm", "journal"):
            Path(f"{path}-{log}").unlink(missing_ok=True)
        draft.replace(path)

    def close(self) -> None:
        # Without its log the file also opens on a read-only disk. A reader at work prevents the
        # change, and the file is as good either way.
        super().close()
        with contextlib.suppress(sqlite3.DatabaseError):
            self._pragmas("busy_timeout=200", "journal_mode=DELETE")
        super().close()

    def _pragmas(self, *settings: str) -> None:
        with contextlib.closing(self._engine.raw_connection()) as connection:
            for setting in settings:
                connection.cursor().execute(f"PRAGMA {setting}")

    def add(self, rows: Iterable[Base]) -> None:
        """Store rows together."""
        with self._session.begin() as session:
            session.add_all(rows)

    def commit(self, rows: Iterable[Base], changed: Iterable[Candidate], best: int | None) -> None:
        """Store a generation's rows, what it showed of earlier candidates, and which is best."""
        with self._session.begin() as session:
            for candidate in changed:
                session.merge(candidate)
            session.add_all(rows)
            session.execute(update(Totals).values(best=best))

    def change_config(self, config: ConfigVersion) -> None:
        with self._session.begin() as session:
            session.add(config)
            session.execute(update(Totals).values(finished=False))

    def add_reply(self, reply: StoredReply) -> None:
        values = {field.name: getattr(reply, field.name) for field in fields(reply)}
        with self._engine.begin() as connection:
            connection.execute(_ADD_REPLY, values)
            connection.execute(_ADD_BILL, {f"more_{name}": values[name] for name in _BILL})

    def add_bill(self, prompt_tokens: int, completion_tokens: int, cost: float) -> None:
        """Count what was spent on a request that got no reply."""
        values = zip(_BILL, (prompt_tokens, completion_tokens, cost), strict=True)
        with self._engine.begin() as connection:
            connection.execute(_ADD_BILL, {f"more_{name}": value for name, value in values})

    def add_results(self, results: Sequence[Mapping[str, Any]]) -> None:
        """Store rows of `results`. One that is there already stays."""
        with self._engine.begin() as connection:
            connection.execute(_ADD_RESULTS, results)

    def add_failure(self, digest: str, task: str, reason: str) -> None:
        values = {"digest": digest, "task": task, "reason": reason}
        with self._engine.begin() as connection:
            connection.execute(insert(Failure).on_conflict_do_nothing(), values)

    def set_totals(self, **values: float | str | None) -> None:
        with self._engine.begin() as connection:
            connection.execute(_SET_TOTALS, values)

    def amend(self, id: int, **values: float | str | None) -> None:
        """Record what a candidate showed as a finalist. One that failed is the best no longer."""
        with self._engine.begin() as connection:
            connection.execute(update(Candidate).filter_by(id=id).values(values))
            if values.get("rejection") or values.get("passes_guards") is False:
                connection.execute(update(Totals).filter_by(best=id).values(best=None))

    def finish(self, ending: Ending) -> None:
        with self._session.begin() as session:
            session.merge(ending)
            session.execute(update(Totals).values(finished=True, halt=None, best=ending.winner))


_ADD_RESULTS = insert(Result).on_conflict_do_nothing()
_SET_TOTALS = update(Totals)
_ADD_REPLY = insert(StoredReply)
_BILL = ("prompt_tokens", "completion_tokens", "cost")
_ADD_BILL = update(Totals).values(
    {name: getattr(Totals, name) + bindparam(f"more_{name}") for name in _BILL}
)
