"""Every page's examples, run in order as they are typed, in an empty folder.

They run in this process, with the real worker and sandbox but no Ray. What is left out, given or
made smaller is listed here; everything else must work.
"""

import re
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from lsfe.cli import main
from lsfe.config import load_config
from lsfe.evaluation import worker
from lsfe.evolution import driver
from lsfe.worlds import draw_world, world_plan
from tests.docs.pages import PAGES, ROOT, examples_of, words_of
from tests.endpoint import Endpoint
from tests.runner import penalised

NOT_RUN = {
    r"python3 -m venv |\. \.venv/|pip install ": "installs; scripts/check_install.sh does that",
    r"(\w+=\S+ )*(python )?scripts/|\.ci/run": "measures or tests; test_references checks options",
    r"docker ": "needs a Docker engine",
    r"(lsfe|ray) .*\b10\.0\.0\.1\b": "needs other machines; tests/cluster makes its own",
    r"library\(bnlearn\)": "needs R",
}
# What a page takes for granted.
GIVEN = {
    "exports.md": "lsfe run --generations 0 --out runs/mine",
    "report.md": "lsfe run --generations 0 --out runs/first",
}
# Its worlds are published networks, which are not part of the project.
NEEDS_SHARED_DATA = "configs/shipped/unmet-networks.toml"
NETWORK = """
variable rain { type discrete [ 2 ] { yes, no }; }
variable NAME { type discrete [ 2 ] { wet, dry }; }
probability ( rain ) { table 0.5, 0.5; }
probability ( NAME | rain ) { (yes) 0.9, 0.1; (no) 0.2, 0.8; }
"""

SMALL_RUN = {
    "evolution": {
        "seeds": ["bic"],
        "champion": "bic",
        "initial": 2,
        "population": 2,
        "operators": {
            **dict.fromkeys(("initialisation", "crossover", "parameter_mutation", "injection"), 0),
            "structural_mutation": 1,
        },
    },
    "fitness": {
        "searches": ["hc"],
        "final_searches": [],
        "stages": [2],
        "guards": False,
        "validation_worlds": 2,
        "test_worlds": 2,
    },
    "tuning": {"steps": 0},
}
MOST_GENERATIONS = 1
# These follow the typed options, and so win over them.
SMALL_COMMANDS = {
    r"lsfe evaluate (?!.*--table)": "--worlds 3",
    r"lsfe (learn|evaluate) ": "--effort 0.05",
}


def runnable(page):
    return [
        (language, code)
        for language, code in examples_of(page)
        if not any(re.match(pattern, code) for pattern in NOT_RUN)
    ]


@pytest.fixture
def endpoint(monkeypatch, pool):
    """A scripted model. Runs are small, and can reach no other."""

    def small_config(source=None, options=None, stored=None):
        config = load_config(source, options and options | SMALL_RUN, stored)
        assert config.model is None or config.model.base_url == scripted.url
        # A resumed run may go on for one generation more.
        most = MOST_GENERATIONS + stored["generations"] if stored else MOST_GENERATIONS
        return config.model_copy(update={"generations": min(config.generations, most)})

    monkeypatch.setattr(driver, "load_config", small_config)
    # Checking a winner's properties takes longer than all else in so small a run.
    monkeypatch.setattr(worker, "summary", lambda *_, **__: {"guarded": "not checked"})
    with Endpoint(lambda request: penalised(2 + request.number)) as scripted:
        yield scripted


@pytest.fixture
def _empty_folder(tmp_path, monkeypatch):
    """But for the examples' configs and networks. Python imports from it, as it does for users."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    for name in ("alarm", "child"):
        (tmp_path / f"{name}.bif").write_text(NETWORK.replace("NAME", name))
    yield
    for path in tmp_path.glob("*.py"):
        sys.modules.pop(path.stem, None)


def run_command(line, endpoint):
    line = re.sub(r"--base-url \S+", f"--base-url {endpoint.url}", line)
    smaller = [more for pattern, more in SMALL_COMMANDS.items() if re.match(pattern, line)]
    program, *arguments = words_of(line) + " ".join(smaller).split()
    if program != "lsfe" or {"node", "--address"} & {*arguments}:
        pytest.fail(f"`{line}` needs a line in NOT_RUN, with the reason")
    # A page shows a config, and then runs it under the name that its prose gave.
    if (config := re.match(r"lsfe run (\w+\.toml)", line)) and not Path(config[1]).exists():
        Path("example.toml").rename(config[1])
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, (line, result.output)
    for written in re.findall(r"--out (\S+)", " ".join(arguments)):
        assert Path(written).stat().st_size


def load_toml(code):
    Path("example.toml").write_text(code, encoding="utf-8")
    worlds = load_config("example.toml").worlds
    assert draw_world(*world_plan(worlds, "test", 0, 0)).dataset.rows


@pytest.mark.usefixtures("_empty_folder")
@pytest.mark.parametrize("page", list(filter(runnable, PAGES)), ids=lambda page: page.name)
def test_a_new_user_can_follow_the_page(page, endpoint, request):
    if page.name in GIVEN:
        run_command(GIVEN[page.name], endpoint)
    names = {}
    for language, code in runnable(page):
        if NEEDS_SHARED_DATA in code:
            request.getfixturevalue("shared_data")
        if language == "sh":
            run_command(code, endpoint)
        elif language == "toml":
            load_toml(code)
        elif language == "python" and re.search(r"^def score\(", code, re.MULTILINE):
            Path("example.py").write_text(code, encoding="utf-8")
            run_command("lsfe evaluate example.py", endpoint)
        else:
            assert language == "python", f"add this example to NOT_RUN, with the reason: {code}"
            exec(code, names)


@pytest.mark.parametrize("pattern", [*NOT_RUN, *SMALL_COMMANDS])
def test_no_exception_is_listed_in_vain(pattern):
    assert any(re.match(pattern, code) for page in PAGES for _, code in examples_of(page))
