import json
import threading

import pytest
from click.testing import CliRunner

import lsfe
from lsfe.cli import main
from lsfe.errors import InputError, Stopped
from lsfe.runs import Run
from lsfe.runs.folder import stop
from tests.endpoint import Endpoint
from tests.runner import TINY, outcome, penalised, tiny

pytestmark = pytest.mark.usefixtures("pool")


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_status_and_export_name_the_same_best_score(tmp_path):
    lsfe.run(TINY, tmp_path)
    status = json.loads(command("status", tmp_path, "--json").stdout)
    (best,) = (one for one in status["candidates"] if one["id"] == status["best"])
    assert command("export", tmp_path, "--out", tmp_path / "best.py").exit_code == 0
    assert best["code"].strip() in (tmp_path / "best.py").read_text()
    words = command("status", tmp_path).stdout
    assert f"Best: candidate {best['id']}," in words
    assert "Consistent: " in words
    assert f"ratio {status['test'][0]['ratio'][0]:.2f}" in words


def test_a_live_run_is_seen_guarded_and_stopped(tmp_path):
    asked, release, ended = threading.Event(), threading.Event(), []

    def slow(request):
        asked.set()
        release.wait(60)
        return penalised(2)

    def work():
        with pytest.raises(Stopped) as raised:
            lsfe.run(tiny(model={"name": "m", "base_url": endpoint.url}), tmp_path)
        ended.append(raised.value)

    with Endpoint(slow) as endpoint:
        thread = threading.Thread(target=work)
        thread.start()
        asked.wait(60)
        assert outcome(tmp_path)["state"] == "running"
        with pytest.raises(InputError, match="already holds a run"):
            lsfe.run(TINY, tmp_path)
        with pytest.raises(InputError, match="is at work"):
            lsfe.resume(tmp_path)
        release.set()
        assert stop(tmp_path)
        thread.join()
        assert ended
        assert (Run(tmp_path).state, stop(tmp_path)) == ("interrupted", False)
        assert "lsfe resume" in command("status", tmp_path).stdout
        assert lsfe.resume(tmp_path).state == "finished"


def test_a_models_text_cannot_steer_the_terminal(tmp_path):
    with Endpoint([penalised(1.5, idea="\x1b[2J gone")]) as endpoint:
        model = {"name": "m", "base_url": endpoint.url}
        lsfe.run(tiny(generations=0, model=model, evolution={"seeds": []}), tmp_path)
    words = CliRunner().invoke(main, ["status", str(tmp_path)], color=True).stdout
    assert "gone" in words
    assert "\x1b" not in words


@pytest.mark.parametrize("name", ["status", "resume", "stop"])
def test_a_folder_without_a_run_gives_one_line(tmp_path, name):
    result = command(name, tmp_path)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert "holds no run" in result.stderr


def test_init_does_not_overwrite(tmp_path):
    assert command("init", tmp_path / "c.toml").exit_code == 0
    assert (tmp_path / "c.toml").read_text() == command("init").stdout
    assert command("init", tmp_path / "c.toml").exit_code == 2


@pytest.mark.parametrize("name", ["report.html", "stop"])
def test_a_run_overwrites_no_file_of_the_users(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=f"would overwrite .*{name}"):
        lsfe.run(TINY, tmp_path)
    with pytest.raises(InputError, match="cannot write in"):
        lsfe.run(TINY, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_text_that_utf8_cannot_hold_does_not_end_a_run(tmp_path):
    half = "\\ud83d"
    replies = [
        penalised(2, idea=f"Half {half} an emoji."),
        penalised(3, f'raise ValueError("{half}")'),
    ]
    with Endpoint([*replies, penalised(4)]) as endpoint:
        model = {"name": "m", "base_url": endpoint.url, "parallel": 1}
        lsfe.run(tiny(model=model, generations=0, evolution={"repair": False}), tmp_path)
    _, first, second, _ = outcome(tmp_path)["candidates"]
    assert first["idea"] == "Half an emoji."
    assert "ValueError" in second["error"]
