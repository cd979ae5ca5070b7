"""The trusted side: who may write, what a kernel can learn, and what damage costs."""

import io
import os
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.execute.fit_cache import cache, solution_fits
from autograder.execute.fit_cache.cache import FitCache, FitCacheBuilder
from autograder.execute.fit_cache.server import FitCacheServer
from autograder.kernel.fit_cache_entries import COST, FIT
from autograder.model.evidence import Evidence
from tests.support.reuse import keys_in

KEY, OTHER = FIT + bytes(32), FIT + bytes([1] * 32)
ENTRY = COST.pack(2.5) + b"not a pickle, and never read as one"


def holding(*keys):
    builder = FitCacheBuilder()
    for key in keys:
        builder.add(key, ENTRY)
    return builder.finish()


def test_an_entry_is_given_for_its_exact_key_and_its_time_is_charged_once():
    server = FitCacheServer(holding(KEY))
    assert [server.answer(KEY), server.answer(OTHER)] == [KEY + ENTRY, OTHER]
    assert server.counts == {"fits_asked": 2, "fits_reused": 1}
    assert [server.take_spared_seconds(), server.take_spared_seconds()] == [2.5, 0]


@given(st.binary(max_size=80) | st.sampled_from([KEY[:-1], KEY + ENTRY, OTHER + ENTRY]))
def test_no_other_request_reads_or_writes_a_students_cache(request):
    fits = holding(KEY)
    try:
        reply = FitCacheServer(fits).answer(request)
    except ValueError:
        reply = b""
    assert ENTRY not in reply or request == KEY
    assert keys_in(fits) == [KEY]


def test_a_run_without_reuse_may_ask_nothing():
    with pytest.raises(ValueError, match="not a request"):
        FitCacheServer(None).answer(KEY)


def test_entries_past_the_cap_are_dropped(monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", len(ENTRY) * 3 // 2)
    assert keys_in(holding(KEY, OTHER)) == [KEY]


def test_a_damaged_entry_is_a_miss():
    damaged = FitCache(io.BytesIO(holding(KEY, OTHER).to_bytes().replace(b"pickle", b"tickle", 1)))
    assert [damaged.get(KEY), damaged.get(OTHER)] == [b"", ENTRY]


class TestSolutionFits:
    @pytest.fixture
    def runs(self):
        return []

    @pytest.fixture
    def open_fits(self, tmp_path, runs):
        def run_solution(builder):
            runs.append(builder.get(KEY))
            builder.add(KEY, ENTRY)
            return Evidence()

        return lambda label, name="lab": solution_fits.SolutionFits(
            tmp_path / "cache" / name, label, run_solution
        )

    def test_the_solution_runs_once_and_an_edited_one_reuses_its_fits(self, open_fits, runs):
        found = [open_fits(label).fit_cache().get(KEY) for label in ("first", "first", "edited", "edited")]
        assert found == [ENTRY] * 4
        assert runs == [b"", ENTRY]

    def test_a_file_cut_short_is_made_again(self, open_fits, runs, tmp_path):
        open_fits("first").fit_cache()
        os.truncate(tmp_path / "cache" / "lab.fits", 50)
        assert open_fits("first").fit_cache().get(KEY) == ENTRY
        assert runs == [b"", b""]
        assert zipfile.is_zipfile(tmp_path / "cache" / "lab.fits")

    def test_a_cache_that_cannot_be_written_costs_only_time(self, open_fits, tmp_path):
        (tmp_path / "cache").touch()
        assert open_fits("first").fit_cache().get(KEY) == ENTRY

    def test_the_oldest_caches_make_room(self, open_fits, tmp_path, monkeypatch):
        open_fits("first", "old").fit_cache()
        os.utime(tmp_path / "cache" / "old.fits", (0, 0))
        monkeypatch.setattr(
            solution_fits, "MAX_CACHED_BYTES", (tmp_path / "cache" / "old.fits").stat().st_size + 1
        )
        open_fits("first", "new").fit_cache()
        assert [path.name for path in (tmp_path / "cache").iterdir()] == ["new.fits"]
