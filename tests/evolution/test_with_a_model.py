"""The loop against a scripted endpoint. This proves plumbing, not that a model writes well."""

import asyncio
import contextlib
import threading
import time
import zlib

import pytest
from click.testing import CliRunner

import lsfe
from lsfe.cli import main
from lsfe.errors import EndpointError, InputError, LsfeError, Stopped
from lsfe.evolution.replies import Replies
from tests.endpoint import Answer, Endpoint, completion, failure
from tests.runner import outcome, penalised, tiny

pytestmark = pytest.mark.usefixtures("pool")


def by_prompt(request):
    return penalised(0.5 + zlib.crc32(request.prompt.encode()) % 400 / 100)


def configured(endpoint, parallel=1, **changes):
    model = {"name": "scripted", "base_url": endpoint.url, "parallel": parallel, "retries": 1}
    return tiny(model=model | changes.pop("model", {}), **changes)


def first_generation(tmp_path, replies, **evolution):
    evolution = {"initial": len(replies), "repair": False, **evolution}
    with Endpoint(replies) as endpoint:
        run = lsfe.run(configured(endpoint, generations=0, evolution=evolution), tmp_path)
    return [row for row, _ in run.candidates()][1:]


BAD = [
    (completion(penalised(1)[:-60], "length"), "unusable reply", "cut off"),
    (completion(None), "unusable reply", ""),
    (penalised(1, "import os"), "invalid", "os"),
    (penalised(1, "return float('nan')"), "failed", "nan"),
    (penalised(1, "return np.inf"), "failed", "inf"),
    (penalised(1, "1 / 0"), "failed", "ZeroDivisionError"),
    (penalised(1, "while True: pass"), "failed", "CPU"),
    (penalised(1, "np.convolve(np.ones(3_000_000), np.ones(3_000_000))"), None, ""),
    (penalised(1, "np.ones((40_000, 40_000))"), "failed", "emory"),
    ("```python\ndef score(variance):\n    return -variance\n```", "invalid", "variance"),
]


def test_each_bad_candidate_is_rejected_with_its_reason_and_the_run_goes_on(tmp_path):
    *bad, good = first_generation(tmp_path, [reply for reply, *_ in BAD] + [penalised(2)])
    for row, (_, kind, words) in zip(bad, BAD, strict=True):
        assert row.fitness is None
        assert row.rejection == (kind or row.rejection)
        assert words.lower() in row.error.lower()
    assert good.fitness is not None


def test_odd_but_harmless_candidates_get_the_fitness_that_they_earn(tmp_path):
    scribbler = penalised(2).replace("    return fit", "    counts[:] = 0\n    return fit")
    replies = [
        scribbler,
        penalised(2, "print('x' * 100_000)"),
        penalised(2),
        penalised(2, "if configurations > 1: return -np.inf"),
        penalised(-50),
    ]
    *same, forbidding, greedy = first_generation(
        tmp_path, replies, skip_duplicates=False, population=9
    )
    assert len({row.fitness for row in same}) == 1
    assert same[0].fitness < forbidding.fitness <= 1 < greedy.fitness


def test_duplicates_cost_no_evaluation(tmp_path, pool):
    renamed = penalised(2, "# a remark", "Another idea.").replace("totals", "sums")
    reordered = penalised(2).replace("penalty * configurations", "configurations * penalty")
    original, *twins = first_generation(tmp_path, [penalised(2), renamed, reordered])
    assert [row.error for row in twins] == [
        f"duplicate: the same code as candidate {original.id}",
        f"duplicate: the same values as candidate {original.id}",
    ]
    kinds = [[type(t).__name__ for t in pool.tasks if t.score.source == row.code] for row in twins]
    assert kinds == [[], ["Probe"]]


def test_a_failed_candidate_is_sent_back_once_with_its_error(tmp_path):
    with Endpoint([penalised(1, "1 / 0"), penalised(2), penalised(3, "1 / 0")]) as endpoint:
        run = lsfe.run(configured(endpoint, generations=0, evolution={"initial": 2}), tmp_path)
    assert len(endpoint.requests) == 3
    assert "ZeroDivisionError" in endpoint.requests[2].prompt
    repair = run.candidate(4)
    assert (repair.operator, run.parents(4), repair.rejection) == ("repair", [2], "failed")


