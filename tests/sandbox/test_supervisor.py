"""Limits are held from outside, and every end is blamed on the right party."""

import os
import signal
import time

import psutil
import pytest

from lsfe_sandbox import Breakdown, Limits, Misbehaviour
from lsfe_sandbox.supervisor import run_in_fork
from tests.sandbox.processes import confined_fork_of, meanwhile, signalling_the_fork_of
from tests.sandbox.services import FIND_PIPE

BLOCK = "lock = threading.Lock(); lock.acquire()\n"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("while True: pass", "time limit of 0.3 s"),
        ("sum(range(10**15))", "time limit"),
        ("signal.signal(signal.SIGXCPU, signal.SIG_IGN)\nwhile True: pass", "time limit"),
        ("while True: print('x' * 1000)", "time limit"),
        (FIND_PIPE + "os.close(pipe)\nwhile True: pass", "time limit"),
        (BLOCK + "lock.acquire()", "blocked"),
        (BLOCK + "while True: lock.acquire(timeout=0.02)", "blocked"),
        (FIND_PIPE + BLOCK + "while not lock.acquire(timeout=0.02): os.write(pipe, b'x')", "block"),
        ("bytearray(1 << 30)", "more than 32 MB of memory"),
        ("kept = []\nwhile True: kept.append(bytes(1 << 20))", "memory"),
        (FIND_PIPE + "while True: os.write(pipe, bytes(1 << 16))", "more than 1 MB of output"),
        ("ctypes.string_at(0)", "crashed"),
        ("os.abort()", "crashed"),
        ("os._exit(0)", "without a result"),
        ("raise SystemExit(3)", "SystemExit"),
        ("raise ValueError('a\\n\\x1b[2Jb' + 'c' * 10**5)", r"^ValueError: a \[2Jbc{1,500}$"),
    ],
)
def test_misbehaviour_ends_the_fork_and_nothing_else(sandbox, run, source, reason, capfd):
    with pytest.raises(Misbehaviour, match=reason):
        run(source, cpu_seconds=0.3, idle_seconds=0.2, memory_megabytes=32, reply_megabytes=1)
    assert not psutil.Process(sandbox.pid).children()
    assert run("result = 1") == "1"
    assert capfd.readouterr() == ("", "")


def test_each_step_has_its_own_limit_within_the_whole(run):
    steps = """
import time
from lsfe_sandbox import step_done
for seconds in {}:
    until = time.process_time() + seconds
    while time.process_time() < until: pass
    step_done()
result = "Really done"
"""
    assert run(steps.format([0.1] * 6), step_seconds=0.4) == "Really done"
    with pytest.raises(Misbehaviour, match=r"time limit of 0\.2 s"):
        run(steps.format([0.01, 30]), step_seconds=0.2)
    with pytest.raises(Misbehaviour, match=r"time limit of 0\.5 s"):
        run(steps.format([0.01] * 500), step_seconds=0.4, cpu_seconds=0.5)


def test_a_fork_leaves_no_trace_for_the_next(sandbox, run):
    sandbox.prepare("execute", "shared = [1]")
    assert [run("shared.append(2); result = shared") for _ in range(2)] == ["[1, 2]"] * 2


def test_a_large_reply_arrives_whole(run):
    assert run("result = 'ab' * 10**6") == "ab" * 10**6


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_kill_from_outside_is_not_the_codes_fault(sandbox, run, number):
    with signalling_the_fork_of(sandbox.pid, number), pytest.raises(Breakdown, match="outside"):
        run("while True: pass")
    assert run("result = 1") == "1"


def test_time_without_a_processor_is_not_counted(sandbox, run):
    def hold_up():
        fork = confined_fork_of(sandbox.pid)
        fork.suspend()
        time.sleep(1.0)
        fork.resume()

    with meanwhile(hold_up):
        source = "import time\nwhile time.process_time() < 0.4: result = 'done'"
        assert run(source, cpu_seconds=0.8, idle_seconds=0.2) == "done"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_work_never_starts_if_confinement_fails(tmp_path):
    class Failing:
        def apply(self):
            raise OSError("no rules")

    owner, other_end = os.pipe()
    with pytest.raises(Breakdown, match=r"could not be confined.*no rules"):
        run_in_fork((tmp_path / "mark").touch, Limits(), Failing(), owner)
    os.close(owner)
    os.close(other_end)
    assert not list(tmp_path.iterdir())


def test_limits_must_be_positive():
    with pytest.raises(ValueError, match="cpu_seconds"):
        Limits(cpu_seconds=0)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_trusted_work_needs_no_confinement():
    owner, other_end = os.pipe()
    assert run_in_fork(lambda: b"done", Limits(), None, owner)[0] == b"done"
    os.close(other_end)
    with pytest.raises(EOFError):
        run_in_fork(signal.pause, Limits(), None, owner)
    os.close(owner)
