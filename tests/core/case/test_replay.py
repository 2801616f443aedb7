from dataclasses import replace

from grainscope.analysis import Analysis, Outcome, Settings
from grainscope.case import RunQueue
from grainscope.case.handover.checking import check_case
from grainscope.case.handover.replay import compare, replay_summary
from grainscope.model.outline import Outline
from grainscope.registry import detector
from grainscope.runtime.version import versions
from grainscope_app.cli import main
from tests.cases import rectangle, scripted_analysis, scripted_run, stored_run


def test_a_border_that_moved_a_little_is_within_the_tolerance(case):
    stored = scripted_analysis(case, 1, [rectangle(10, 10, 60, 60)])
    nicked = stored.mask()
    nicked[10, 10:20] = 0
    replayed = compare("run 1", stored, scripted_analysis(case, 1, [Outline.of(nicked)]))
    assert replayed.statement == "Run 1: reproduced. The masks differ in 10 of 3,600 marked pixels (0.28%)."


def test_across_versions_it_says_so_and_how_far_the_masks_differ(case):
    stored = scripted_analysis(case, 1, [rectangle(10, 10, 60, 60)])
    stored = replace(stored, versions={**stored.versions, "grainscope": "0.0.1"})
    replayed = compare("run 1", stored, scripted_analysis(case, 1, [rectangle(10, 10, 60, 30)]))
    assert "The masks differ in 1,800 of 3,600 marked pixels (50.00%)." in replayed.differences
    assert "other versions: grainscope 0.0.1 (now " in replayed.statement


def test_a_result_that_the_tests_do_not_give_is_listed_apart_from_integrity(case, capsys):
    scripted_run(case, 1, rectangle(10, 10, 60, 60))
    assert main(["case", "verify", str(case.folder), "--replay"]) == 1
    integrity, replayed, summary = capsys.readouterr().out.splitlines()
    assert integrity.startswith("Unchanged")
    assert replayed.startswith("Run 1 of E1 (one.png): not reproduced. The outcome was inconsistent, and is now")
    assert summary.startswith("Reproduced 0 of 1 result")


def test_a_result_from_another_release_names_it_and_is_no_failure(case, capsys):
    old = replace(scripted_analysis(case, 1, [rectangle(10, 10, 60, 60)]), versions={"grainscope": "0.1.0"})
    stored_run(case, 1, old)
    stored_run(case, 1, replace(old, settings=Settings(("since_removed",))))
    assert main(["case", "verify", str(case.folder), "--replay"]) == 0
    _, first, second, summary = capsys.readouterr().out.splitlines()
    assert "needs Grainscope 0.1.0, which made it" in first
    assert "needs Grainscope 0.1.0" in second
    assert "It takes Grainscope 0.1.0 to replay 2 results." in summary


def run_once(case):
    queue = RunQueue(case)
    queue.add([1], Settings(("jpeg", "noise")))
    return queue.work()[0]


def test_a_photo_that_could_not_be_read_for_lack_of_memory_does_not_fail_replay_for_ever(case):
    stored_run(case, 1, Analysis(Outcome.FAILED, "There is not enough memory.", Settings(("jpeg",)), versions()))
    run_once(case)
    check = check_case(case, with_replay=True)
    assert check.holds
    assert "no result to reproduce" in check.replayed[0].statement
    assert replay_summary(check.replayed).startswith("Reproduced 1 of 1 result")


def test_the_tests_that_worked_beside_one_that_ran_out_of_memory_are_still_replayed(case, monkeypatch):
    def starved(*_):
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr("grainscope.detectors.noise.detector.DETECTOR", replace(detector("noise"), run=starved))
        assert run_once(case).outcome is Outcome.FAILED
    check = check_case(case, with_replay=True)
    assert check.holds
    assert "reproduced. The masks are identical. That is without the tests that failed" in check.replayed[0].statement