@pytest.mark.parametrize(
    ("switch", "words"),
    [
        ("briefing", "How a score is judged"),
        ("diagnoses", "the search missed it"),
        ("lessons", "Lessons"),
        ("suggestions", "a better idea"),
        ("show_seeds", "np.log(rows)"),
    ],
)
def test_what_the_model_is_told_can_be_switched_off(tmp_path, switch, words):
    for on in (True, False):
        generations = int(switch != "show_seeds")
        with Endpoint(by_prompt) as endpoint:
            config = configured(endpoint, generations=generations, evolution={switch: on})
            lsfe.run(config, tmp_path / str(on))
        assert any(words in request.prompt for request in endpoint.requests) == on


def test_a_score_that_reads_the_order_of_levels_is_rejected(tmp_path):
    with Endpoint([penalised(2, "penalty += counts[:, 0].sum() / rows")]) as endpoint:
        changes = {"evolution": {"initial": 1, "repair": False}, "fitness": {"guards": True}}
        run = lsfe.run(configured(endpoint, generations=0, **changes), tmp_path)
    assert "an order that means nothing" in run.candidate(2).error


@pytest.mark.parametrize("must_compile", [False, True])
def test_the_model_hears_why_a_score_did_not_compile(tmp_path, must_compile):
    slow = penalised(2, "for _ in range(1): mixed = {1: 'a', 'b': [2]}")
    changes = {"evolution": {"initial": 1}, "fitness": {"must_compile": must_compile}}
    with Endpoint(lambda request: slow) as endpoint:
        run = lsfe.run(configured(endpoint, generations=1, **changes), tmp_path)
    assert (run.candidate(2).rejection == "failed") == must_compile
    said = "rejected: it does not compile: " if must_compile else "did not compile, and so ran"
    assert any(said in request.prompt for request in endpoint.requests)


def test_a_run_is_replayed_from_its_folder_or_its_replies_without_the_model(tmp_path):
    with Endpoint(by_prompt) as endpoint:
        config = configured(endpoint, generations=1)
        lsfe.run(config, tmp_path / "first")
    lines = CliRunner().invoke(main, ["status", str(tmp_path / "first"), "--replies"]).stdout
    (tmp_path / "replies.jsonl").write_text(lines)
    lsfe.run(out=tmp_path / "folder", replay=tmp_path / "first")
    run = lsfe.run(tiny(generations=1), tmp_path / "file", replay=tmp_path / "replies.jsonl")
    first, *again = (outcome(tmp_path / name) for name in ("first", "folder", "file"))
    for key in ("candidates", "best", "test"):
        assert [status[key] for status in again] == [first[key]] * 2
    assert run.config["model"]  # So that no resume trusts its scores.
    assert run.origin(run.candidate(2)) == "scripted"
    with pytest.raises(InputError, match="holds no replies"):
        lsfe.run(out=tmp_path / "bad", replay=tmp_path / "first" / "report.html")


def test_requests_go_out_side_by_side(tmp_path):
    together = threading.Barrier(3, timeout=60)
    with Endpoint(lambda request: penalised(1 + together.wait())) as endpoint:
        lsfe.run(configured(endpoint, parallel=3, generations=0), tmp_path)
    assert not together.broken
    assert len(endpoint.requests) == 3


def test_after_an_outage_the_run_ends_the_same_and_pays_for_nothing_twice(tmp_path):
    with Endpoint(by_prompt) as endpoint:
        config = configured(endpoint, parallel=3)
        lsfe.run(config, tmp_path / "whole")
        needed, answered = len(endpoint.requests), []

        def failing(request):
            if limit and len(answered) >= limit:
                return failure(503)
            answered.append(request)
            return by_prompt(request)

        endpoint.script, limit = failing, 8
        with pytest.raises(EndpointError, match=r"503.*lsfe resume"):
            lsfe.run(config, tmp_path / "broken")
        assert outcome(tmp_path / "broken")["state"] == "interrupted"
        limit = None
        run = lsfe.resume(tmp_path / "broken")
    assert len(answered) == needed
    assert outcome(tmp_path / "broken") == outcome(tmp_path / "whole")
    assert run.totals().prompt_tokens == 100 * needed
    stored = [reply.prompt for number in range(4) for reply in run.replies(number) if reply.prompt]
    assert sorted(stored) == sorted(request.prompt for request in answered)


