import errno
from unittest import mock

import pytest

import lsfe
from lsfe.evolution import progress
from tests.runner import TINY


@pytest.mark.usefixtures("pool")
def test_a_run_goes_on_if_no_process_can_be_started_for_its_report(tmp_path, monkeypatch):
    processes = mock.Mock(**{"Popen.side_effect": OSError(errno.ENOMEM, "no memory")})
    monkeypatch.setattr(progress, "subprocess", processes)
    monkeypatch.setattr(progress, "REPORT_SECONDS", 0.001)
    assert lsfe.run(TINY, tmp_path).state == "finished"
    assert processes.Popen.called
