import errno
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from lsfe import errors
from lsfe.cli import main


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_text("mine")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("lern data.csv", "Did you mean 'learn'? See `lsfe --help`."),
        ("--verison", "Did you mean '--version'?"),
        ("run", "Missing option '--out'. See `lsfe run --help`."),
        ("run --out", "See `lsfe run --help`."),
        ("run --out new --generations ten", "'ten' is not a valid integer"),
        ("run --out data.csv", "is a file"),
        ("run data.csv --out new", "use --like"),
        ("status one two", "(two). See `lsfe status --help`."),
    ],
)
def test_a_mistyped_command_gets_one_line_and_changes_nothing(arguments, message, tmp_path):
    result = CliRunner().invoke(main, arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert result.stderr.startswith("lsfe: ")
    assert message in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.skipif(sys.platform != "linux", reason="/dev/full is Linux's")
def test_a_full_output_gets_one_line_and_a_closed_pipe_none(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reading, closed = os.pipe()
    os.close(reading)
    for output, lines in ((os.open("/dev/full", os.O_WRONLY), 1), (closed, 0)):
        command = [sys.executable, "-m", "lsfe", "init"]
        result = subprocess.run(command, stdout=output, stderr=subprocess.PIPE)
        os.close(output)
        assert (result.returncode, result.stderr.count(b"\n")) == (1, lines)


def test_no_command_shows_the_commands():
    assert "Evolve a score." in CliRunner().invoke(main, []).stderr


@pytest.mark.parametrize(
    ("error", "exit_code", "message"),
    [
        (errors.LsfeError("why"), 1, "why"),
        (errors.InputError("why"), 2, "why"),
        (errors.ScoreError("why"), 3, "why"),
        (errors.EndpointError("why"), 4, "why"),
        (errors.ClusterError("why"), 5, "why"),
        (KeyboardInterrupt(), 130, "interrupted"),
        (OSError(errno.ENOSPC, "Full", "a"), 1, "a: Full; make room, and try again"),
        (OSError(errno.EIO, os.strerror(errno.EIO)), 1, "Input/output error"),
        (OSError("why"), 1, "why"),
    ],
)
def test_each_kind_of_failure_has_its_exit_code(error, exit_code, message, monkeypatch):
    def fail(folder):
        raise error

    monkeypatch.setattr("lsfe.runs.folder.stop", fail)
    result = CliRunner().invoke(main, "stop run")
    assert (result.exit_code, result.stderr) == (exit_code, f"lsfe: {message}\n")
