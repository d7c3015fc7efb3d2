"""The default search: iterated local search over orders, bounded by work."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from lsfe.discovery.compiler.native.structure import FlagMatrix
from lsfe.discovery.oracle import WORK_PER_CALL, Oracle
from lsfe.discovery.problem import Problem
from lsfe.discovery.searches.climbing import climb
from lsfe.discovery.searches.ordering.archive import Archive, fit_by_archive, new_archive
from lsfe.discovery.searches.ordering.initial_order import first_ordering, work_limit
from lsfe.discovery.searches.ordering.order import Ordering, new_ordered_dag, new_ordering
from lsfe.discovery.searches.ordering.perturbation import Walk, wander
from lsfe.discovery.searches.ordering.reinsertion import settle
from lsfe.discovery.searches.ordering.scouting import Scouts
from lsfe.discovery.searches.ordering.shortlist import Shortlist
from lsfe.discovery.searches.ordering.stopping import StoppingRule, new_stopping_rule
from lsfe.discovery.searches.registry import Found
from lsfe.discovery.searches.score_cache import make_room
from lsfe.discovery.searches.threads import at_once, thread_count

# Chosen on generated worlds. Of these, only the scouts' share mattered much.
_SCOUTS_SHARE = 0.65
_HEAT = 0.2
_LEAST_ADVANCE = 0.1  # Of what a disturbance typically loses.
# The parties are as many on any machine, so that the cores do not change the result.
_PARTIES, _FEWEST_TO_DIVIDE = 4, 24
_LEAST_FOR_THREADS = 1e7


def iterated(problem: Problem) -> Found:
    """The best graph found before the stopping rule ends the search, after a last climb."""
    statistics, sweeping = problem.statistics, problem.reads_only_variance
    effort = problem.settings.effort
    rule = new_stopping_rule(statistics.nodes, statistics.rows, effort, sweeping=sweeping)
    if not sweeping:
        return Found(_by_archive(problem, rule), is_dag=True)
    ordering = first_ordering(problem)
    settle(ordering, work_limit(problem), patience=1)
    graph = _explore(ordering, [], None, rule)
    return Found(climb(ordering.oracle, graph, patience=0), is_dag=True)


def _by_archive(problem: Problem, rule: StoppingRule) -> FlagMatrix:
    ordering, archive, shortlist = begin_by_archive(problem)
    rule.head_start = problem.guides.start is not None
    scouts, statistics = None, problem.statistics
    if guide := problem.guides.scout:
        # A guide keeps its own copy of each experiment's rows.
        divides = statistics.nodes >= _FEWEST_TO_DIVIDE and len(statistics.row_sets[0]) == 1
        parties = _PARTIES if divides else 1
        room = _first_families(problem) / parties
        guides = [problem.with_score(guide).oracle(room) for _ in range(parties)]
        scouts = Scouts(archive, ordering.oracle, guides, problem.seed % 2**31)
    graph = _explore(ordering, [ordering.oracle, archive.guide], scouts, rule)
    return shortlist.climb(graph, patience=0)


def _first_families(problem: Problem) -> float:
    """How many a cache holds to begin with."""
    return 64 * problem.statistics.nodes * min(problem.statistics.nodes, 32)


def begin_by_archive(problem: Problem) -> tuple[Ordering, Archive, Shortlist]:
    """Begin at tabu's graph. Unless given a start, that begins at a far cheaper score's."""
    nodes, guides = problem.statistics.nodes, problem.guides
    screen = oracle = problem.oracle(_first_families(problem))
    start = problem.start
    if guides.screen:
        screen = problem.with_score(guides.screen).oracle(_first_families(problem))
    if guides.start and np.array_equal(start, problem.required):
        brief = replace(problem.settings, effort=problem.settings.effort / 4)
        start = iterated(replace(problem.with_score(guides.start), settings=brief)).graph
    shortlist = Shortlist(problem, oracle)
    start = shortlist.climb(start, patience=nodes)
    candidates = shortlist.candidates(start)
    archive = new_archive(oracle, candidates, screen, guides.screen is not None)
    ordering = new_ordering(oracle, fit_by_archive, archive, start, np.arange(nodes), problem.seed)
    ordering.related = candidates | candidates.T | oracle.required | oracle.required.T
    return ordering, archive, shortlist


def _explore(
    ordering: Ordering, caches: list[Oracle], scouts: Scouts | None, rule: StoppingRule
) -> FlagMatrix:
    """In a round, scouts and the walk work at once, each from what the other found in the last."""
    oracle, nodes = ordering.oracle, len(ordering.rank)
    home, best = (new_ordered_dag(nodes, oracle.max_parents) for _ in range(2))
    walk = Walk(ordering=ordering, home=home, best=best)
    share, record = (_SCOUTS_SHARE if scouts else 0), -math.inf

    def spent() -> float:
        return oracle.work + (scouts.work if scouts else 0)

    rule.begin(spent())
    while rule.left > 0 and not oracle.failed:
        for cache in caches:
            make_room(cache)
        work, errands = min(rule.next_round, WORK_PER_CALL), []
        if scouts:
            scouts.report()
        # No round follows the last, to use what its scouts would find.
        if scouts and work < rule.left:
            # A walk may overrun its share, since it always ends a descent.
            due = share / (1 - share) * (oracle.work - rule.begun) + share * work - scouts.work
            errands = scouts.errands(ordering.now, min(due, 2 * WORK_PER_CALL))
        walking = partial(wander, walk, oracle.work + (1 - share) * work, _HEAT)
        at_once([walking, *errands], thread_count() if work > _LEAST_FOR_THREADS else 1)
        advanced = best.total > record + _LEAST_ADVANCE * walk.loss + oracle.tolerance
        record = best.total if advanced else record
        rule.record(spent(), advanced)
        rule.density = float(best.counts.mean()) if scouts else 0.0
    return best.graph()
