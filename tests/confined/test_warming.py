"""A fork cannot read the cache, so it would compile any kernel that its parent has not loaded."""

import subprocess
import sys

import pytest

SCRIPT = """
import sys
from dataclasses import replace
from lsfe.confined.job import Job
from lsfe.confined.service import Service
from lsfe.discovery import SearchSettings, cache_directory
from lsfe.scores import resolve_score
from lsfe.worlds import draw_world, preset

kind, folder = sys.argv[1], str(cache_directory())
score = replace(resolve_score("evolved", kind), trusted=False)
family = preset("default", kind)[0].model_copy(update={"nodes": (6, 6), "rows": (300, 300)})
service, jobs = Service([kind], ["iterated"]), [Job("table", SearchSettings(effort=0.01))]
service.share("table", draw_world(family, 0).dataset)
service.get_ready(["scipy.special"], score.statistics, jobs, warm=False)
sys.addaudithook(lambda event, a: event == "open" and folder in str(a[0]) and print(a[0]))
service.search(score, jobs, False, b"", {})
"""


@pytest.mark.parametrize("kind", ["discrete", "continuous", "mixed"])
def test_the_defaults_text_needs_no_kernel_that_the_parent_lacks(kind):
    assert subprocess.check_output([sys.executable, "-c", SCRIPT, kind], text=True) == ""
