import pytest

from lsfe.errors import InputError
from lsfe.runs.folder import DATABASE, database_of


@pytest.mark.parametrize("given", [".", f"first/{DATABASE}"])
def test_a_path_next_to_a_run_leads_to_it(tmp_path, given):
    (tmp_path / "first").mkdir()
    (tmp_path / "first" / DATABASE).touch()
    with pytest.raises(InputError, match=r"did you mean .*/first\?"):
        database_of(tmp_path / given)
