"""Who said what, and what leads the report."""

import getpass
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from grainscope.analysis import Settings
from grainscope.case import Case, Judgement, Note, NoteKind, ReportChoices, Subject, WriteUp
from grainscope.case.handover.bag import unpack
from grainscope.model.outcome import Outcome
from grainscope.model.rarity import Rarity
from grainscope.model.result import Result
from grainscope.report import export_report
from tests.cases import (
    DETAILS,
    as_reviewer,
    new_case,
    rectangle,
    scripted_analysis,
    scripted_run,
    stored_run,
    with_leads,
)
from tests.core.report.reading import attachments_of, between, needs_poppler, pages_of, text_of

pytestmark = needs_poppler
ACCOUNT = "login-4711"


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    folder = tmp_path_factory.mktemp(ACCOUNT)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(getpass, "getuser", lambda: ACCOUNT)
        with new_case(folder, [f"{number}.png" for number in range(1, 6)]) as case:
            leads = with_leads(scripted_analysis(case, 1), rectangle(8, 8, 20, 20), rectangle(71, 51, 20, 20))
            case.own_findings.adopt_lead(stored_run(case, 1, leads).id, "L1", "The edge is visible.")
            drawn = case.notes.save(Note(1, NoteKind.REGION, "A private remark", points=((5, 50), (60, 59), (30, 90))))
            case.own_findings.adopt_region(drawn.key, "The shadow is missing.")
            case.verdicts.give(1, "Strong support for alteration", "A sign was painted out.")
            copied = scripted_analysis(case, 2, [rectangle(16, 16, 30, 30)], linked=rectangle(70, 40, 30, 30))
            rare = replace(copied.findings[0], rarity=Rarity(0, 1200))
            run = stored_run(case, 2, replace(copied, findings=(rare,)))
            case.own_findings.swap_sides(run.id, "A", "It has no reflection.")
            case.set_details(replace(DETAILS, examiner="Demo colleague"))
            case.notes.judge(run.id, "A", Judgement.CONFIRMED, "The grain repeats.")
            case.set_details(DETAILS)
            case.verdicts.give(3, "Inconclusive")
            scripted_run(case, 4, rectangle(8, 8, 30, 30))
            fewer = scripted_analysis(case, 4, settings=Settings(("jpeg",)))
            stored_run(case, 4, replace(fewer, detectors={"jpeg": Result(Outcome.NOTHING_FOUND, "No other grid.")}))
            case.reporting.set_write_up(WriteUp(conclusions="E1 was altered (account 12 shows it)."))
            as_reviewer(case)
            case.reviews.give(Subject.verdict(1), False, "A reflection explains it.")
            case.reviews.give(Subject.finding(2, run.id, "A"), True)
            case.reviews.give(Subject.verdict(3), True)
            case.notes.save(Note(1, text="I see no edge.", in_report=True))
            case.reviews.sign_off("I repeated the examination.")
            case.people.work_as("")
            case.verdicts.give(3, "Some support for alteration")
            export_report(case, folder / "report.pdf", ReportChoices(exhibits=(1, 2, 4)))
            export_report(case, folder / "accounts.pdf", ReportChoices((1,), pictures=False, accounts=True))
    return folder / "report.pdf"


@pytest.fixture(scope="module")
def text(reviewed):
    return text_of(reviewed)


def test_the_statement_gives_the_conclusions_then_each_verdict_beside_the_answers(reviewed, text):
    opening = ["Statement", "1 Conclusions", "Examiner's conclusions", "E1 was altered (account 12 shows it)."]
    assert pages_of(reviewed)[1][:4] == opening
    first = between(text, "2.1 Exhibit E1", "2.2 Exhibit")
    assert "Figure 1. Look at the outlined region X1." in first
    assert "The examiner marked 2 regions that the tests did not flag." in first
    assert "Strong support for alteration A sign was painted out. Demo examiner" in first
    assert "Regions X1 and X2: found by Demo examiner, not flagged by the tests." in first
    assert "Reviewer disagrees with the verdict" in first
    assert text.count("A reflection explains it.") == 1
    assert "Not shown above, with no verdict or finding: 1 exhibit." in text


