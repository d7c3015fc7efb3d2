"""What `learn` does with no options on mixed, skewed and curved tables, gaps and experiments."""

import numpy as np
import pandas as pd
import pytest

import lsfe
from lsfe.dataset import Dataset
from lsfe.discovery import SEARCHES
from lsfe.discovery.pipeline import prepare_table
from lsfe.discovery.preparation import orders
from lsfe.discovery.preparation.scales import settle_scales
from lsfe.discovery.preparation.sums import with_sums
from lsfe.tables import encode, read_table

TRUE = {("a", "c", "->"), ("b", "c", "->"), ("c", "d", "->")}


def edges(frame, *arguments, **options):
    return set(lsfe.learn(frame, *arguments, on_note=lambda _: None, **options).edges)


def pairs(found):
    return {frozenset(edge[:2]) for edge in found}


def collider(seed, rows=1500, effect=lambda cause: cause):
    a, b, first, second = np.random.default_rng(seed).normal(size=(4, rows))
    c = 0.7 * (effect(a) + b) + first
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": 0.6 * c + second})


def mixed(seed, rows=1500):
    """A category and a count cause a skewed measurement, which causes a rating."""
    random = np.random.default_rng(seed)
    a, b = random.integers(5, size=rows), random.poisson(8, rows)
    c = np.array([0.0, 1.5, -1.0, 0.9, -0.4])[a] + 0.25 * (b - 8) + random.normal(size=rows)
    d = np.digitize(0.7 * c + random.normal(size=rows), [-1.5, -0.5, 0.5, 1.5]) + 1
    return pd.DataFrame({"a": np.array(list("pqrst"))[a], "b": b, "c": np.exp(c), "d": d})


def with_gaps(frame, seed):
    """Whether `c` is empty depends on `d`, and a tenth of `a` is empty by chance."""
    random, frame = np.random.default_rng([seed, 1]), frame.copy()
    high = frame["d"].rank(pct=True) > 0.5
    frame.loc[random.random(len(frame)) < 0.5 * high, "c"] = None
    frame.loc[random.random(len(frame)) < 0.1, "a"] = None
    return frame


def words(seed, rows=3000):
    random = np.random.default_rng(seed)
    a, b, first, second = random.random((4, rows)) < [[0.4], [0.5], [0.1], [0.15]]
    c = (a | b) ^ first
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": c ^ second}).map(["no", "yes"].__getitem__)


@pytest.mark.parametrize("search", SEARCHES)
def test_every_search_learns_from_a_mixed_table(search):
    found = pairs(edges(mixed(0), search=search))
    # A plain climb may end in a local optimum, with the collider's parents joined.
    assert found - ({frozenset("ab")} if search.startswith("hc") else set()) == pairs(TRUE)


@pytest.mark.parametrize("score", ["evolved", "bic"])
@pytest.mark.parametrize("seed", range(3))
def test_levels_saved_as_numbers_do_as_well_as_words(score, seed):
    frame = mixed(seed)
    coded = frame.assign(a=frame["a"].map("pqrst".index))
    assert edges(frame, score) == edges(coded, score)
    assert score == "bic" or edges(coded) == TRUE


@pytest.mark.parametrize("factor", [1e-3, 1e6])
def test_units_change_nothing(factor):
    frame = mixed(1)
    scaled = frame.assign(**{name: factor * frame[name] + 7 for name in "bcd"})
    assert edges(scaled) == edges(frame)


@pytest.mark.parametrize("seed", range(3))
def test_a_monotone_scale_changes_nothing(seed):
    frame = collider(seed)
    bent = frame.assign(a=frame["a"] ** 3, c=np.exp(frame["c"]), d=np.tanh(frame["d"]))
    assert edges(bent) == edges(frame) == TRUE


@pytest.mark.parametrize("effect", [np.square, lambda cause: 1.5 * np.sin(2.5 * cause)])
def test_an_effect_need_not_be_a_line(effect):
    assert edges(collider(2, effect=effect)) == TRUE


