import numpy as np
import pytest

from lsfe.discovery import SearchSettings, bind, local_score, prepare, search
from lsfe.errors import InputError, ScoreError
from lsfe.scores import parse_score
from tests.discovery.cases import shipped, world_of, written

HC = SearchSettings("hc")


@pytest.fixture(scope="module")
def statistics():
    return prepare(world_of("discrete", 0).dataset)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ("np.nan", "returned nan"),
        ("np.inf", "returned inf"),
        ("1 / (parent_count - 1)", "ZeroDivisionError"),
        ("counts[1000, 0]", "IndexError"),
        ("None", "returned NoneType"),
        ("counts", "returned ndarray"),
    ],
)
def test_a_failure_names_the_family_and_the_cause(statistics, compiled, result, cause):
    source = f"def score(counts, parent_count):\n    return {result} if parent_count else 0.0"
    with pytest.raises(ScoreError, match=rf"child \d with parents \[\d\]: .*{cause}"):
        search(statistics, written(source, compiled), HC)


def test_an_interrupt_is_not_the_scores_fault(statistics):
    with pytest.raises(KeyboardInterrupt):
        search(statistics, written("def score(rows):\n    raise KeyboardInterrupt"), HC)


@pytest.mark.parametrize("name", ["hc", "ges", "hc+c"])
def test_the_interpreter_decides_where_machine_code_computes_otherwise(statistics, name):
    scorer = written("def score(rows, parent_count):\n    return parent_count * rows ** -1", True)
    assert scorer.compiled
    graph = search(statistics, scorer, SearchSettings(name)).graph
    assert (graph | graph.T).sum() == 8 * 7


def test_what_numba_lacks_runs_in_the_interpreter(statistics):
    scorer = written("def score(counts):\n    return np.einsum('ij->', counts)", compiled=True)
    assert not scorer.compiled
    assert local_score(statistics, scorer, 0, [1]) == 500


@pytest.mark.parametrize("compiled", [False, True])
def test_no_later_call_sees_what_a_score_writes(statistics, compiled):
    source = """
        def score(counts):
            total = counts.sum()
            counts[:] = 0
            return total
    """
    scorer = written(source, compiled)
    assert scorer.compiled == compiled
    assert not search(statistics, scorer, HC).graph.any()


def test_the_raw_form_sees_the_users_columns_and_cannot_change_them(statistics):
    seen = []
    score = parse_score("def subscoreLLM(child, parents, Data): ...")
    local_score(statistics, bind(score, lambda *raw: seen.extend(raw) or 0, compiled=True), 5, [2])
    assert seen[:2] == [5, [2]]
    assert np.array_equal(seen[2], statistics.dataset.values)
    with pytest.raises(ValueError, match="WRITEABLE"):
        seen[2].setflags(write=True)


def test_constants_are_arguments(statistics):
    scorer, other = shipped("bic", "discrete"), shipped("bic:penalty=2", "discrete", False)
    value = local_score(statistics, scorer, 0, [1], {"penalty": 2})
    assert value == pytest.approx(local_score(statistics, other, 0, [1]))
    with pytest.raises(ScoreError, match="no constant `cost`"):
        search(statistics, scorer, HC, constants={"cost": 1})


def test_a_score_that_forbids_everything_is_refused(statistics):
    with pytest.raises(ScoreError, match="nowhere to start"):
        search(statistics, written("def score(rows):\n    return -np.inf"), HC)


@pytest.mark.parametrize(("child", "parents"), [(0, [0]), (0, [1, 1]), (8, []), (0, [-1])])
def test_a_family_has_different_columns(statistics, child, parents):
    with pytest.raises(InputError):
        local_score(statistics, shipped("bic", "discrete"), child, parents)