def test_every_judgement_bears_the_name_of_who_made_it(text):
    for expected in (
        "Examiner's verdict on E1 Strong support for alteration A sign was painted out. Demo examiner,",
        "Reviewer disagrees with the verdict A reflection explains it. Demo reviewer,",
        "Region A: confirmed by Demo colleague The grain repeats. Demo colleague,",
        "Reviewer agrees with the confirmation of region A Demo reviewer,",
        "Reviewer's note I see no edge. Demo reviewer,",
        "Reviewer's statement I repeated the examination. Demo reviewer,",
        "which side is the copy It has no reflection. Demo examiner,",
    ):
        assert expected in text
    assert "confirmed by Demo examiner" not in text


def test_a_change_after_the_sign_off_shows_as_unreviewed(text):
    assert "The reviewer disagrees on E1. Unreviewed: 1 later change to the case." in text
    assert "Changed since the review: the verdict." in text
    assert "Unreviewed: the reviewer agreed with an earlier form of the verdict" in text
    assert "Verdict on E3 revised" in between(text, "Changed after Demo reviewer signed off", "How to reproduce")


def test_a_lead_is_printed_only_if_it_was_adopted(text):
    chapter = between(text, "Exhibit E1:", "Exhibit E2:")
    assert "Region X1 x 8 to 27, y 8 to 27" in chapter
    assert "20 of 1,000 untouched photos" in chapter
    assert "x 71 to 90" not in text
    assert "It rests on no test" in chapter
    assert "A private remark" not in text


def test_a_finding_has_its_rarity_and_the_sides_that_the_examiner_named(text):
    chapter = between(text, "Exhibit E2:", "Exhibit E4:")
    assert "Region A x 70 to 99" in chapter
    assert "Linked region A′ x 16 to 45" in chapter
    assert "stronger than anything in 1,200 untouched photos" in chapter
    assert "not the probability that the photo was altered" in text


def test_a_rerun_with_fewer_tests_hides_no_finding(text):
    chapter = between(text, "Exhibit E4:", "C Reliability")
    for expected in ("The tests flagged 1 region", "(run 2) Nothing found No other grid.", "from runs 1 and 2"):
        assert expected in chapter


def test_the_account_and_the_folders_above_the_evidence_appear_nowhere_unless_asked_for(reviewed, text):
    attached = attachments_of(reviewed)
    assert ACCOUNT not in text + str(attached)
    assert ACCOUNT.encode() not in reviewed.read_bytes()
    assert {entry["who"] for entry in json.loads(attached["log.json"])} >= {"Demo examiner", "Demo reviewer"}
    asked = reviewed.with_name("accounts.pdf")
    assert f"Demo reviewer (account {ACCOUNT})" in text_of(asked)
    assert ACCOUNT in attachments_of(asked)["log.json"].decode()


def test_no_page_holds_only_a_heading_and_a_line(reviewed):
    for name in ("report.pdf", "accounts.pdf"):
        for page in pages_of(reviewed.with_name(name)):
            assert len(page) >= 10 or any(line.endswith(" Declaration") for line in page), "The annex starts afresh."


def test_an_old_run_is_described_as_it_was_made(tmp_path):
    bag = unpack(Path(__file__).parents[2] / "fixtures" / "case-format-1.zip", tmp_path / "bag")
    with Case.open(shutil.copytree(bag / "data", tmp_path / "case")) as case:
        flagged = next(row for row in case.triage() if row.corrected)
        plain = next(row for row in case.triage() if not any(run.settings_changed for run in case.runs.of(row.id)))
        export_report(case, tmp_path / "old.pdf", ReportChoices((flagged.id, plain.id), pictures=False))
    text = text_of(tmp_path / "old.pdf")
    assert "Method since corrected; run again." in between(text, "1 Conclusions", "The exhibits that matter")
    assert "No setting was changed from its default." in between(text, f"Exhibit {plain.label}:", "C Reliability")
    assert "The run was made by Grainscope 0.1.0, and its error rates were not kept with it." in text
    assert "left out:" not in between(text, f"Exhibit {plain.label}:", "Runs and settings")
