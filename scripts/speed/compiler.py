"""What each use of Numba's internals saves: compiling built-in proposals without it.

As in a run, each proposal is compiled in a fresh fork of a process whose compiler is warm.
"""

import operator
import os
import pickle
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from unittest.mock import patch

import click
from numba.core import codegen, lowering

sys.path.insert(0, str(Path(__file__).parents[1]))

from lsfe.discovery import bind, warm_compiler, warm_up
from lsfe.discovery.compiler.machine_code import pack, unpack
from lsfe.discovery.compiler.native import assembly
from lsfe.discovery.compiler.native import lowering as ours
from lsfe.scores import parse_score
from lsfe_sandbox import load
from reporting import print_head, print_row, shown_mean, shown_ratio
from speed.judging import proposals

BRIEF = "Without brief indexing and fewer passes"
ROOM = "Without room for Python's frames"
WITHOUT = {
    "Without assembling once": [patch.object(assembly, "_DeferredLibrary", codegen.JITCodeLibrary)],
    "Without lent routines": [patch.object(assembly, "_ARRAY_ROUTINES", ())],
    BRIEF: [
        patch.object(ours, "_BriefLower", lowering.Lower),
        patch.object(ours.KernelPipeline, "skipped", ()),
    ],
    ROOM: [patch.object(ours, "_with_room_for_frames", operator.call)],
}


def in_fork(function, *arguments):
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(function(*arguments), pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        result = pickle.load(pipe)
    os.waitpid(child, 0)
    return result


def timed(make, code):
    """The CPU seconds to make a scorer, and the scorer's machine code if it compiled that."""
    score, function, start = parse_score(code), load(code)["score"], time.process_time()
    with assembly.assembling_once("borrowed"):
        scorer = make(score, function)
    seconds = time.process_time() - start
    assert scorer.compiled
    return seconds, pack(scorer) if hasattr(scorer.owner, "overloads") else b""


def costs(codes, patches=()):
    """For each proposal, the seconds to compile it and, if nothing is left out, to load it."""
    with ExitStack() as stack:
        for each in patches:
            stack.enter_context(each)
        warm_up(["discrete"], [])
        warm_compiler(["discrete"])
        results = [in_fork(timed, partial(bind, compiled=True), code) for code in codes]
        loading = [
            in_fork(timed, partial(unpack, packed), code)[0]
            for code, (_, packed) in zip(codes, results, strict=True)
            if not patches
        ]
        return [seconds for seconds, _ in results], loading


def first_search(patches=()):
    """The CPU seconds to compile the kernels of the default discrete search."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        for each in (patch.dict(os.environ, LSFE_CACHE_DIR=folder), *patches):
            stack.enter_context(each)
        start = time.process_time()
        warm_up(["discrete"], ["iterated"])
        return time.process_time() - start


def print_kernels():
    names = BRIEF, ROOM
    ways = [(), *(WITHOUT[name] for name in names)]
    rounds = [[in_fork(first_search, patches) for patches in ways] for _ in range(5)]
    usual, *others = zip(*rounds, strict=True)
    print_head("Compiling the search's kernels", "CPU seconds", "Over the usual")
    print_row("As usual", shown_mean(usual), "")
    for name, without in zip(names, others, strict=True):
        print_row(name, shown_mean(without), shown_ratio(without, usual))


@click.command(help=__doc__)
@click.option("--proposals", "count", default=5, type=click.IntRange(2))
def main(count):
    codes = proposals(count)
    usual, loading = in_fork(costs, codes)
    print_head("Way", "CPU seconds", "Over the usual")
    print_row("As usual", shown_mean(usual, ".2f"), "")
    for name, patches in WITHOUT.items():
        seconds, _ = in_fork(costs, codes, patches)
        print_row(name, shown_mean(seconds, ".2f"), shown_ratio(seconds, usual))
    print_row("Loading passed code", shown_mean(loading, ".3f"), shown_ratio(loading, usual, ".3f"))
    print_kernels()


if __name__ == "__main__":
    main()
