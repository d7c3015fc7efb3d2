"""Queries on a stored run. Each is a short transaction, so reading never holds up the writer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

from sqlalchemy import Connection, Select, bindparam, func, select
from sqlalchemy.orm import Session

from lsfe_storage.database import MissingLogError, read_database
from lsfe_storage.models import (
    Candidate,
    ConfigVersion,
    Ending,
    Failure,
    Generation,
    Member,
    Parentage,
    Result,
    StoredReply,
    Totals,
)

PAGE = 1000
Row = TypeVar("Row")
GIVEN = ("seed", "baseline")
"""The operators of the scores that a run starts with."""


class Reader:
    _open = staticmethod(read_database)

    def __init__(self, path: Path) -> None:
        self._path = path
        self._engine = self._open(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        with ExitStack() as stack:
            try:
                connection = stack.enter_context(self._engine.begin())
            except MissingLogError:
                self._engine.dispose()
                self._engine = self._open(self._path)
                connection = stack.enter_context(self._engine.begin())
            yield connection

    def _all(self, query: Select[Row]) -> Sequence[Row]:
        with self._reading() as connection, Session(connection) as session:
            return session.scalars(query).all()

    def _first(self, query: Select[Row]) -> Row | None:
        return next(iter(self._all(query.limit(1))), None)

    def _rows(self, query: Select[*tuple[Any, ...]], **values: Any) -> Sequence[Sequence[Any]]:
        with self._reading() as connection:
            return connection.execute(query, values).all()

    def totals(self) -> Totals:
        return self._all(select(Totals))[0]

    def configs(self) -> Sequence[ConfigVersion]:
        """Every version of the config; the last is in force."""
        return self._all(select(ConfigVersion).order_by(ConfigVersion.id))

    def endings(self) -> Sequence[Ending]:
        return self._all(select(Ending).order_by(Ending.number))

    def generations(self) -> Sequence[Generation]:
        return self._all(select(Generation).order_by(Generation.number))

    def generation(self, number: int) -> Generation | None:
        return self._first(select(Generation).filter_by(number=number))

    def last_generation(self) -> Generation | None:
        return self._first(select(Generation).order_by(Generation.number.desc()))

    def population(self, generation: int) -> Sequence[Candidate]:
        """The survivors of a generation, fittest first."""
        members = select(Candidate).join(Member).where(Member.generation == generation)
        return self._all(members.order_by(Member.rank))

    def candidate(self, id: int) -> Candidate | None:
        return self._first(select(Candidate).filter_by(id=id))

    def candidates(self) -> Iterator[tuple[Candidate, list[int]]]:
        """Every candidate with its parents' ids, in order, read a page at a time."""
        last = 0
        while page := self._all(
            select(Candidate).where(Candidate.id > last).order_by(Candidate.id).limit(PAGE)
        ):
            links = select(Parentage).where(Parentage.child.between(last + 1, page[-1].id))
            parents = defaultdict(list)
            for link in self._all(links.order_by(Parentage.child, Parentage.position)):
                parents[link.child].append(link.parent)
            yield from ((candidate, parents[candidate.id]) for candidate in page)
            last = page[-1].id

    def parents(self, id: int) -> Sequence[int]:
        return self._all(select(Parentage.parent).filter_by(child=id).order_by(Parentage.position))

    def children(self, id: int, *, up_to: int) -> int:
        """How many children a candidate has among the ids up to `up_to`."""
        links = select(func.count()).where(Parentage.parent == id, Parentage.child <= up_to)
        return self._all(links)[0]

    def given(self) -> Sequence[Candidate]:
        """The scores that the run started with, BIC first."""
        # They come first, so this reads no further than the first proposal.
        proposed = select(Candidate.id).where(Candidate.operator.not_in(GIVEN))
        first = self._first(proposed.order_by(Candidate.id))
        query = select(Candidate).order_by(Candidate.id)
        return self._all(query.where(Candidate.id < first) if first else query)

    def fittest(self, count: int, worlds: int) -> Sequence[Candidate]:
        """The `count` fittest candidates, or all for -1. Ties go to the elder.

        Those that fail the guards come last, after those that met fewer than so many `worlds`.
        """
        query = select(Candidate).where(Candidate.fitness >= 0, Candidate.operator != "baseline")
        standing = Candidate.passes_guards.is_(False), -func.min(Candidate.worlds, worlds)
        return self._all(query.order_by(*standing, Candidate.fitness, Candidate.id).limit(count))

    def twin(self, mark: str, value: str, *, up_to: int) -> Candidate | None:
        """The first candidate, up to the id `up_to`, with this `fingerprint` or `behaviour`."""
        found = self._rows(_twins(mark), value=value, up_to=up_to)
        return self.candidate(found[0][0]) if found else None

    def rejections(self) -> dict[str, int]:
        """How many candidates were rejected, by kind of reason."""
        query = select(Candidate.rejection, func.count()).group_by(Candidate.rejection)
        return {kind: count for kind, count in self._rows(query) if kind}

    def reply(self, generation: int, slot: int) -> StoredReply | None:
        found = self._rows(_REPLY, generation=generation, slot=slot)
        return StoredReply(**dict(zip(_REPLY_COLUMNS, found[0], strict=True))) if found else None

    def replies(self, generation: int) -> Sequence[StoredReply]:
        query = select(StoredReply).filter_by(generation=generation)
        return self._all(query.order_by(StoredReply.slot))

    def results(self, digest: str, split: str, worlds: range | None = None) -> Sequence[Result]:
        query = select(Result).filter_by(digest=digest, split=split)
        if worlds:
            query = query.where(Result.world.between(worlds.start, worlds.stop - 1))
        return self._all(query.order_by(Result.search, Result.world))

    def result_columns(
        self, digest: str, split: str, search: str, worlds: range, columns: Sequence[str]
    ) -> Sequence[Sequence[Any]]:
        """Some columns of the results on these worlds, in order, as plain rows."""
        key = {"digest": digest, "split": split, "search": search}
        span = {"first": worlds.start, "last": worlds.stop - 1}
        return self._rows(_result_columns(*columns), **key, **span)

    def failure(self, digest: str, task: str) -> str | None:
        found = self._rows(_FAILURE, digest=digest, task=task)
        return found[0][0] if found else None


# A run asks the following for every task, and building a query costs more than running it.


def _parameters(*names: str) -> dict[str, Any]:
    return {name: bindparam(name) for name in names}


_REPLY_COLUMNS = StoredReply.__table__.c.keys()
_REPLY = select(StoredReply.__table__).filter_by(**_parameters("generation", "slot"))
_FAILURE = select(Failure.reason).filter_by(**_parameters("digest", "task"))


@cache
def _twins(mark: str) -> Select[int]:
    query = select(Candidate.id).filter_by(**{mark: bindparam("value")})
    return query.where(Candidate.id <= bindparam("up_to")).order_by(Candidate.id).limit(1)


@cache
def _result_columns(*columns: str) -> Select[*tuple[Any, ...]]:
    query = select(*(Result.__table__.c[name] for name in columns))
    query = query.filter_by(**_parameters("digest", "split", "search"))
    query = query.where(Result.world.between(bindparam("first"), bindparam("last")))
    return query.order_by(Result.world)