@pytest.mark.parametrize("levels", [4, 12])
def test_a_strong_category_joins_none_of_its_effects(levels):
    random = np.random.default_rng(levels)
    site = random.integers(levels, size=1000)
    values = random.normal(size=(levels, 8))[site] + 0.5 * random.normal(size=(1000, 8))
    found = edges(pd.DataFrame(values).add_prefix("x").assign(site=[f"s{each}" for each in site]))
    assert pairs(found) == {frozenset({"site", f"x{column}"}) for column in range(8)}


@pytest.mark.parametrize("table", [collider, mixed, words])
def test_gaps_that_depend_on_other_columns_change_nothing(table):
    assert edges(with_gaps(table(3), 3)) == TRUE


@pytest.mark.parametrize("missing", ["drop", "level"])
@pytest.mark.parametrize("table", [mixed, words])
def test_no_choice_for_gaps_adds_an_edge(table, missing):
    frame = table(4, rows=6000)
    frame.loc[np.random.default_rng(0).random(len(frame)) < 0.3, "c"] = None
    assert pairs(edges(frame, missing=missing)) <= pairs(TRUE)


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("counted", [False, True])
def test_experiments_direct_a_chain_under_every_search(search, counted):
    random = np.random.default_rng(5)
    noise, was_set = random.normal(size=(4, 3000)), np.arange(3000) % 2 == 0

    def recorded(values):
        return np.sign(values) if counted else values

    x = recorded(noise[0])
    y = recorded(np.where(was_set, noise[3], x + noise[1]))
    frame = pd.DataFrame({"x": x, "y": y, "z": recorded(y + noise[2])})
    found = edges(frame.assign(set=np.where(was_set, "y", "")), search=search, interventions="set")
    assert found == {("x", "y", "->"), ("y", "z", "->")}


def test_knowledge_and_confidence_work_on_a_mixed_table_with_gaps():
    frame = with_gaps(mixed(6), 6)
    result = lsfe.learn(frame, forbidden=["c--d"], bootstrap=5, on_note=lambda _: None)
    listed = result.to_frame().set_index(["source", "target"])["confidence"]
    assert frozenset("cd") not in pairs(result.edges)
    assert listed["a", "c"] == listed["b", "c"] == 1


def test_a_score_file_that_looks_at_the_table_runs_in_the_sandbox(tmp_path):
    (path := tmp_path / "score.py").write_text(
        "def column_features(values, normal_scores, ranks, is_measurement):\n"
        "    return [normal_scores, normal_scores**2]\n"
        "def table_values(data, levels):\n"
        "    return {'price': np.log(len(data))}\n"
        "def score(block_fit, freedoms, price=1e9):\n"
        "    return block_fit - price * freedoms.sum()\n"
    )
    assert edges(mixed(7), path, "boss") == TRUE


@pytest.mark.parametrize("curved", [False, True])
def test_a_wide_table_is_found_linear_or_curved_by_a_part_of_it(curved):
    causes, noise = np.random.default_rng(8).gumbel(size=(2, 600, 110))
    effects = causes + curved * np.sin(2 * causes) + noise
    assert settle_scales(Dataset(np.hstack([causes, effects]))).linear != curved


def test_a_long_list_of_codes_among_words_is_counted_like_them():
    random, frame = np.random.default_rng(9), words(9)
    regions = random.permutation(30).reshape(2, 15)
    sides = np.where(random.random(3000) < 0.2, frame["d"] == "no", frame["d"] == "yes")
    frame["region"] = regions[sides.astype(int), random.integers(15, size=3000)]
    result = lsfe.learn(frame, on_note=lambda _: None)
    assert result.kind == "discrete"
    assert set(result.edges) == edges(frame, categorical=["region"])


def long_codes():
    random = np.random.default_rng(0)
    regions, sides = random.permutation(30).reshape(2, 15), random.integers(2, size=3000)
    answers = np.where(random.random(3000) < 0.8, sides, 1 - sides)
    return pd.DataFrame({"a": regions[sides, random.integers(15, size=3000)], "b": answers})


