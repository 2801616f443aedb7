from dataclasses import replace

import pytest

from grainscope.case import CaseError, Judgement, Note, NoteKind, Side, WriteUp, open_items, person_of
from grainscope.case.review.scale import DEFAULT_SCALE, save_laboratory_scale
from tests.cases import DETAILS, new_case, rectangle, scripted_analysis, scripted_run, stored_run, with_leads

HERE, THERE = rectangle(8, 8, 30, 30), rectangle(60, 40, 30, 30)


def test_a_verdict_keeps_its_words_when_the_scale_changes(case):
    case.verdicts.give(1, "1", " The car was added. ")
    case.verdicts.set_scale(["Altered", "", "Cannot say"])
    case.verdicts.give(2, "cannot SAY")
    assert [(each.level, each.words, person_of(each.who)) for each in map(case.verdicts.of, (1, 2))] == [
        (DEFAULT_SCALE[0], "The car was added.", DETAILS.examiner),
        ("Cannot say", "", DETAILS.examiner),
    ]
    assert {item.key: item.exhibits for item in open_items(case)}["off_scale"] == (1,)
    with pytest.raises(CaseError, match="It has: 1 Altered; 2 Cannot say"):
        case.verdicts.give(1, "Inconclusive")
    case.verdicts.withdraw(1)
    assert case.verdicts.of(1) is None


@pytest.mark.parametrize("levels", [["One"], ["Same", "same"], ["Short", "long " * 20]])
def test_a_scale_that_cannot_be_used_is_refused(case, levels):
    with pytest.raises(CaseError, match="scale"):
        case.verdicts.set_scale(levels)


def test_the_laboratory_s_scale_serves_new_cases_and_leaves_begun_ones(case, tmp_path, monkeypatch):
    monkeypatch.setenv("GRAINSCOPE_LABORATORY", str(tmp_path / "laboratory"))
    case.verdicts.give(1, "Inconclusive")
    save_laboratory_scale(["Ja", "Nein"])
    assert case.verdicts.scale() == DEFAULT_SCALE
    with new_case(tmp_path / "next") as following:
        assert following.verdicts.scale() == ("Ja", "Nein")


def test_a_lead_and_a_drawn_region_can_be_adopted_and_keep_their_labels(case):
    own = case.own_findings
    run = stored_run(case, 1, with_leads(scripted_analysis(case, 1), HERE))
    drawn = case.notes.save(Note(1, NoteKind.REGION, points=((60, 40), (89, 40), (89, 69), (60, 69))))
    with pytest.raises(CaseError, match="reason"):
        own.adopt_lead(run.id, "L1", " ")
    with pytest.raises(CaseError, match="no lead L2"):
        own.adopt_lead(run.id, "L2", "Why")
    lead, region = own.adopt_lead(run.id, "L1", "A cut edge."), own.adopt_region(drawn.key, "No shadow.")
    assert [(each.label, own.outline(each).box) for each in (lead, region)] == [("X1", HERE.box), ("X2", THERE.box)]
    assert case.runs.standing(1).outcome == "nothing_found"
    own.withdraw(lead)
    assert own.adopted(1) == [region]
    case.notes.save(replace(drawn, removed=True))
    assert own.adopted() == []


def test_the_sides_of_a_copy_can_be_swapped_and_the_result_stays(case):
    run, own = scripted_run(case, 1, HERE, linked=THERE), case.own_findings

    def shown():
        finding = own.with_sides(run.id, case.runs.analysis(run)).findings[0]
        return finding.outline.box, finding.linked.box, finding.undecided

    with pytest.raises(CaseError, match="reason"):
        own.swap_sides(run.id, "A", "")
    own.swap_sides(run.id, "A", "It covers the fence.")
    assert shown() == (THERE.box, HERE.box, False)
    assert own.sides(run.id)["A"].copy is Side.LINKED
    own.swap_sides(run.id, "A", "On second thoughts.")
    assert shown() == (HERE.box, THERE.box, False)
    own.name_copy(run.id, "A", None)
    assert shown() == (HERE.box, THERE.box, True)
    with pytest.raises(CaseError, match="two sides"):
        own.swap_sides(scripted_run(case, 2, HERE).id, "A", "Why")


def test_what_is_open_shrinks_as_the_work_is_done(case):
    def still_open():
        return {item.key: item.exhibits for item in open_items(case)}

    run = scripted_run(case, 1, HERE)
    review = {"unreviewed": (1,), "no_sign_off": ()}
    assert still_open() == {"not_analysed": (2,), "unjudged": (1,), "no_verdict": (1,), "parts": ()} | review
    scripted_run(case, 2)
    case.notes.judge(run.id, "A", Judgement.CONFIRMED, "A cut edge.")
    case.verdicts.give(1, "1")
    case.reporting.set_write_up(WriteUp("a", "b", "c", declaration="d"))
    assert still_open() == review
