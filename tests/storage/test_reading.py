"""Reading changes nothing in a run's folder, whatever state the run is in."""

import gc
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from click.testing import CliRunner

from lsfe.cli import main
from lsfe.config import load_config
from lsfe_storage import Reader, StorageError, Writer, database

FORMAT_1 = (Path(__file__).parent / "formats" / "1.sql").read_text()
# This VFS takes its locks in a way that others do not see, as a driver on another host would.
UNSEEN_WRITER = """
import sqlite3, sys
connection = sqlite3.connect(f"file:{sys.argv[1]}?vfs=unix-none", uri=True, isolation_level=None)
connection.execute("PRAGMA locking_mode=EXCLUSIVE")
connection.execute("PRAGMA journal_mode=WAL")
for line in sys.stdin:
    connection.execute("UPDATE totals SET seconds = ?", [int(line)])
    print(flush=True)
"""


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old" / "run.sqlite"
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(FORMAT_1)
    return path


@pytest.fixture
def killed(old, tmp_path):
    """The files of a live run, with no lock on them: what another host sees, or a kill leaves."""
    with Writer(old) as writer:
        writer.set_totals(seconds=6000, halt="x" * 20_000)
        shutil.copytree(old.parent, tmp_path / "killed")
    return tmp_path / "killed" / old.name


def contents(path):
    return {file.name: file.read_bytes() for file in path.parent.iterdir()}


@pytest.mark.parametrize("lost", [None, "run.sqlite-shm"])
def test_no_reading_command_changes_a_run_whose_locks_it_cannot_see(killed, lost, tmp_path):
    if lost:
        killed.with_name(lost).unlink()
    before, folder = contents(killed), str(killed.parent)
    assert "100.0 minutes" in CliRunner().invoke(main, ["status", folder]).output
    for arguments in (["status", "--json"], ["export"], ["report", "--out", f"{tmp_path}/r.html"]):
        assert CliRunner().invoke(main, [*arguments, folder]).exit_code == 0
    assert load_config({"evolution": {"seeds": [folder]}}).seeds
    gc.collect()
    assert contents(killed) == before


def test_a_writer_whose_locks_are_unseen_loses_no_row(old):
    Writer(old).close()
    arguments = [sys.executable, "-c", UNSEEN_WRITER, old]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        for seconds in range(1, 11):
            writer.stdin.write(b"%d\n" % seconds)
            writer.stdin.flush()
            writer.stdout.readline()
            with Reader(old) as reader:
                assert reader.totals().seconds == seconds
        writer.kill()
    with Writer(old) as resumed:
        assert resumed.totals().seconds == 10


def test_the_file_alone_of_a_live_run_is_read_without_making_a_log(killed):
    for suffix in ("-wal", "-shm"):
        Path(f"{killed}{suffix}").unlink()
    with Reader(killed) as reader:
        assert reader.candidate(1)
    assert list(contents(killed)) == [killed.name]


def test_a_write_that_a_kill_interrupted_is_undone_only_in_private(old, tmp_path):
    with closing(sqlite3.connect(old)) as connection:
        connection.execute("PRAGMA cache_size=1")
        connection.execute("UPDATE candidates SET code = ?", ["x" * 50_000])
        copy = shutil.copytree(old.parent, tmp_path / "copy") / old.name
    before = contents(copy)
    with Reader(copy) as reader:
        assert "def " in reader.candidate(1).code
    assert contents(copy) == before


def test_an_open_reader_follows_a_run_that_its_own_process_resumes(killed):
    with Reader(killed) as reader:
        assert reader.totals().seconds == 6000
        with Writer(killed) as writer:
            writer.set_totals(seconds=7)
            assert reader.totals().seconds == 7
        assert reader.totals().seconds == 7


def test_a_reader_keeps_reading_while_writers_come_and_go(old):
    Writer(old).close()
    program = "import sys, pathlib, lsfe_storage as s\nfor n in range(1, 7):\n"
    program += "    with s.Writer(pathlib.Path(sys.argv[1])) as w: w.set_totals(cost=n)"
    seen = []
    with subprocess.Popen([sys.executable, "-c", program, old]) as writers:
        while writers.poll() is None:
            with Reader(old) as reader:
                seen += [reader.totals().cost, reader.totals().cost]
    assert writers.returncode == 0
    assert seen == sorted(seen)
    with Reader(old) as reader, Writer(old):
        assert reader.totals().cost == 6


@pytest.mark.parametrize("moment", ["while it opens", "between two queries"])
def test_a_reader_outlasts_a_writer_that_takes_the_log_away(old, moment, monkeypatch):
    def come_and_go(*_):
        with closing(sqlite3.connect(old, isolation_level=None)) as connection:
            connection.executescript("PRAGMA journal_mode=WAL; UPDATE totals SET cost = 9")

    Writer(old).close()
    monkeypatch.setattr(database.time, "sleep", lambda _: None)
    if moment == "while it opens":
        monkeypatch.setattr(database, "_needs_recovery", come_and_go)
    with Reader(old) as reader:
        if moment == "between two queries":
            come_and_go()
        assert reader.totals().cost == 9


def test_an_older_format_is_migrated_in_a_copy_that_goes_with_its_reader(
    killed, tmp_path, monkeypatch
):
    def upgrade(settings, _):
        settings.attributes["connection"].exec_driver_sql("UPDATE totals SET cost = 42")

    monkeypatch.setattr(database, "FORMAT", "next")
    monkeypatch.setattr(command, "upgrade", upgrade)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = contents(killed)
    with Reader(killed) as reader:
        assert (reader.totals().seconds, reader.totals().cost) == (6000, 42)
    del reader
    gc.collect()
    assert contents(killed) == before
    assert not list(tmp_path.glob("lsfe-run-*"))


@pytest.mark.parametrize("opener", [Reader, Writer])
@pytest.mark.parametrize("lost_bytes", [1, 3000, 4096, 20_000])
@pytest.mark.parametrize("live", [False, True])
def test_a_file_that_was_cut_short_is_refused(old, opener, lost_bytes, live, tmp_path):
    if live:
        with closing(sqlite3.connect(old, isolation_level=None)) as connection:
            connection.executescript("PRAGMA journal_mode=WAL; UPDATE totals SET cost = 1")
            old = shutil.copytree(old.parent, tmp_path / "copy") / old.name
    old.write_bytes(old.read_bytes()[:-lost_bytes])
    with pytest.raises(StorageError, match="copy the run's whole folder again"):
        opener(old)


def test_the_reading_engine_cannot_write(killed):
    with database.read_database(killed).connect() as connection, pytest.raises(StorageError):
        connection.exec_driver_sql("DELETE FROM totals")