def test_long_codes_are_judged_once(monkeypatch):
    judged, judge = [], orders.judge_orders
    monkeypatch.setattr(orders, "judge_orders", lambda table: judged.append(table) or judge(table))
    assert lsfe.learn(long_codes(), on_note=lambda _: None).kind == "discrete"
    assert len(judged) == 1


def test_long_codes_that_are_declared_continuous_are_not_binned():
    result = lsfe.learn(long_codes(), kind="continuous", on_note=lambda _: None)
    assert result.kind == "continuous"
    assert not any("bins" in note for note in result.notes)


def test_codes_in_a_sorted_list_of_names_are_counted():
    """Neighbouring pages are somewhat alike, so their order is not refuted outright."""
    random, frame = np.random.default_rng(0), pd.DataFrame()
    for visit in range(4):
        pages = frame[f"page{visit}"] = random.integers(30, size=3000)
        slowness = np.linspace(-1, 1, 30) + 0.5 * np.cos(2.4 * np.arange(30))
        frame[f"slow{visit}"] = slowness[pages] + 0.5 * random.normal(size=3000) > 0
    assert lsfe.learn(frame, on_note=lambda _: None).kind == "discrete"
    assert lsfe.learn(frame.iloc[:, :2], on_note=lambda _: None).kind == "mixed"


def test_ratings_that_follow_words_keep_their_order():
    random, frame = np.random.default_rng(0), pd.DataFrame()
    groups = random.integers(5, size=(4, 1500))
    for place in range(4):
        frame[f"group{place}"] = np.array(list("pqrst"))[groups[place]]
        effects = np.array([0.0, 1.0, -1.0, 1.0, 0.0])[groups[[place, place - 1]]].sum(axis=0)
        frame[f"rating{place}"] = np.digitize(effects + random.normal(size=1500), [-1, 0, 1, 2])
    assert orders.has_ratings(encode(frame).dataset)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("draw", ["normal", "lognormal", "poisson"])
def test_a_total_is_joined_to_its_parts_and_to_nothing_else(draw, seed):
    random = np.random.default_rng([seed, 1])
    parts = getattr(random, draw)(2, size=(1500, 3))
    frame = mixed(seed).assign(x=parts[:, 0], y=parts[:, 1], z=parts[:, 2], total=parts.sum(axis=1))
    assert edges(frame) == TRUE | {(part, "total", "->") for part in "xyz"}


def test_only_the_columns_of_a_formula_are_in_sums():
    random = np.random.default_rng(0)
    x, y, free, stray, other, twin = random.lognormal(size=(6, 500))
    flag, stray[0], other[0] = random.integers(2, size=500), 1e6, 1e6
    values = np.c_[x, y, flag, (x - 2 * y + flag).round(1), free, stray, other, twin, 3 * twin]
    types = ("ordered",) * 2 + ("category",) + ("ordered",) * 6
    found = with_sums(Dataset(values, types))
    assert np.flatnonzero(found.in_sums).tolist() == [0, 1, 3]
    assert found.select(columns=[4, 3]).in_sums.tolist() == [False, True]


def test_unrelated_columns_stay_apart_from_a_connected_block():
    invented = 0
    for seed in range(20):
        values = np.random.default_rng(seed).normal(size=(150, 24))
        values[:, 1:19] += 0.7 * values[:, :1]
        frame = pd.DataFrame(values).assign(word=np.where(values[:, 1] > 0, "up", "down"))
        graph = lsfe.learn(frame, effort=0.05, on_note=lambda _: None).graph
        invented += (graph | graph.T)[19:24].sum()
    assert invented / 20 <= 0.25


def test_numbers_that_vary_in_two_rows_get_no_edge():
    frame = mixed(0, rows=300).assign(x=5.0)
    frame.loc[:1, "x"] = [1.5, 9.5]
    frame["z"] = np.random.default_rng(1).normal(size=300) + 20 * (frame["x"] - 5)
    assert not any("x" in pair for pair in pairs(edges(frame)))


def test_sachs_table_is_found_cluttered(shared_data):
    table = encode(read_table(shared_data / "real" / "sachs.tsv"))
    assert prepare_table(table.dataset, "mixed").dataset.slack == pytest.approx(0.0016, abs=1e-4)
