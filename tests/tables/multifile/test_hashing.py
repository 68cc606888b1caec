import polars as pl

from loadstone.tables.multifile.hashing import stable_hash


def test_a_hash_depends_on_the_value_alone():
    assert stable_hash(pl.Series([0]))[0] == 0xE220A8397B1DCDAF  # the first output of SplitMix64 from the seed 0
    assert stable_hash(pl.Series([0, 3, None])).equals(stable_hash(pl.Series([-0.0, 3.0, None])))
    assert stable_hash(pl.Series(["Köln", "", "a longer text"]))[0] == stable_hash(pl.Series(["x", "Köln"]))[1]


def test_similar_texts_spread_evenly():
    hashes = stable_hash("C" + pl.int_range(100_000, eager=True).cast(pl.String))
    assert hashes.n_unique() == 100_000
    assert (hashes // 2**60).value_counts()["count"].is_between(5900, 6600).all()
