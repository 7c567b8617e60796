import os

import numpy as np
import pytest

from bayessport.football import cache


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.setenv("BAYESSPORT_CACHE", str(tmp_path / "cache"))

    def get(key):
        def fill(array):
            get.solved.append(key)
            array[:] = len(key)

        return cache.cached(key, (5, 20), np.uint8, fill)

    get.solved = []
    return get


def test_a_table_is_solved_once(table):
    assert [table(key)[0, 0] for key in ("a", "bb", "a")] == [1, 2, 1]
    assert table.solved == ["a", "bb"]


def test_a_file_cut_short_is_solved_again(table):
    table("a")
    next(cache.cache_folder().iterdir()).write_bytes(b"short")
    assert (table("a") == 1).all() and table.solved == ["a", "a"]


def test_no_folder_is_needed(table):
    cache.cache_folder().write_text("a file, so that nothing can be written under it")
    assert (table("a") == 1).all()


def test_only_our_oldest_tables_make_room(table, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 250)
    table("a")
    os.utime(next(cache.cache_folder().iterdir()), (0, 0))
    (other := cache.cache_folder() / "notes.txt").write_text("x" * 1000)
    for key in ("bb", "ccc", "bb", "ccc", "a"):
        table(key)
    assert table.solved == ["a", "bb", "ccc", "a"] and other.exists()
