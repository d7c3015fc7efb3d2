import threading

import pytest

from lsfe.discovery.searches import threads


@pytest.mark.parametrize(("cores", "cells"), [(1, 10**9), (3, 10), (3, 10**9)])
def test_mapping_keeps_the_order_and_leaves_this_thread_only_where_that_pays(
    cores, cells, monkeypatch
):
    monkeypatch.setattr(threads, "available_cores", lambda: cores)
    results = threads.mapped(lambda n: (n, threading.get_ident()), range(50), cells)
    numbers, idents = zip(*results, strict=True)
    assert numbers == tuple(range(50))
    assert (threading.get_ident() in idents) == (cores == 1 or cells == 10)
