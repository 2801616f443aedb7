import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from grainscope import helpers
from grainscope.analysis import Outcome, Settings
from grainscope.case import Case, RunQueue, RunStatus, add_files
from grainscope.case.handover.verification import verify
from grainscope.case.runs import queue as queue_module
from grainscope.runtime.version import versions
from tests.cases import flip_a_byte, new_case, rectangle, scripted_analysis, scripted_run


@pytest.fixture
def four(tmp_path, monkeypatch):
    """A case of four photos, whose analysis reports progress once and finds nothing."""
    with new_case(tmp_path, [f"{number}.png" for number in range(4)]) as case:

        def analyze(photo, settings, progress, references):
            progress(0.5)
            return scripted_analysis(case, case.exhibits.with_hash(photo.sha256)[0].id, settings=settings)

        monkeypatch.setattr(helpers, "analyze", analyze)
        monkeypatch.setattr(queue_module, "check", lambda settings: None)
        queue = RunQueue(case)
        queue.add_pending()
        yield case, queue


def test_the_open_photo_goes_first_and_none_is_queued_twice(four):
    case, queue = four
    queue.add([1, 2])
    queue.first(3)
    assert [run.exhibit for run in queue.work(finished=lambda _: queue.first(4), jobs=1)] == [3, 4, 1, 2]
    assert case.runs.pending() == []


def test_a_cancelled_run_is_kept_and_the_rest_stay_pending(four):
    case, queue = four
    runs = queue.work(lambda exhibit, _: queue.cancel() if exhibit == 2 else None, jobs=1)
    assert [run.status for run in runs] == [RunStatus.FINISHED, RunStatus.CANCELLED]
    assert case.runs.pending() == [2, 3, 4]
    queue.add_pending()
    assert [run.number for run in queue.work(jobs=2)] == [2, 1, 1]


def test_a_pause_holds_the_work_until_it_is_resumed(four):
    case, queue = four
    reached = threading.Event()

    def pause_once(*_):
        if not reached.is_set():
            queue.pause()
            reached.set()

    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(queue.work, pause_once, None, 1)
        assert reached.wait(30)
        with pytest.raises(TimeoutError):
            working.result(0.2)
        assert (queue.running, queue.waiting, case.runs.all()) == ([1], [2, 3, 4], [])
        queue.resume()
        assert len(working.result(30)) == 4


def test_a_changed_original_is_not_analysed(four):
    case, queue = four
    flip_a_byte(case.exhibits.path(2))
    runs = queue.work()
    assert [run.status for run in runs].count(RunStatus.FINISHED) == 3
    assert (runs[1].status, runs[1].outcome, runs[1].has_result) == (RunStatus.STOPPED, Outcome.FAILED, False)
    assert "The original of E2 (1.png) has changed" in runs[1].reason


def test_an_unreadable_file_fails_and_is_run_again_only_on_retry(four, tmp_path):
    case, queue = four
    (tmp_path / "bad.jpg").write_bytes(b"no image")
    add_files(case, [tmp_path / "bad.jpg"])
    queue.add_pending()
    assert queue.work()[-1].outcome is Outcome.FAILED
    assert (case.runs.pending(), case.runs.pending(retry=True)) == ([], [5])


def test_after_a_crash_a_photo_runs_alone(four):
    case, queue = four
    case.runs.begin(2, Settings(), versions(), alone=False)
    case.runs.close_interrupted()
    company = {}
    queue.work(lambda exhibit, _: company.setdefault(exhibit, set()).update(queue.running), jobs=4)
    assert company[2] == {2}
    assert [run.alone for run in case.runs.of(2)] == [False, True]


def test_only_two_crashes_while_alone_set_a_photo_aside(case):
    case.close()
    for alone in (False, True, False, True):
        with Case.open(case.folder) as reopened:
            assert 1 in reopened.runs.pending()
            reopened.runs.begin(1, Settings(), versions(), alone)
    with Case.open(case.folder) as reopened:
        assert [run.status for run in reopened.runs.of(1)] == [RunStatus.INTERRUPTED] * 3 + [RunStatus.SET_ASIDE]
        assert (reopened.runs.pending(), reopened.runs.pending(retry=True)) == ([2], [1, 2])


def test_a_run_that_decides_nothing_does_not_hide_one_that_did(case):
    decided = scripted_run(case, 1, rectangle(8, 8, 30, 30))
    comparison = replace(scripted_analysis(case, 1), outcome=Outcome.UNCALIBRATED)
    case.runs.finish(case.runs.begin(1, Settings(("park",)), versions(), False), comparison)
    case.runs.end(case.runs.begin(1, Settings(), versions(), False), RunStatus.STOPPED, "Out of memory.")
    assert case.runs.current(1) == decided
    assert case.triage(1)[0].outcome is Outcome.INCONSISTENT
    assert len(case.runs.of(1)) == 3


def test_identical_files_are_analysed_once_unless_run_again(case, tmp_path, monkeypatch):
    add_files(case, [shutil.copy(tmp_path / "photos/one.png", tmp_path / name) for name in ("twin.png", "third.png")])
    analyse, analysed = helpers.analyze, []
    monkeypatch.setattr(helpers, "analyze", lambda photo, *rest: analysed.append(photo) or analyse(photo, *rest))
    queue = RunQueue(case)
    queue.add([1, 3, 4])
    runs = queue.work(jobs=2)
    assert (len(analysed), len({run.result_file for run in runs}), verify(case).problems) == (1, 1, ())
    assert len({len(case.runs.analysis(run).layers()) for run in runs}) == 1
    queue.add([3])
    queue.work()
    assert len(analysed) == 2
