import pkgutil

import numpy as np
import pandas as pd
import pytest

import lsfe
from lsfe.confined import ConfinedEngine, engine
from lsfe.discovery import cache_directory
from lsfe.discovery.compiler import ahead
from lsfe.discovery.compiler.native.compilation import compile_as_annotated
from tests.discovery.cases import world_of

LOOPING = """
import numpy as np
def score(counts, configurations, rows, penalty={penalty}):
    fit = 0.0
    for row in counts:
        fit += {term}
    return fit - penalty * np.log(rows) * configurations * (counts.shape[1] - 1)
"""
ENTROPY = "(row * np.log(np.maximum(row, 1.0) / row.sum())).sum()"


@pytest.fixture(scope="module")
def table():
    return world_of("discrete", 0, 20).dataset.values


def test_a_score_file_is_compiled_once_for_all_processes_and_constants(
    table, tmp_path, monkeypatch
):
    path, methods, payloads = tmp_path / "score.py", [], []
    run = ConfinedEngine._run

    def recorded(self, method, *arguments, **options):
        reply = run(self, method, *arguments, **options)
        methods.append(method)
        payloads.extend([reply.payload] * (method == "search"))
        return reply

    monkeypatch.setattr(engine.ConfinedEngine, "_run", recorded)
    before = set(cache_directory().glob("confined-*"))
    for penalty in (0.5, 1.5):
        path.write_text(LOOPING.format(penalty=penalty, term=ENTROPY) + f"# {tmp_path}\n")
        graph = lsfe.learn(table, path, "hc", on_note=lambda _: None).graph
        assert (graph == lsfe.learn(table, f"bic:penalty={penalty}", "hc").graph).all()
    for entry in set(cache_directory().glob("confined-*")) - before:
        entry.unlink()
    assert [bool(payload.split(b"\n", 3)[3]) for payload in payloads] == [True, False]
    assert methods == ["probe", "search", "search"]


def test_a_note_says_why_a_score_was_not_compiled(table, tmp_path):
    path = tmp_path / "score.py"
    path.write_text(LOOPING.format(penalty=0.5, term="np.einsum('i->', row)"))
    notes = lsfe.learn(table, path, "hc", on_note=lambda _: None).notes
    assert "line 6: `numpy.einsum` has no compiled form" in notes[-1]


def test_spare_cores_compile_just_what_the_default_search_calls(table):
    measurements = world_of("continuous", 0, noise="gumbel").dataset.values
    mixed = pd.DataFrame(measurements).assign(word=np.where(measurements[:, 0] > 0, "a", "b"))
    for values in (table, measurements, mixed):
        lsfe.learn(values, effort=0.3, on_note=lambda _: None)
    for name in set(ahead._FOR_ANY_TABLE).union(*ahead._BY_KIND.values()):
        if name.startswith("score:"):
            ahead.compile_named([name])
            continue
        function = pkgutil.resolve_name(f"lsfe.discovery.{name}")
        dispatcher = getattr(function, "dispatcher", function)
        used = set(dispatcher.overloads)
        compile_as_annotated(function)
        assert set(dispatcher.overloads) == used


def test_compilers_that_started_early_fill_the_cache_once_they_know_the_kind(tmp_path, monkeypatch):
    monkeypatch.setenv("LSFE_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(ahead, "available_cores", lambda: 2)
    monkeypatch.setattr(ahead, "_FOR_ANY_TABLE", ("searches.ordering.order:_begin",))
    monkeypatch.setitem(ahead._BY_KIND, "discrete", ("oracle:score_families",))
    with ahead.starting_compilers():
        (process,) = ahead._started
        with ahead.compiling_ahead("discrete"):
            assert process.wait(120) == 0
    names = {entry.name.partition("-")[0].rpartition(".")[2] for entry in tmp_path.iterdir()}
    assert names == {"_begin", "score_families"}
    assert not ahead.compilers_are_waiting()
