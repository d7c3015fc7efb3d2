"""What any winner must do to be shipped. Nothing here depends on its formula."""

import math
from pathlib import Path

import numpy as np
import pytest

from lsfe.config import load_config
from lsfe.dataset import Dataset
from lsfe.discovery import SearchSettings, bind, local_score, prepare, search
from lsfe.discovery.pipeline import orient, prepare_table
from lsfe.evaluation.fitness import errors_of
from lsfe.runs.replay import read_replay
from lsfe.scores import function_of, parse_score, resolve_score
from lsfe.worlds import draw_world, preset
from lsfe.worlds.families import DiscreteFamily, LinearFamily
from tests.discovery.cases import shipped

CONFIGS = Path(__file__).parents[2] / "configs" / "shipped"
DISCRETE = pytest.mark.parametrize("name", ["evolved", "evolved-discrete", "evolved-paper"])


def awkward_table(random, rows):
    """Noise, a copy, a function of two columns, a rare level, and dozens of levels."""
    first, second = random.integers(3, size=(2, rows))
    rare, many = np.arange(rows) == 0, random.integers(40, size=rows)
    columns = (first, second, first, (first + second) % 3, rare, many)
    return np.column_stack([np.unique(column, return_inverse=True)[1] for column in columns])


@DISCRETE
@pytest.mark.parametrize("rows", [2, 30, 3000])
def test_values_are_finite_and_ignore_how_levels_are_numbered(name, rows):
    random, scorer = np.random.default_rng(rows), shipped(name, "discrete")
    table = awkward_table(random, rows)
    renumbered = np.column_stack([random.permutation(c.max() + 1)[c] for c in table.T])
    both = [prepare(Dataset(each)) for each in (table, renumbered)]
    for _ in range(60):
        child, *parents = random.permutation(6)[: random.integers(1, 7)].tolist()
        value, other = (local_score(statistics, scorer, child, parents) for statistics in both)
        assert np.isfinite(value)
        assert value == pytest.approx(other, rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("noise", ["words", "gaussian", "heavy tails"])
def test_the_default_finds_few_edges_among_independent_columns(noise):
    random, edges = np.random.default_rng(0), 0
    for _ in range(5):
        if noise == "words":
            values = (random.random((1000, 20, 3)) < random.uniform(0.02, 0.5, (20, 1))).sum(axis=2)
        else:
            values = random.standard_t(3 if noise == "heavy tails" else 1e6, (1000, 20))
        dataset = Dataset(values)
        scorer = shipped("evolved", dataset.kind)
        edges += search(prepare(dataset), scorer, SearchSettings("hc")).graph.sum()
    assert edges < 0.01 * 5 * math.comb(20, 2)


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("evolved", preset("wide", "discrete")[0].model_copy(update={"rows": (1000, 1000)})),
        ("evolved", DiscreteFamily(nodes=20, rows=1000)),
        ("evolved-paper", DiscreteFamily(graph="er", nodes=25, rows=2000)),
        ("evolved", LinearFamily(nodes=15, rows=1000, noise="exponential")),
    ],
)
def test_it_makes_clearly_fewer_errors_than_bic(name, family):
    settings, errors = SearchSettings("iterated", effort=0.02), {name: 0, "bic": 0}
    for world in (draw_world(family, seed) for seed in range(6)):
        for each in errors:
            scorer = shipped(each, family.kind)
            found = search(prepare(world.dataset), scorer, settings)
            errors[each] += errors_of(world, orient(world.dataset, found, scorer.score)).shd
    assert errors[name] < 0.8 * errors["bic"]


def test_an_exports_header_names_the_seeds_of_its_config():
    config = load_config(CONFIGS / "evolved-paper.toml")
    source = resolve_score("evolved-paper", config.data).source
    assert f"# Run: seed {config.seed}," in source
    assert f"# Lineage: 1 from {config.seeds[0].origin}" in source


@pytest.mark.parametrize("kind", ["discrete", "continuous", "mixed"])
def test_the_models_score_is_one_of_its_runs_replies_and_reads_any_table(kind):
    replies = read_replay(CONFIGS / "evolved-mixed.replies.jsonl.gz").values()
    source = resolve_score("evolved-mixed", kind).source
    assert sum(source.rstrip().endswith(reply.text.strip()) for reply in replies) == 1
    world = draw_world(preset("short", kind)[0].model_copy(update={"rows": (2000, 2000)}), 0)
    statistics, scorer = prepare(world.dataset), shipped("evolved-mixed", kind, compiled=False)
    families = [(child, np.flatnonzero(own).tolist()) for child, own in enumerate(world.truth.T)]
    with_parents = sum(local_score(statistics, scorer, *family) for family in families)
    assert with_parents > sum(local_score(statistics, scorer, child, []) for child, _ in families)


def test_the_discrete_export_is_one_of_its_runs_replies():
    replies = read_replay(CONFIGS / "evolved-discrete.replies.jsonl.gz").values()
    source = resolve_score("evolved-discrete", "discrete").source
    assert sum(source.rstrip().endswith(reply.text.strip()) for reply in replies) == 1


@pytest.mark.parametrize("family", ["mixed", "ratings", "counts", "strong", "unrelated-uneven"])
def test_the_mixed_default_has_the_values_of_its_runs_winner(family):
    replies = read_replay(CONFIGS / "evolved-types.replies.jsonl.gz").values()
    (code,) = {reply.text for reply in replies if "raw scales are half trusted" in reply.text}
    winner = parse_score(code, trusted=True)
    scorers = bind(winner, function_of(winner), compiled=False), shipped("evolved", "mixed")
    chosen = next(each for each in preset("mixed-types") if each.name == family)
    world, random = draw_world(chosen, 0), np.random.default_rng(0)
    statistics = prepare(prepare_table(world.dataset, "mixed").dataset)
    families = [random.permutation(statistics.nodes)[: 1 + size % 5].tolist() for size in range(30)]
    theirs, ours = (
        [local_score(statistics, scorer, child, parents) for child, *parents in families]
        for scorer in scorers
    )
    assert ours == pytest.approx(theirs, rel=1e-6, abs=1e-6)


def test_one_measurement_among_categories_leaves_their_interactions_in_sight():
    random = np.random.default_rng(0)
    flags = random.integers(2, size=(800, 6))
    flags[:, 2] = flags[:, 0] ^ flags[:, 1] ^ (random.random(800) < 0.1)
    types = ("category",) * 6 + ("measurement",)
    statistics = prepare(Dataset(np.column_stack([flags, random.normal(size=800)]), types=types))
    alone, given = (
        local_score(statistics, shipped("evolved", "mixed"), 2, p) for p in ([], [0, 1])
    )
    assert given > alone + 100
