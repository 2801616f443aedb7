import pytest

from grainscope.runtime import work
from grainscope.runtime.work import in_parallel


def test_work_within_work_ends_and_keeps_its_order(monkeypatch):
    monkeypatch.setattr(work, "CORES", 6)
    table = in_parallel(lambda row: in_parallel(lambda column: row * column, range(20)), range(20))
    assert table == [[row * column for column in range(20)] for row in range(20)]


def test_an_error_in_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda number: 1 / (number - 30), range(60))
