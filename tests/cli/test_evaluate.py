import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

from lsfe.cli import main
from lsfe.discovery import SearchSettings
from lsfe.evaluation import comparison
from lsfe.graphs import compare
from lsfe.graphs.reading import read_graph
from lsfe.scores import resolve_score
from lsfe.tables import encode
from lsfe.worlds import draw_world, preset, world_plan
from lsfe.worlds.families import DiscreteFamily, LinearFamily
from lsfe.worlds.plan import fresh_plan

SMALL = "--nodes 8 --rows 400 --worlds 6"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lsfe(arguments):
    return CliRunner().invoke(main, arguments.split())


def evaluate(arguments):
    result = lsfe(f"evaluate --json {arguments}")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def column(result, metric="shd"):
    return np.array([world[metric] for world in result["per_world"]])


def test_scores_meet_searches_with_paired_intervals_and_a_floor():
    summary = evaluate(f"bic k2 --search hc --search pc {SMALL}")
    bic, k2, _, floor = summary["results"]
    assert [r["label"] for r in summary["results"]] == ["bic, hc", "k2, hc", "pc", "empty graph"]
    assert column(floor).tolist() == [world["edges"] for world in summary["worlds"]]
    assert column(bic).sum() < column(floor).sum()
    paired = k2["differences"]["shd"]
    expected = stats.ttest_rel(column(k2), column(bic)).confidence_interval()
    assert (paired["low"], paired["high"]) == pytest.approx(tuple(expected))


def test_the_text_shows_the_same_figures():
    mean = evaluate(f"bic {SMALL}")["results"][0]["metrics"]["shd"]["estimate"]
    text = lsfe(f"evaluate bic {SMALL}").stdout
    assert f"{mean:.1f} [" in next(line for line in text.splitlines() if "bic, iterated" in line)
    assert all(word in text for word in ("Arrow F1", "AID", "empty graph", "expert"))


def test_the_seed_decides_and_the_cores_do_not(monkeypatch):
    first, other = (evaluate(f"{SMALL} --seed {seed}")["results"][0] for seed in (0, 1))
    monkeypatch.setattr(comparison, "evaluating_threads", lambda _: 1)
    assert evaluate(SMALL)["results"][0]["per_world"] == first["per_world"] != other["per_world"]


def test_its_worlds_are_not_a_runs():
    families = preset("default", "discrete")
    used = {world_plan(families, "test", 0, index)[1] for index in range(50)}
    assert not used & {fresh_plan(families, 0, index)[1] for index in range(50)}


def test_a_config_gives_the_worlds_and_the_searches(tmp_path):
    (tmp_path / "run.toml").write_text(
        '[fitness]\nsearches = ["ges"]\ntest_worlds = 3\n'
        '[[worlds]]\ntype = "linear"\nname = "seen"\nsplits = ["train", "validation"]\n'
        '[[worlds]]\ntype = "linear"\nname = "held"\nnodes = 5\nsplits = "test"\n'
    )
    summary = evaluate("bge --config run.toml")
    assert summary["baseline"] == "bge, ges"
    assert [world["family"] for world in summary["worlds"]] == ["held"] * 3


@pytest.mark.parametrize(
    "option", ["--level 0.3", "--alpha 0", "--max-parents 1", "--test g2", "--effort 0.0005"]
)
def test_search_options_have_an_effect(option):
    common = "--search pc+c --nodes 12 --rows 400 --worlds 4"
    plain, changed = (evaluate(f"{common} {extra}")["results"][0] for extra in ("", option))
    assert plain["per_world"] != changed["per_world"]


def test_a_table_is_judged_as_learn_finds_it():
    lsfe("sample --nodes 9 --rows 300 --out data.csv --truth truth.csv")
    lsfe("learn data.csv --score bic --search hc --dag --out found.csv")
    names = encode("data.csv").names
    expected = compare(read_graph("truth.csv", names), read_graph("found.csv", names))
    summary = evaluate("bic --search hc --table data.csv --truth truth.csv --directed")
    assert summary["results"][0]["metrics"]["shd"] == {
        "estimate": expected.shd,
        "low": None,
        "high": None,
    }


