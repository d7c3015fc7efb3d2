import csv
import tomllib
from collections import defaultdict
from pathlib import Path

import pytest

import lsfe
from lsfe.config import load_config, load_worlds
from lsfe.config.starter import starter_config
from lsfe.config.tables import WarmSearch
from lsfe.discovery import SearchSettings
from lsfe.errors import InputError

EXAMPLES = sorted((Path(__file__).parents[2] / "configs").glob("*.toml"))
COIN = """network coin {}
variable a { type discrete [ 2 ] { x, y }; }
variable b { type discrete [ 2 ] { x, y }; }
probability ( a ) { table 0.5, 0.5; }
probability ( b | a ) { (x) 0.9, 0.1; (y) 0.2, 0.8; }
"""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("generatoins = 3", "`generatoins` (did you mean `generations`?)"),
        ("Seed = 3", "did you mean `seed`?"),
        ("population = 3", "another table"),
        ("generations = -1", "`generations`"),
        ("generations = true", "`generations`"),
        ("[fitness]\nstages = [9, 3]", "`fitness.stages`"),
        ("[fitness]\nsearches = ['quick']", "no search `quick`"),
        ("[fitness]\nsearches = ['iterated:0.1']", "sets no effort"),
        ("[evolution]\nchampion = 'nothing.py'", "nothing.py"),
        ("[fitness]\nsearches = ['pc']", "uses no score"),
        ("[evolution]\nseeds = ['nothing.py']", "nothing.py"),
        ("[model]\nbase_url = 'http://127.0.0.1:1/v1'", "`model.name`"),
        ("[model]\nname = 'm'\n[budget]\nmoney = 1", "prompt_price"),
        ("preset = 'narrow'", "no preset `narrow`"),
        ("preset = 'wide'\n[[worlds]]\ntype = 'linear'", "keep one"),
        ("data = 'discrete'\n[[worlds]]\ntype = 'linear'", "worlds are continuous"),
        ("[[worlds]]\ntype = 'network'\npath = 'gone.bif'", "gone.bif"),
        ("[[worlds]]\ntype = 'preset'\nname = 'narrow'", "no preset `narrow`"),
        ("[[worlds]]\ntype = 'preset'\nname = 'wide'\nrows = 9", "worlds.rows"),
        ("[[worlds]]\nnodes = 5", "needs a `type`"),
        ("[worlds]\ntype = 'linear'", "as [[worlds]] tables"),
        ("[evolution]\nseeds = 'bic'", "`evolution.seeds` as a list"),
        ("[evolution]\nseeds = ['~nobody.py']", "neither a file nor a score"),
        ("[evolution]\nseeds = ['bge']", "is for continuous data"),
        ("[[worlds]]\ntype = 'discret'", 'such as "discrete"'),
        ("[[worlds]]\ntype = 'network'\npath = 'bad.toml'", "network `bad`: the file declares"),
        ("[model]\nname = 'm'\napi_key = 'secret'", "set `model.key_variable`"),
        ("model = 'm'", "under [model]"),
        ('"a\\nb" = 1', "unknown key `a b`"),
        pytest.param("#" * 10_000_000, "over 10 MB", id="large"),
        ("seed = ", "line 1"),
    ],
)
def test_a_bad_config_is_named_before_any_work(tmp_path, text, words):
    (tmp_path / "bad.toml").write_text(text + "\n")
    with pytest.raises(InputError) as raised:
        lsfe.run(tmp_path / "bad.toml", tmp_path / "out")
    assert words in str(raised.value)
    assert "\n" not in str(raised.value)
    assert not (tmp_path / "out").exists()


def test_a_preset_among_the_worlds_shares_its_weight():
    worlds = [{"type": "preset", "name": "faults", "weight": 3}, {"type": "discrete"}]
    weights = {family.name: family.weight for family in load_config({"worlds": worlds}).worlds}
    assert weights == {"fault-trees": 1.5, "noisy-or": 1.5, "discrete": 1}


def test_the_shipped_run_keeps_each_papers_networks_together(shared_data):
    with (shared_data / "bnrep" / "index.csv").open(encoding="utf-8") as index:
        papers = {row["name"]: row["family"] for row in csv.DictReader(index)}
    folder, places = EXAMPLES[0].parent / "shipped", defaultdict(set)
    for name in ("evolved-mixed", "unmet-networks"):
        for family in load_worlds(folder / f"{name}.toml").worlds:
            if family.name in papers:
                places[papers[family.name]].add((name, family.splits))
    assert {paper: len(found) for paper, found in places.items()} == dict.fromkeys(
        papers.values(), 1
    )


