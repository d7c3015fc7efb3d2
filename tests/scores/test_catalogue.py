import pytest

from lsfe.errors import InputError, ScoreError
from lsfe.scores import function_of, parse_score, resolve_score

SOURCE = "raise SystemExit\ndef score(rows, a=1, b=-2.5):\n    '''Ünits.'''\n    return a * b\n"


def test_a_name_sets_constants_in_the_text():
    score = resolve_score("k2:edge_cost=2, alpha=1e-1", "discrete")
    assert score.trusted
    assert score.constants == parse_score(score.source).constants == {"alpha": 0.1, "edge_cost": 2}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_is_read_but_neither_trusted_nor_run(tmp_path, encoding):
    path = tmp_path / "mine.py"
    path.write_text(SOURCE, encoding)
    score = resolve_score(f"{path}:b=3", "continuous")
    assert (score.idea, score.constants, score.trusted) == ("Ünits.", {"a": 1, "b": 3}, False)
    with pytest.raises(ScoreError, match="sandbox"):
        function_of(resolve_score(path, "discrete"))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("bix", "neither a file nor a score"),
        ("bge", "is for continuous data"),
        ("bic:cost=1", "no constant `cost`; it has penalty"),
        ("bic:penalty=high", "sets no number"),
        ("bic:penalty=nan", "finite"),
        (".", "is a folder.*lsfe export"),
    ],
)
def test_a_bad_name_says_what_is_wrong(spec, message):
    with pytest.raises(InputError, match=message):
        resolve_score(spec, "discrete")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def score(", "line 1"),
        ("def other(rows): ...", "no top-level function"),
        ("def score(table): ...", "no statistic"),
        ("def score(*rows): ...", "plain parameters"),
        ("def score(rows=1): ...", "takes no default"),
        ("def score(rows, a=[]): ...", "finite number"),
        ("def local_score(child, parents, data): pass", "--format lsfe"),
        ("\0", "^line 1|cannot be read"),
    ],
)
def test_a_malformed_score_says_what_is_wrong(source, message):
    with pytest.raises(ScoreError, match=message):
        parse_score(source)
