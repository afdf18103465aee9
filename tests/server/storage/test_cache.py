from concurrent.futures import ThreadPoolExecutor

import pytest

from server.storage.cache import FileCache


def read(cache, key, fetched=None):
    def fetch(path):
        (fetched if fetched is not None else []).append(key)
        path.write_text(key * 10)

    with cache.path(key, fetch) as path:
        return path.read_text()


def test_a_file_is_fetched_once_and_the_cache_keeps_to_its_size(tmp_path):
    cache, fetched = FileCache(tmp_path, max_bytes=10), []

    assert [read(cache, key, fetched)[0] for key in "aaba"] == list("aaba")
    assert fetched == list("aba")
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


def test_a_file_in_use_is_not_evicted(tmp_path):
    cache = FileCache(tmp_path, max_bytes=1)
    with cache.path("a", lambda path: path.write_text("held")) as held:
        read(cache, "b")
        assert held.read_text() == "held"


def test_a_failed_fetch_leaves_nothing(tmp_path):
    def fail(path):
        path.write_text("half")
        raise ConnectionError

    with pytest.raises(ConnectionError), FileCache(tmp_path, 100).path("a", fail):
        pass

    assert list(tmp_path.iterdir()) == []


def test_readers_that_evict_each_other_always_get_their_file(tmp_path):
    cache, keys = FileCache(tmp_path, max_bytes=10), "abc" * 30
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda key: read(cache, key), keys)) == [key * 10 for key in keys]
