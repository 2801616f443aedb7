from dataclasses import replace

from grainscope.case.replay import compare
from grainscope.model.outline import Outline
from grainscope_app.cli import main
from tests.cases import rectangle, scripted_analysis, scripted_run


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