def test_the_starter_config_holds_the_defaults():
    assert load_config(tomllib.loads(starter_config())) == load_config()


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_example_configs_load_and_survive_being_stored(path):
    config = load_config(path)
    assert load_config(stored=config.model_dump(mode="json")) == config


def test_options_override_a_file_saved_on_windows(tmp_path):
    (tmp_path / "c.toml").write_bytes(b"\xef\xbb\xbfseed = 4\r\ngenerations = 2\r\n")
    config = load_config(tmp_path / "c.toml", {"seed": None, "generations": 7})
    assert (config.seed, config.generations) == (4, 7)


def test_a_network_is_embedded_and_generated_worlds_fill_the_other_splits(tmp_path):
    (tmp_path / "coin.bif").write_text(COIN)
    (tmp_path / "c.toml").write_text("[[worlds]]\ntype = 'network'\npath = 'coin.bif'\n")
    config = load_config(tmp_path / "c.toml")
    network, *others = config.worlds
    assert (network.bif, network.splits) == (COIN, ("train",))
    assert {family.splits for family in others} == {("validation", "test")}
    assert load_config(tmp_path / "c.toml", stored=config.model_dump(mode="json")) == config


def test_outside_a_run_the_worlds_are_only_those_written():
    usual = {"type": "linear", "name": "gaussian", "splits": "train"}
    config = load_worlds({"worlds": [usual, usual | {"name": "mine"}]})
    assert [family.name for family in config.worlds] == ["gaussian", "mine"]


def test_data_follows_the_preset_unless_it_is_set():
    assert load_config({"preset": "sparse"}).data == "continuous"
    assert load_config({"preset": "wide"}).data == "discrete"
    assert load_worlds({"data": "continuous"}, {"preset": "wide"}).data == "continuous"


def test_seed_files_are_relative_to_the_config_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("folder").mkdir()
    Path("folder/c.toml").write_text("[evolution]\nseeds = ['mine.py:cost=2', 'bic:penalty=1']")
    Path("mine.py").write_text("def score(rows, cost=1.0):\n    return -cost\n")
    with pytest.raises(InputError, match=r"folder/mine\.py"):
        load_config("folder/c.toml")
    Path("mine.py").rename("folder/mine.py")
    mine, bic = load_config("folder/c.toml").seeds
    assert ("cost=2.0" in mine.code, mine.trusted, bic.trusted) == (True, False, True)


def test_a_key_does_not_follow_a_run_to_another_endpoint():
    model = {"name": "m", "base_url": "http://127.0.0.1:1/v1", "key_variable": "KEY"}
    stored = load_config({"model": model}).model_dump(mode="json")
    assert load_config(None, {"model": {"name": "n"}}, stored).model.key_variable == "KEY"
    same = load_config(None, {"model": {"base_url": model["base_url"] + "/"}}, stored)
    assert same.model.key_variable == "KEY"
    moved = load_config(None, {"model": {"base_url": "http://127.0.0.1:2/v1"}}, stored)
    assert moved.model.key_variable is None


def test_a_run_starts_from_the_champion_unless_told_otherwise():
    for evolution, origins in (({}, ["bic", "evolved"]), ({"seeds": ["k2"]}, ["k2"])):
        config = load_config({"evolution": evolution})
        assert [seed.origin for seed in config.seeds] == origins
        assert config.champion.origin == "evolved"
    assert load_config({"evolution": {"champion": ""}}).champion is None


def test_an_effort_for_training_does_not_reach_the_test():
    fitness = load_config({"fitness": {"searches": ["iterated:effort=0.1", "hc"]}}).fitness
    assert [search.effort for search in fitness.settings_of(fitness.searches)] == [0.1, 1]
    assert [search.effort for search in fitness.settings_of(fitness.test_searches)] == [1, 1]


def test_training_is_warm_unless_the_config_names_its_searches():
    usual, named = (
        load_config({"fitness": own}).fitness for own in ({}, {"searches": ["iterated"]})
    )
    assert [type(search) for search in usual.settings_of(usual.searches)] == [WarmSearch]
    assert usual.settings_of(usual.test_searches) == (SearchSettings(),)
    assert named.settings_of(named.searches) == (SearchSettings(),)


@pytest.mark.parametrize(
    "fitness", [{"searches": ["ges:effort=1,warm"]}, {"final_searches": ["iterated:effort=1,warm"]}]
)
def test_a_search_that_cannot_be_warm_is_refused(fitness):
    with pytest.raises(InputError, match="be warm"):
        load_config({"fitness": fitness})
