from lsfe.confined.code_cache import MOST_BYTES, CodeCache


def test_the_code_that_was_used_longest_ago_makes_room():
    cache, third = CodeCache(), bytes(MOST_BYTES // 3)
    for text in ("a", "b", "b"):
        cache.put(text, third)
    assert cache.get("a") == third
    cache.put("c", third)
    assert [bool(cache.get(text)) for text in "abc"] == [True, False, True]
