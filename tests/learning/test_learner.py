import base64
import re
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from lsfe.errors import InputError, ScoreError
from lsfe.graphs import is_acyclic, pattern_of
from lsfe.learning import LearningWarning
from lsfe.learning import learn as learn_with
from lsfe.learning.compiling import NOTICE
from tests.graphs.random_graphs import is_dag, random_dag
from tests.learning.samples import PATTERN, linear_values, measurements, words

learn = partial(learn_with, score="bic", search="tabu")
quietly = partial(learn, on_note=lambda note: None)


@pytest.mark.parametrize(("frame", "kind"), [(words(), "discrete"), (measurements(), "continuous")])
def test_the_result_is_the_pattern_or_on_request_a_dag(frame, kind):
    result = learn(frame)
    assert (result.to_numpy() == PATTERN).all()
    assert result.kind == kind
    assert (learn(frame.to_numpy()).graph == PATTERN).all()
    for search in ("tabu", "ges"):
        assert (pattern_of(learn(frame, search=search, dag=True).graph) == PATTERN).all()


def test_the_forms_of_a_result():
    result = learn(measurements().assign(f=np.random.default_rng(1).normal(size=2000)))
    edges = [("a", "b", "--"), ("b", "d", "->"), ("c", "d", "->"), ("d", "e", "->")]
    assert result.edges == list(result.to_frame().itertuples(index=False, name=None)) == edges
    assert (nx.to_numpy_array(result.to_networkx()) == result.to_numpy()).all()
    assert result.to_networkx().edges["b", "a"] == {"type": "--"}
    assert "4 edges (1 undirected) among 6 continuous" in repr(result)


def test_a_notebook_shows_the_drawing_and_names_stay_text():
    result = quietly(measurements().assign(**{"<script>": 1.0}))
    page = result._repr_html_()
    drawing = base64.b64decode(re.search(r'base64,([^"]+)', page)[1]).decode()
    assert all("&lt;script&gt;" in text and "<script>" not in text for text in (page, drawing))


@pytest.mark.parametrize("search", ["hc", "boss", "ges", "pc"])
@pytest.mark.parametrize("discrete", [False, True])
def test_order_units_and_useless_columns_change_nothing(search, discrete):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(linear_values(generator, random_dag(generator, 9, 0.4), 300))
    frame = frame.assign(twin=frame[0], word=frame[1] + frame[2] > 0 if discrete else 0.0)
    expected = quietly(frame, search=search).edges
    for _ in range(3):
        changed = frame.assign(same="x").iloc[:, generator.permutation(12)]
        for node in range(9):
            changed[node] = (changed[node] + 1000) * 10.0 ** generator.integers(-12, 12)
        assert quietly(changed, search=search).edges == expected


def test_a_constant_column_stays_and_the_caller_is_warned():
    with pytest.warns(LearningWarning, match="as constant: `same`") as caught:
        result = learn(words().assign(same=1))
    assert caught[0].filename == __file__
    assert (result.graph == np.pad(PATTERN, (0, 1))).all()
    assert not quietly(np.ones((5, 3))).graph.any()


@pytest.mark.parametrize("search", ["hc", "boss", "ges", "pc-stable"])
def test_collinear_columns_and_few_rows_give_a_graph(search):
    frame = measurements()
    collinear = quietly(frame.assign(total=frame.a + frame.c, again=frame.e), search=search)
    assert is_acyclic(collinear.graph)
    assert any("`e`, `again` determine each other" in note for note in collinear.notes)
    wide = quietly(np.random.default_rng(0).normal(size=(8, 12)), search=search, dag=True)
    assert is_dag(wide.graph)
    assert any("no more rows than columns" in note for note in wide.notes)


def test_ambiguous_triples_are_shown():
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 5000))
    frame = pd.DataFrame({"a": a, "b": a + b, "c": a + c}).assign(d=b - c + d)
    with pytest.warns(LearningWarning, match="2 ambiguous triples.*`a` - `b` - `d`"):
        result = learn_with(frame, search="cpc")
    assert sorted(middle for _, middle, _ in result.ambiguous) == ["b", "c"]


def test_the_search_options_take_effect():
    frame = measurements()
    assert learn(frame, max_parents=1, dag=True).graph.sum(axis=0).max() == 1
    assert len(learn_with(frame, search="pc", level=0.99).edges) > 4
    for option in ({"effort": 0}, {"alpha": 0.7}, {"test": "t"}, {"seed": -1}, {"bootstrap": 0.5}):
        with pytest.raises(InputError, match=next(iter(option))):
            learn(frame, **option)


@pytest.mark.parametrize(
    ("search", "unread"),
    [
        ("hc", ["effort", "test", "level", "alpha"]),
        ("tabu", ["test", "level", "alpha"]),
        ("mmhc", ["alpha"]),
        ("pc", ["alpha", "score"]),
        ("hc+c", []),
    ],
)
def test_an_option_that_the_search_does_not_read_gets_a_note(search, unread):
    notes = quietly(words(), search=search, effort=2, test="g2", level=0.05, alpha=0.3).notes
    assert re.findall(r"(\w+)`? has no effect", " ".join(notes)) == unread


def test_options_that_were_not_given_get_no_note():
    assert len(learn_with(words(), search="pc").notes) == 1
    with pytest.warns(LearningWarning, match="`level` has no effect on `tabu`"):
        learn(words(), level=0.05)


def gaussian_bic(variance, rows, parent_count, penalty=0.5):
    return -rows / 2 * np.log(variance) - penalty * parent_count * np.log(rows)


def raw_bic(node, causes, table):
    design = np.column_stack([np.ones(len(table)), table[:, causes]])
    residuals = table[:, node] - design @ np.linalg.lstsq(design, table[:, node])[0]
    return gaussian_bic(residuals.var(), len(table), len(causes))


class Method:
    def __call__(self, *, parent_count, variance, rows):
        return gaussian_bic(variance, rows, parent_count)


@pytest.mark.parametrize(
    "score",
    [gaussian_bic, raw_bic, Method(), partial(gaussian_bic, penalty=1), lambda *raw: raw_bic(*raw)],
)
def test_any_callable_is_a_score(score):
    assert (learn(measurements(), score=score).graph == PATTERN).all()


def test_a_bad_callable_is_explained():
    for score, message in (
        (lambda variance: 1 / 0, "ZeroDivisionError"),
        (lambda counts: 0.0, "continuous data does not have"),
        (lambda varience: 0.0, "`varience` is no statistic"),
    ):
        with pytest.raises(ScoreError, match=message):
            learn(measurements(), score=score)


def test_a_score_file_runs_in_the_sandbox(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(
        "def score(variance, rows, parent_count):\n"
        "    return -rows * np.log(variance) - parent_count * np.log(rows)\n"
    )
    result = learn(measurements(), score=path, required=[("b", "a")], bootstrap=2)
    assert result.edges == [(*edge, "->") for edge in ("ba", "bd", "cd", "de")]
    assert result.confidence.arrow[1, 0] == 1
    path.write_text(f"def score(rows):\n    open({str(tmp_path / 'x')!r}, 'w')\n    return 0.0\n")
    with pytest.raises(ScoreError):
        learn(measurements(), score=path)
    assert not (tmp_path / "x").exists()


def test_compiling_a_callable_is_not_announced_as_a_first_use():
    quietly(measurements(), search="iterated", effort=10)
    told = []
    learn(measurements(), score=gaussian_bic, search="iterated", effort=10, on_note=told.append)
    assert NOTICE not in told
