from typing import get_args

import pytest

from lsfe.dataset import Kind
from lsfe.evolution.proposers.interface import Example, Operator
from lsfe.scores.form import BY_KIND, SIZES
from lsfe_prompts import render_prompt

PARENT = Example("Fewer edges.", "def score(rows):\n    return -rows\n", fitness=0.4321)
OTHER = Example("More edges.", "def score(nodes):\n    return nodes\n")


def test_each_operator_has_three_levels_and_its_own_third_step():
    prompts = [render_prompt(each, "discrete", [PARENT, OTHER]) for each in get_args(Operator)]
    for prompt in prompts:
        parts = ["You design", PARENT.idea, PARENT.code, "\n1. ", "\n4. "]
        assert sorted(parts, key=prompt.rindex) == parts
        assert "0.4321" in prompt
    assert len({prompt.partition("\n3. ")[2] for prompt in prompts}) == len(prompts)


@pytest.mark.parametrize("kind", get_args(Kind))
def test_the_task_names_the_statistics_of_its_kind_only(kind):
    prompt = render_prompt("initialisation", kind, [])
    for other, names in BY_KIND.items():
        assert all((f"`{name}`" in prompt) == (other == kind) for name in names)
    assert all(f"`{name}`" in prompt for name in SIZES)


def test_without_an_example_it_gives_no_formula():
    prompt = render_prompt("initialisation", "discrete", [])
    assert "def score(" in prompt
    assert not any(word in prompt for word in ("BIC", "likelihood", "np.log", "Score 1"))


def test_errors_diagnoses_and_lessons_appear_as_text():
    failed = Example("{{ 7 * 7 }}", "def score(:", diagnosis="3 reversed", error="{% raw %} line 1")
    prompt = render_prompt("repair", "discrete", [failed], ["Priors help."])
    for text in ("{{ 7 * 7 }}", "def score(:", "3 reversed", "{% raw %} line 1", "Priors help."):
        assert text in prompt
    assert "Lessons" not in render_prompt("repair", "discrete", [failed])


def test_a_parent_crossed_with_itself_is_shown_once():
    prompt = render_prompt("crossover", "discrete", [PARENT, PARENT])
    assert prompt.count(PARENT.code) == 1
    assert "Score 2" not in prompt


def test_injection_stays_short_however_large_the_population():
    population = [Example("idea " * 100, PARENT.code, 0.5)] * 200
    assert len(render_prompt("injection", "discrete", population)) < 5000