def test_a_failure_waits_for_the_replies_under_way_unless_the_user_stops_it(tmp_path, monkeypatch):
    monkeypatch.setattr("lsfe.evolution.attempt.GRACE_SECONDS", 0)
    together, over = threading.Barrier(3, timeout=60), threading.Event()

    def script(request):
        if (place := together.wait()) == 0:
            return failure(400)
        time.sleep(0.3)
        if stopping:
            (folder / "stop").touch()
            over.wait(60)
        return penalised(place)

    for stopping, error, replies in ((False, EndpointError, 2), (True, Stopped, 0)):
        folder = tmp_path / str(stopping)
        with Endpoint(script) as endpoint, pytest.raises(error):
            lsfe.run(configured(endpoint, parallel=3), folder)
        assert lsfe.Run(folder).totals().prompt_tokens == 100 * replies
    over.set()


@pytest.mark.parametrize("code", ["invalid_prompt", "content_filter"])
def test_a_prompt_that_the_endpoint_filters_costs_one_candidate(tmp_path, code):
    filtered, good = first_generation(tmp_path, [failure(400, code=code), penalised(2)])
    assert (filtered.rejection, good.rejection) == ("unusable reply", None)
    assert "filter" in filtered.error


def test_a_budget_holds_where_the_endpoint_counts_no_tokens(tmp_path):
    with Endpoint([Answer({"choices": [{"message": {"content": penalised(2)}}]})]) as endpoint:
        run = lsfe.run(configured(endpoint, budget={"tokens": 200}), tmp_path)
    assert len(endpoint.requests) == 1
    assert run.endings()[0].reason == "the budget of tokens is spent"


def test_code_that_python_cannot_write_out_again_is_only_a_failed_candidate(tmp_path):
    odd = penalised(2, "f'''{\"\x7f\"}''' + 1")
    with Endpoint([penalised(3)]) as endpoint:
        seeds = [{"origin": "odd", "code": odd.split("```")[1].removeprefix("python")}]
        for name, model in (("model", configured(endpoint)["model"]), ("built-in", None)):
            config = tiny(generations=0, evolution={"seeds": seeds}) | {"model": model}
            run = lsfe.run(config, tmp_path / name)
            assert (run.state, run.candidate(2).rejection) == ("finished", "failed")


@pytest.mark.parametrize("reply", [completion(None), penalised(2), penalised(2, "1 / 0")])
def test_a_model_that_never_writes_anything_new_leaves_the_run_whole(tmp_path, reply):
    with Endpoint([reply]) as endpoint:
        run = lsfe.run(configured(endpoint, generations=2, tuning={"steps": 0}), tmp_path)
    assert (run.state, run.last_generation().number) == ("finished", 2)
    assert len(run.ranking(-1)) == (2 if reply == penalised(2) else 1)


def test_a_long_row_of_unusable_replies_stops_the_paying(tmp_path, monkeypatch):
    monkeypatch.setattr("lsfe.evolution.replies.MOST_IN_A_ROW", 8)
    with Endpoint([completion(penalised(2), "length")]) as endpoint:
        config = configured(endpoint, evolution={"look_ahead": 0})
        with pytest.raises(EndpointError, match=r"last 9 replies.*token limit.*lsfe resume"):
            lsfe.run(config, tmp_path)
        assert len(endpoint.requests) == 9
        endpoint.script = lambda request: by_prompt(request) if request.number % 8 == 0 else ""
        assert lsfe.resume(tmp_path).rejections()["unusable reply"] > 9 + 8


def test_the_limit_on_memory_is_the_configs(tmp_path):
    with Endpoint([penalised(2, "np.empty(50_000_000)")]) as endpoint:
        for limit, rejection in ((1024, None), (300, "failed")):
            changes = {"evolution": {"initial": 1}, "fitness": {"memory_limit": limit}}
            run = lsfe.run(configured(endpoint, generations=0, **changes), tmp_path / str(limit))
            assert run.candidate(2).rejection == rejection


def test_a_run_in_which_every_score_fails_says_so(tmp_path):
    with Endpoint([completion(None)]) as endpoint:
        config = configured(endpoint, generations=1, evolution={"seeds": []})
        with pytest.raises(LsfeError, match="no candidate could be judged"):
            lsfe.run(config, tmp_path)
        endpoint.script = by_prompt
        assert lsfe.resume(tmp_path, generations=3).best.generation > 1