def test_score_files_run_confined_and_one_failure_loses_no_other_result(tmp_path, monkeypatch):
    monkeypatch.setattr(comparison, "evaluating_threads", lambda _: 1)
    (tmp_path / "copy.py").write_text(resolve_score("k2", "discrete").source)
    (tmp_path / "bad.py").write_text("def score(rows):\n    return math.nan")
    result = lsfe(f"evaluate bad.py k2 copy.py --search hc --json {SMALL}")
    bad, k2, copy, _ = json.loads(result.stdout)["results"]
    assert result.exit_code == 3
    assert "nan" in bad["error"]
    assert "bad.py, hc" in result.stderr.splitlines()[-1]
    assert copy["per_world"] == k2["per_world"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--table data.csv", "--table with --truth"),
        ("--table data.csv --truth cycle.csv --preset wide", "no option that chooses"),
        ("--table data.csv --truth cycle.csv", "no DAG"),
        ("--table data.csv --truth line.csv --directed", "undirected"),
        ("--search nope", "no search `nope`"),
        ("bic nope", "nope"),
    ],
)
def test_bad_options_are_refused_before_any_search(arguments, message, tmp_path):
    lsfe("sample --nodes 3 --rows 50 --out data.csv")
    (tmp_path / "cycle.csv").write_text("source,target\nX1,X2\nX2,X3\nX3,X1\n")
    (tmp_path / "line.csv").write_text("source,target,type\nX1,X2,--\n")
    result = lsfe(f"evaluate {arguments}")
    assert result.exit_code == 2
    assert message in result.stderr.splitlines()[-1]
    assert "1 of" not in result.stderr


def test_a_table_takes_the_options_of_learn(tmp_path):
    lsfe("sample --nodes 5 --rows 300 --out data.csv")
    (tmp_path / "truth.csv").write_text("source,target\nX1,X2\n")
    summary = evaluate("--table data.csv --truth truth.csv --ignore X4 --ignore X5")
    assert summary["worlds"][0]["nodes"] == 3
    assert "none is given" in lsfe("evaluate --ignore X4").stderr


def test_an_option_that_no_search_reads_is_noted():
    unread = "`level` has no effect"
    assert unread in lsfe(f"evaluate --search hc --level 0.1 {SMALL}").stderr
    assert unread not in lsfe(f"evaluate --search hc --search pc --level 0.1 {SMALL}").stderr
    assert "score has no effect" in lsfe(f"evaluate k2 --search pc {SMALL}").stderr


def test_each_world_meets_the_score_of_its_own_kind():
    families = [LinearFamily(nodes=8, degree=2), DiscreteFamily(nodes=8, degree=2)] * 2
    entries = comparison.entries_for(["bic"], [SearchSettings("hc")])
    contest = comparison.hold_contest(entries, lambda at: draw_world(families[at], at), 4, 0, print)
    bic, floor = ([world["missing"] for world in each.measures] for each in contest.entries)
    assert np.less(bic, floor).all()


def test_the_graph_that_is_measured_is_the_one_that_learn_gives():
    worlds = "--data continuous --family gumbel --nodes 8 --rows 2000"
    lsfe(f"sample {worlds} --out data.csv --truth truth.csv")
    lsfe("learn data.csv --score bic --search hc --out found.csv")
    names = encode("data.csv").names
    expected = compare(read_graph("truth.csv", names), read_graph("found.csv", names))
    result = evaluate(f"bic --search hc {worlds} --worlds 1")["results"][0]
    assert column(result).tolist() == [expected.shd]


def test_hidden_causes_are_judged_by_their_marks_in_worlds_and_in_their_files():
    worlds = "--preset hidden --nodes 8 --rows 1000"
    lsfe(f"sample {worlds} --out data.csv --truth truth.csv")
    table = "bic --search hc --table data.csv --truth truth.csv"
    drawn, floor = evaluate(f"bic --search hc --hidden {worlds} --worlds 1")["results"]
    assert evaluate(f"{table} --hidden")["results"][0]["per_world"] == drawn["per_world"]
    assert column(drawn, "wrong_marks") < column(floor, "wrong_marks") == 2 * column(floor)
    assert "add --hidden" in lsfe(f"evaluate {table}").stderr


@pytest.mark.parametrize("preset", ["experiments", "ratings"])
def test_a_saved_world_gives_the_graph_that_the_drawn_one_does(preset):
    worlds = f"--preset {preset} --nodes 7 --rows 400"
    lsfe(f"sample {worlds} --out data.csv --truth truth.csv")
    reading = "--interventions interventions" if preset == "experiments" else ""
    saved = evaluate(f"evolved --search hc --table data.csv --truth truth.csv {reading}")
    drawn = evaluate(f"evolved --search hc {worlds} --worlds 1")
    for metric in ("missing", "extra", "wrong_pairs"):
        assert column(saved["results"][0], metric) == column(drawn["results"][0], metric)
