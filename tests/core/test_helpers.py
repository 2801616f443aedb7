"""Analysing in further processes changes nothing but the time."""

import psutil
import pytest

from grainscope import helpers as module
from grainscope.analysis import DEFAULTS, Outcome, analyze
from grainscope.detectors.sensor.contract import Compared
from grainscope.errors import Cancelled
from grainscope.evaluation.generated import generate
from grainscope.helpers import PHOTOS_A_HELPER, Helpers
from grainscope.results.storage import pack_maps, to_json
from grainscope.runtime.work import unwatched

PHOTO = generate((384, 512), 4, "clone-turned").photo(90, orientation=6)


@pytest.fixture(autouse=True)
def room_for_a_helper(monkeypatch):
    monkeypatch.setattr(module, "CORES", 2)
    monkeypatch.setattr(module, "FREE_BYTES_A_HELPER", 1)


@pytest.fixture
def helpers(tmp_path, monkeypatch):
    """Started in a folder of evidence that holds a module."""
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    with Helpers(PHOTOS_A_HELPER) as started:
        yield started


def running():
    found = (each for each in psutil.Process().children() if each.status() != psutil.STATUS_ZOMBIE)
    return [each for each in found if module.__name__ in each.cmdline()]


def stored(analysis):
    return to_json(analysis), pack_maps(analysis)


def test_a_helper_gives_the_same_analysis(helpers, monkeypatch):
    def references(photo, progress):
        return Compared("No camera of this case fits.")

    own = analyze(PHOTO, references=references)
    assert own.outcome is Outcome.INCONSISTENT
    monkeypatch.setattr(module, "analyze", None)
    for _ in range(2):
        assert stored(helpers.analyze(PHOTO, DEFAULTS, unwatched, references)) == stored(own)


def test_the_work_of_a_helper_that_died_is_done_here(helpers):
    [helper] = running()
    helper.kill()
    assert stored(helpers.analyze(PHOTO, DEFAULTS, unwatched)) == stored(analyze(PHOTO))


def test_broken_references_fail_their_own_test_only(helpers):
    results = helpers.analyze(PHOTO, DEFAULTS, unwatched, lambda *_: 1 / 0).detectors
    assert (results["sensor"].outcome, results["clone"].outcome) == (Outcome.FAILED, Outcome.INCONSISTENT)


def test_cancelling_ends_the_helper(helpers):
    def cancel(share):
        raise Cancelled

    with pytest.raises(Cancelled):
        helpers.analyze(PHOTO, DEFAULTS, cancel)
    assert not running()


@pytest.mark.parametrize(
    ("photos", "jobs", "count"), [(PHOTOS_A_HELPER - 1, None, 0), (500, 1, 0), (500, None, 1), (500, 9, 1)]
)
def test_helpers_are_started_only_where_they_pay_and_none_is_left(photos, jobs, count):
    with Helpers(photos, jobs):
        assert len(running()) == count
    assert not running()