@pytest.mark.parametrize("budget", [{}, {"candidates": 19}])
def test_repairs_and_a_budget_of_candidates_survive_any_interruption(tmp_path, pool, budget):
    def script(request):
        if zlib.crc32(request.prompt.encode()) % 3 == 0:
            return penalised(1, f"{len(request.prompt)} / 0")
        return by_prompt(request)

    def sabotage(task):
        if len(pool.tasks) >= patience:
            raise LsfeError("gone")

    with Endpoint(script) as endpoint:
        config = configured(endpoint, parallel=3, budget=budget)
        lsfe.run(config, tmp_path / "whole")
        needed, pool.sabotage, folder = len(endpoint.requests), sabotage, tmp_path / "broken"
        for patience in range(3, 200, 3):
            pool.tasks.clear()
            with contextlib.suppress(LsfeError):
                lsfe.run(config, folder) if patience == 3 else lsfe.resume(folder)
                break
    assert patience > 9
    assert len(endpoint.requests) == 2 * needed
    assert outcome(folder) == outcome(tmp_path / "whole")
    assert "repair" in {one["operator"] for one in outcome(folder)["candidates"]}


def test_a_wrong_key_stops_the_run_at_once(tmp_path):
    with Endpoint([failure(401)]) as endpoint, pytest.raises(EndpointError, match="key"):
        lsfe.run(configured(endpoint), tmp_path)
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(("name", "five_replies"), [("tokens", 750), ("money", 0.4999)])
def test_a_budget_stops_the_requests_and_can_be_raised(tmp_path, name, five_replies):
    with Endpoint(by_prompt) as endpoint:
        config = configured(endpoint, budget={name: five_replies}, model={"prompt_price": 1000})
        run = lsfe.run(config, tmp_path)
        assert len(endpoint.requests) == 5
        assert run.endings()[0].reason == f"the budget of {name} is spent"
        assert sum(row.operator != "tuning" for row, _ in run.candidates()) == 1 + 5
        run = lsfe.resume(tmp_path, {"budget": {name: 100 * five_replies}})
    assert (run.state, run.last_generation().number) == ("finished", 3)


@pytest.mark.parametrize("interrupted", [False, True])
def test_replies_are_judged_though_they_left_an_earlier_generation_none(
    tmp_path, monkeypatch, interrupted
):
    reply = Replies.reply

    async def overtaken(self, generation, *order):
        while generation == 1 and not self.spent_budget():
            await asyncio.sleep(0.01)
        if generation == 1 and interrupted:
            raise EndpointError("the line is cut")
        return await reply(self, generation, *order)

    with Endpoint(by_prompt) as endpoint:
        config = configured(endpoint, budget={"tokens": 750})
        with monkeypatch.context() as patch, contextlib.suppress(EndpointError):
            patch.setattr(Replies, "reply", overtaken)
            lsfe.run(config, tmp_path)
        run = lsfe.resume(tmp_path)
    assert len(endpoint.requests) == 5
    proposed = [row.generation for row, _ in run.candidates() if row.operator != "tuning"]
    assert proposed == [0, 0, 0, 0, 2, 2]


def test_the_model_may_change_but_the_worlds_may_not(tmp_path):
    lsfe.run(tiny(generations=0), tmp_path)
    with pytest.raises(InputError, match=r"`fitness\.metric` cannot change"):
        lsfe.resume(tmp_path, {"fitness": {"metric": "nhd"}})
    with Endpoint(by_prompt) as endpoint:
        run = lsfe.resume(tmp_path, generations=1, model="scripted", base_url=endpoint.url)
    assert [(c.generation, bool(c.values["model"])) for c in run.configs()] == [(0, 0), (1, 1)]
    assert {reply.proposer for reply in run.replies(0)} == {"bic", "built-in"}
    assert {reply.proposer for reply in run.replies(1)} == {"scripted"}


def test_a_score_over_the_size_is_sent_back_and_the_model_knows_the_limit(tmp_path):
    padded = penalised(2, "spare = " + " + ".join(["rows"] * 40))
    evolution = {"initial": 1, "max_size": 80}
    with Endpoint([padded, penalised(2)]) as endpoint:
        run = lsfe.run(configured(endpoint, generations=0, evolution=evolution), tmp_path)
    _, long, mended = (row for row, _ in run.candidates())
    assert (long.rejection, mended.rejection) == ("invalid", None)
    assert "the limit is 80" in long.error
    assert all("is over 80" in request.prompt for request in endpoint.requests)
