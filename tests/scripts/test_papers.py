import numpy as np
import pytest
from click.testing import CliRunner

from lsfe.config import load_config
from lsfe.scores import parse_score
from lsfe.worlds import preset, world_plan
from papers import reproduce_faithfulness, reproduce_lsfe
from papers.lsfe_paper import evolutions, published, results
from papers.lsfe_paper.libraries import LIBRARIES
from papers.lsfe_paper.results import Method, Results, trials_of
from papers.lsfe_paper.study import shipped
from tests.endpoint import Endpoint
from tests.runner import penalised

ER_10 = preset("paper-er", "discrete")[0]


def printed(*arguments, script=reproduce_lsfe):
    result = CliRunner().invoke(script.main, [*map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("kind", ["discrete", "continuous"])
def test_the_config_trains_on_the_papers_ten_worlds(kind):
    config = load_config(evolutions.PAPER, {"data": kind})
    families = [world_plan(config.worlds, "train", 0, index)[0] for index in range(10)]
    assert config.fitness.stages == (10,)
    assert sorted(family.rows[0] for family in families) == list(range(1000, 10_001, 1000))
    assert {family.nodes for family in families} == {(30, 30)}


def test_published_scores_need_no_run_and_a_second_call_computes_nothing(tmp_path, monkeypatch):
    arguments = ["effectiveness", "generality", "stability", "--quick", "--repeats", "0"]
    arguments += ["--nodes", "10", "--panel", "ER", "--out"]
    first = printed(*arguments, tmp_path)
    assert "(0.978" in first
    assert "failed" not in first
    assert [path.name for path in tmp_path.iterdir()] == ["measures"]
    monkeypatch.delattr(results, "hold_contest")
    assert printed(*arguments, tmp_path) == first


def test_pc_misses_the_edge_whose_effect_is_cancelled():
    text = printed("--examples", 20, "--models", 0, script=reproduce_faithfulness)
    (row,) = (line for line in text.splitlines() if "`pc` misses" in line)
    assert float(row.split("|")[-2].split()[0]) >= 0.9


def test_more_worlds_extend_the_stored_ones(tmp_path):
    method, trials = shipped("bic", "hc", "discrete"), trials_of(ER_10, 4)
    Results(tmp_path / "grown").of(method, "shd", trials_of(ER_10, 2))
    (grown,), (fresh,) = (Results(tmp_path / n).of(method, "shd", trials) for n in ("grown", "new"))
    assert grown.tolist() == fresh.tolist()


def test_a_failing_score_has_no_figure(tmp_path):
    broken = parse_score("def score(rows):\n    return rows * np.nan\n", trusted=True)
    (values,) = Results(tmp_path).of(Method("broken", "hc", (broken,)), "shd", trials_of(ER_10, 2))
    assert np.isnan(values).all()


def test_the_ablation_hides_bic_from_the_model_and_then_from_the_run(tmp_path, monkeypatch, pool):
    small = evolutions.PAPER.read_text().replace("generations = 5", "generations = 0")
    small = small.replace(
        'preset = "paper"', 'worlds = [{type = "discrete", nodes = 6, rows = 200}]'
    )
    monkeypatch.setattr(evolutions, "PAPER", tmp_path / "small.toml")
    evolutions.PAPER.write_text(small)
    monkeypatch.setattr(
        "lsfe.evaluation.worker.summary", lambda *_, **__: {"guarded": "not checked"}
    )
    seen = {}
    with Endpoint(lambda request: penalised(1 + request.number)) as endpoint:
        runs = evolutions.Evolutions(tmp_path, {"name": "a/b", "base_url": endpoint.url}, 1, 1)
        for hint in evolutions.HINTS:
            (population,) = runs.populations("discrete", hint)
            bic = shipped("bic", "hc", "discrete").scores[0]
            shown = any(bic.idea in request.prompt for request in endpoint.requests)
            seen[hint] = shown, bic.idea in [score.idea for score in population], len(population)
            assert not any(score.trusted for score in population)
            endpoint.requests.clear()
        runs.populations("discrete")
        assert not endpoint.requests
    assert list(seen.values()) == [(True, True, 5), (False, True, 5), (False, False, 5)]


def test_a_figure_agrees_with_its_own_distribution_19_times_in_20():
    samples = np.random.default_rng(0).normal(size=(2000, 15))
    agreed = [published.agrees(each[:10].mean(), each[10:]) for each in samples]
    assert np.mean(agreed) == pytest.approx(0.95, abs=0.015)


@pytest.mark.parametrize("name", LIBRARIES)
def test_a_librarys_edges_point_from_cause_to_effect(name):
    pytest.importorskip(name.lower(), reason="it is in the benchmark extra")
    cause, noise = np.random.default_rng(0).exponential(size=(2, 2000))
    graph = LIBRARIES[name](np.column_stack([cause, 2 * cause + noise]))
    assert graph.tolist() == [[False, True], [False, False]]
