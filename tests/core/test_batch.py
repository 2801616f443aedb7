import threading
import time
from types import SimpleNamespace

import pytest

from grainscope import batch
from grainscope.analysis import Outcome, Settings
from grainscope.errors import Cancelled
from grainscope.evaluation.generated import generate


@pytest.fixture
def paths(tmp_path):
    return [generate((96, 128), seed).save(tmp_path / f"{seed}.png") for seed in range(4)]


def most_at_once(paths, jobs):
    lock, running, counts = threading.Lock(), set(), []

    def work(index, progress):
        with lock:
            running.add(index)
            counts.append(len(running))
        time.sleep(0.05)
        running.discard(index)

    assert sorted(index for index, _ in batch.for_each_photo(paths, work, jobs)) == [0, 1, 2, 3]
    return max(counts)


def test_free_memory_bounds_how_many_photos_are_in_flight(paths, monkeypatch):
    assert most_at_once(paths, 2) <= 2
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=1))
    assert most_at_once(paths, 4) == 1


def test_a_bad_file_does_not_stop_the_others(paths):
    paths[1].write_bytes(b"")
    failed = {index: analysis.outcome is Outcome.FAILED for index, analysis in batch.analyze_many(paths)}
    assert failed == {0: False, 1: True, 2: False, 3: False}


def test_cancelling_stops_the_batch(paths):
    def cancel(index, share):
        raise Cancelled

    with pytest.raises(Cancelled):
        list(batch.analyze_many(paths, Settings(("jpeg",)), progress=cancel))
