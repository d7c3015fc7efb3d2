"""The sandbox's side: what the warm parent holds, and what its forks do.

Nothing here may import the worlds or receive a true graph: a fork can read all that it inherits.
"""

import functools
import gc
import importlib
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from lsfe import discovery
from lsfe.confined.encoding import encode_graphs
from lsfe.confined.job import Job
from lsfe.confined.preloading import preload
from lsfe.dataset import Dataset, Kind
from lsfe.discovery.compiler.helper_code import HelperCode
from lsfe.discovery.compiler.machine_code import pack, unpack
from lsfe.discovery.compiler.native.assembly import assembling_once
from lsfe.discovery.compiler.translation import translate_helpers
from lsfe.discovery.searches.threads import keep_to_one_thread
from lsfe.discovery.statistics.measurer import kernels_for
from lsfe.errors import LsfeError
from lsfe.scores import function_of
from lsfe.scores.form import Score
from lsfe.scores.statistics import sources_of
from lsfe_sandbox import Misbehaviour, imports_of, line_of, load, plain_text, step_done


class Service:
    """`search`, `compile_helper` and `probe` run in forks, the other methods in the parent."""

    def __init__(self, kinds: Sequence[Kind], searches: Sequence[str]) -> None:
        self._statistics: dict[str, discovery.Statistics] = {}
        keep_to_one_thread()
        self._has_compiled = self._compiler_is_warm = False
        self._warmed: set[tuple[Kind, str, str | None]] = set()
        self._kinds: list[Kind] = []
        self.load(kinds, searches)

    def load(self, kinds: Sequence[Kind], searches: Sequence[str]) -> None:
        """Load the kernels of these kinds of data and searches."""
        for kind in kinds:
            if kind not in self._kinds:
                discovery.warm_up([kind], [])
                self._kinds.append(kind)
            for name in searches:
                self._warm_up(kind, discovery.SearchSettings(name))

    def share(self, key: str, dataset: Dataset) -> None:
        self._statistics[key] = discovery.prepare(dataset)

    def forget(self, key: str) -> None:
        del self._statistics[key]

    def get_ready(
        self,
        modules: Collection[str],
        wanted: Sequence[str],
        jobs: Sequence[Job],
        warm: bool,
    ) -> None:
        """Do once, outside the score's time limit, what each fork would otherwise repeat."""
        for module in modules:
            importlib.import_module(module)
        preload(modules)
        kernels_for(wanted)
        reads_blocks = "blocks" in sources_of(wanted)
        for job in jobs:
            kind = self._statistics[job.key].dataset.kind
            self._warm_up("mixed" if reads_blocks else kind, job.settings)
        if warm and not self._compiler_is_warm:
            # Warming costs more than one cold compilation, and a lone search is often the only one.
            if self._has_compiled or len(jobs) > 1:
                discovery.warm_compiler(self._kinds)
                self._compiler_is_warm = True
            self._has_compiled = True

    def check(self, source: str) -> None:
        """Spare each fork the policy's check of this text. None of the text is run."""
        imports_of(source)

    def search(
        self,
        score: Score,
        jobs: Sequence[Job],
        compiled: bool,
        packed: bytes,
        helpers: Mapping[str, bytes],
    ) -> bytes:
        """Four parts, between line breaks.

        They are the graphs, any refusal to compile, the helpers' forms that `helpers` lacked, and
        new code.
        """
        caches = {name: HelperCode(code) for name, code in helpers.items()}
        with _blaming_the_score():
            score, function = _loaded(score)
            fresh = b""
            if not compiled:
                scorer = discovery.bind(score, function, compiled=False)
            elif packed and (reused := unpack(packed, score, function)):
                scorer = reused
            else:
                with assembling_once("borrowed"):
                    scorer = discovery.bind(score, function, compiled=True, helpers=caches)
                    gc.freeze()  # A fork ends soon, so the compiler's objects may stay.
                fresh = pack(scorer)
            graphs = encode_graphs(self._search(scorer, job) for job in jobs)
        lacked = json.dumps({name: cache.lacked for name, cache in caches.items()}).encode()
        return b"\n".join([graphs, scorer.not_compiled.encode(errors="replace"), lacked, fresh])

    def compile_helper(
        self, text: str, name: str, forms: Sequence[str], helpers: Mapping[str, bytes]
    ) -> bytes:
        """The code of the function `name` of this text: what `helpers` has, and these forms."""
        caches = {each: HelperCode(code) for each, code in helpers.items()}
        with assembling_once("borrowed"):
            return caches[name].extended(translate_helpers(text, load(text), caches)[name], forms)

    def probe(
        self,
        score: Score,
        key: str,
        families: Iterable[tuple[int, Sequence[int]]],
        constants: Mapping[str, float] | None,
    ) -> bytes:
        with _blaming_the_score():
            scorer = discovery.bind(*_loaded(score), compiled=False)
            values = [
                discovery.local_score(self._statistics[key], scorer, child, parents, constants)
                for child, parents in families
            ]
        return np.array(values, dtype=np.float64).tobytes()

    def _search(self, scorer: discovery.Scorer, job: Job) -> discovery.Found:
        found = discovery.search(
            self._statistics[job.key],
            scorer,
            job.settings,
            seed=job.seed,
            knowledge=job.knowledge,
            constants=job.constants,
            start=job.start,
        )
        step_done()
        return found

    def _warm_up(self, kind: Kind, settings: discovery.SearchSettings) -> None:
        """A fork cannot reach the disk cache, so it would compile any kernel not loaded here."""
        if (kernels := (kind, settings.name, settings.test)) not in self._warmed:
            discovery.warm_up([kind], [settings])
            self._warmed.add(kernels)


def _loaded(score: Score) -> tuple[Score, Callable[..., Any]]:
    """The score as the engine should compile it, and its function.

    The engine keeps trusted scores in its disk cache, which a fork cannot reach.
    """
    if score.trusted:
        return replace(score, trusted=False), function_of(score)
    plain = replace(score, source=plain_text(score.source))
    function = load(score.source)[score.entry_point]
    if "data" in score.statistics and re.search(r"\.at\b", plain.source):
        function = _on_a_copy(function, score.statistics.index("data"))
    return plain, function


def _on_a_copy(function: Callable[..., Any], place: int) -> Callable[..., Any]:
    """`np.add.at` and its kin write even into a read-only array, which later calls would see."""

    @functools.wraps(function)
    def copying(*values: Any) -> Any:
        return function(*values[:place], values[place].copy("K"), *values[place + 1 :])

    return copying


@contextmanager
def _blaming_the_score() -> Iterator[None]:
    try:
        yield
    except LsfeError as error:
        line = line_of(error.__cause__)
        raise Misbehaviour(f"line {line}: {error}" if line else str(error)) from None
