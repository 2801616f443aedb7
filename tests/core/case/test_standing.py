import json
from dataclasses import dataclass, replace

import pytest

from grainscope.case import RunStatus, triage_json
from grainscope.case.runs import presets
from grainscope.decision import error_rates
from grainscope.decision.error_rates import Rate, Tally
from grainscope.model.outcome import Outcome, overall
from grainscope.model.rarity import Rarity
from grainscope.model.result import Result
from grainscope.model.settings import Settings
from tests.cases import rectangle, scripted_analysis, scripted_run, stored_run, with_leads

REGION = rectangle(8, 8, 30, 30)


def run_tests(case, **outcomes):
    """A run of only these tests. One that is inconsistent finds `REGION`."""
    found = [name for name, outcome in outcomes.items() if outcome == "inconsistent"]
    analysis = scripted_analysis(case, 1, [REGION] if found else [], settings=Settings(tuple(outcomes)))
    results = {name: Result(Outcome(outcome), "Scripted.") for name, outcome in outcomes.items()}
    findings = tuple(replace(each, detector=found[0], supported_by=tuple(found)) for each in analysis.findings)
    outcome = overall(result.outcome for result in results.values())
    return stored_run(case, 1, replace(analysis, outcome=outcome, detectors=results, findings=findings))


def test_a_rerun_with_fewer_tests_does_not_hide_a_finding(case):
    first = run_tests(case, cfa="inconsistent", jpeg="not_testable")
    second = run_tests(case, jpeg="nothing_found")
    standing = case.runs.standing(1)
    assert (standing.outcome, standing.findings) == (Outcome.INCONSISTENT, ((first.id, "A"),))
    assert (standing.tests, standing.tests_applied) == ({"cfa": first.id, "jpeg": second.id}, 2)
    assert "(runs 1, 2)" in standing.reason
    assert case.runs.current(1) == first


@pytest.mark.parametrize(
    ("first", "then", "stands"),
    [
        ("inconsistent", "nothing_found", "nothing_found"),
        ("inconsistent", "failed", "inconsistent"),
        ("inconsistent", "uncalibrated", "inconsistent"),
        ("failed", "nothing_found", "nothing_found"),
        ("failed", "failed", "failed"),
    ],
)
def test_a_test_s_latest_result_stands_unless_it_broke(case, first, then, stands):
    run_tests(case, cfa=first)
    run_tests(case, cfa=then)
    assert case.runs.standing(1).outcome == stands
    assert case.runs.pending(retry=True) == ([1, 2] if stands == "failed" else [2])


def test_a_broken_test_stays_broken_until_it_is_run_again(case):
    run_tests(case, cfa="failed", jpeg="nothing_found")
    run_tests(case, jpeg="nothing_found")
    assert case.runs.standing(1).outcome is Outcome.FAILED
    assert 1 in case.runs.pending(retry=True)


def test_a_region_that_two_runs_found_counts_once(case):
    run_tests(case, cfa="inconsistent")
    later = run_tests(case, clone="inconsistent")
    assert case.runs.standing(1).findings == ((later.id, "A"),)


def test_a_run_of_all_tests_retires_one_that_no_longer_exists(case):
    run_tests(case, retired="inconsistent")
    run_tests(case, **dict.fromkeys(Settings().detectors, "nothing_found"))
    assert case.runs.standing(1).outcome is Outcome.NOTHING_FOUND


def test_a_run_that_was_stopped_displaces_nothing(case):
    first = run_tests(case, cfa="nothing_found")
    case.runs.end(case.runs.begin(1, Settings(), {}, False), RunStatus.STOPPED, "Out of memory.")
    assert case.runs.current(1) == first


def test_leads_and_rarity_are_known_without_reading_the_result(case):
    run = stored_run(case, 1, with_leads(scripted_analysis(case, 1), REGION))
    (case.folder / run.result_file).chmod(0o644)
    (case.folder / run.result_file).unlink()
    standing = case.runs.standing(1)
    assert (standing.outcome, standing.leads, standing.rarity) == ("nothing_found", ((run.id, "L1"),), Rarity(20, 1000))


def test_a_result_of_a_kind_since_corrected_is_marked_until_it_is_run_again(case):
    old = stored_run(case, 1, replace(scripted_analysis(case, 1, [REGION]), versions={"grainscope": "0.1.0"}))
    assert case.runs.standing(1).corrections == case.runs.corrections(old) != ()
    scripted_run(case, 1, REGION)
    assert case.runs.standing(1).corrections == ()
    assert case.runs.corrections(old)


def test_a_new_default_test_does_not_change_how_a_run_is_described(case, monkeypatch):
    @dataclass(frozen=True)
    class Later(Settings):
        detectors: tuple = (*Settings().detectors, "new")
        from_json = Settings.from_json

    made = scripted_run(case, 1)
    monkeypatch.setattr(presets, "Settings", Later)
    run = case.runs.get(made.id)
    assert (run.settings_changed, run.settings_words, run.left_out) == (False, "default settings", ())
    assert presets.describe_settings(run.settings) != "default settings"


def test_nothing_found_comes_with_the_share_of_edits_found_when_the_run_was_made(case, monkeypatch):
    then = Rate(Tally(0, 500), Tally(30, 40), "A corpus.", "0")
    monkeypatch.setattr(error_rates, "lookup", lambda *_: then)
    run_tests(case, jpeg="nothing_found")
    assert case.triage()[0].edits_found is None, "The rates are those of all the usual tests."
    run_tests(case, **dict.fromkeys(Settings().detectors, "nothing_found"))
    monkeypatch.setattr(error_rates, "lookup", lambda *_: replace(then, detections=Tally(39, 40)))
    assert json.loads(triage_json(case.triage()))[0]["edits_found"] == 0.75
