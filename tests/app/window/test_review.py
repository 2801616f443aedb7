"""An examiner and a reviewer at one window."""

import shutil

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from grainscope.case import Case, Subject
from grainscope.case.review.scale import laboratory_scale
from grainscope_app.window.dialogs.form import TextDialog
from grainscope_app.window.evidence.outstanding import FinaliseDialog
from grainscope_app.window.evidence.people import PersonDialog, SignOffDialog
from grainscope_app.window.evidence.verdict import ScaleDialog, VerdictDialog
from grainscope_app.window.examine.sides import SidesDialog
from tests.app.window.driving import dialog, drag, examine, settle, until
from tests.cases import REVIEWER, as_reviewer, new_case, rectangle, scripted_analysis, stored_run, with_leads
from tests.core.report.reading import between, needs_poppler, text_of


@pytest.fixture
def page(window, tmp_path):
    """E1 has a finding with two sides, and a lead."""
    with new_case(tmp_path) as case:
        copied = scripted_analysis(case, 1, [rectangle(8, 8, 24, 24)], linked=rectangle(80, 8, 24, 24))
        stored_run(case, 1, with_leads(copied, rectangle(40, 56, 24, 24)))
        stored_run(case, 2, scripted_analysis(case, 2))
    window.open_paths([tmp_path / "case"])
    until(lambda: window.session.opened)
    settle(window)
    return examine(window, "one.png")


def answer(button, reason):
    until(button.isVisible)
    button.click()
    form = dialog(TextDialog)
    QTest.keyClicks(form.answer, reason)
    form.submit_button.click()


def give_verdict(page, level, words):
    until(page.findings.verdict.give.isVisible)
    page.findings.verdict.give.click()
    form = dialog(VerdictDialog)
    form.level.setCurrentText(level)
    form.words.setPlainText(words)
    form.submit_button.click()
    until(lambda: page.findings.verdict.level.text() == level)


@needs_poppler
def test_an_examiner_and_a_reviewer_disagree_and_the_report_says_who_said_what(window, page, tmp_path, choose_file):
    findings, working_as = page.findings, window.workspace.working_as
    assert working_as.text() == "Working as Demo examiner"
    assert not window.commands["sign-off"].isEnabled()
    answer(findings.cards[0].confirm, "The grain repeats.")
    give_verdict(page, "Strong support for alteration", "A sign was copied.")

    window.commands["add-person"].trigger()
    form = dialog(PersonDialog)
    form.name.setText(REVIEWER)
    form.submit_button.click()
    until(lambda: working_as.text() == f"Reviewing as {REVIEWER}")
    until(findings.verdict.second_opinions.disagree.isVisible)
    assert not any(
        each.isVisible() for each in (findings.verdict.give, findings.cards[0].reopen, findings.cards[0].swap)
    )
    assert not any(window.commands[key].isEnabled() for key in ("verdict", "undo"))
    answer(findings.verdict.second_opinions.disagree, "They are two printed signs.")
    findings.cards[0].second_opinions.agree.click()
    window.commands["sign-off"].trigger()
    form = dialog(SignOffDialog)
    until(lambda: "A reviewer disagrees: E1." in form.outstanding.text())
    form.statement.setPlainText("I repeated the tests.")
    form.submit_button.click()

    working_as.people.actions()[0].trigger()
    until(lambda: working_as.text() == "Working as Demo examiner")
    assert findings.verdict.second_opinions.said.text() == f"{REVIEWER} disagrees: They are two printed signs."
    give_verdict(examine(window, "two.png"), "Inconclusive", "Too little is left.")

    window.commands["report"].trigger()
    window.workspace.report.editor.issue.final.click()
    pdf = choose_file(tmp_path / "report.pdf")
    window.commands["export-report"].trigger()
    assert f"Unreviewed since {REVIEWER} signed off: 1 change." in dialog(FinaliseDialog).items.text()
    dialog(FinaliseDialog).submit_button.click()
    until(pdf.exists)
    text = text_of(pdf)
    statement = between(text, "1 Conclusions", "The examiner and the request")
    assert "Strong support for alteration A sign was copied. Demo examiner," in statement
    assert "Region A: confirmed by Demo examiner." in statement
    assert f"{REVIEWER} agrees with the confirmation of region A." in statement
    assert "Too little is left. Demo examiner," in statement
    assert "Not reviewed: the verdict." in statement
    assert f"Reviewer disagrees with the verdict They are two printed signs. {REVIEWER}," in statement
    assert "The grain repeats. Demo examiner," in text
    assert f"I repeated the tests. {REVIEWER}," in text


def test_a_lead_and_a_drawn_region_are_adopted_and_sides_swapped_and_each_can_be_undone(window, page):
    own, (lead,) = window.session.case.own_findings, page.findings.leads
    assert (lead.property("role"), lead.rarity.text()) == ("lead", "As strong in 20 of 1,000 untouched photos")
    page.findings.cards[0].swap.click()
    form = dialog(SidesDialog)
    form.submit_button.click()
    assert "Give the reason" in form.complaint.text()
    form.reason.setText("It casts no shadow.")
    form.submit_button.click()
    until(lambda: page.examination.findings[0].outline.box[0] == 80 and page.findings.filled)
    assert "It casts no shadow." in page.findings.cards[0].sides.text()

    (lead,) = page.findings.leads
    lead.picked.emit(lead.finding)
    answer(lead.adoption.adopt, "The edge is visible.")
    window.commands["box"].trigger()
    drag(page.leading.pane, (44, 60), (60, 76))
    until(lambda: page.notes.cards)
    answer(next(iter(page.notes.cards.values())).adoption.adopt, "It is smeared.")
    assert [(each.label, each.lead, each.reason) for each in own.adopted(1)] == [
        ("X1", "L1", "The edge is visible."),
        ("X2", "", "It is smeared."),
    ]
    while window.notebook.history.canUndo():
        window.commands["undo"].trigger()
    assert (own.adopted(1), own.sides(page.examination.run.id)) == ([], {})


def test_the_scale_is_edited_and_a_verdict_given_to_several(window, page, tmp_path, monkeypatch):
    monkeypatch.setenv("GRAINSCOPE_LABORATORY", str(tmp_path / "laboratory"))
    window.commands["scale"].trigger()
    form = dialog(ScaleDialog)
    form.levels.setPlainText("Altered\nCannot say")
    form.for_all.click()
    form.submit_button.click()
    assert laboratory_scale() == ("Altered", "Cannot say")
    window.commands["triage"].trigger()
    window.workspace.exhibits.select([1, 2])
    window.commands["verdict"].trigger()
    dialog(VerdictDialog).level.setCurrentIndex(2)
    dialog(VerdictDialog).submit_button.click()
    verdicts = window.session.case.verdicts
    assert [each["altered"].level for each in verdicts.all().values()] == ["Cannot say"] * 2
    window.commands["undo"].trigger()
    assert verdicts.all() == {}


def test_a_copy_comes_back_with_its_review(window, page, tmp_path, choose_file):
    give_verdict(page, "Inconclusive", "")
    copy = shutil.copytree(tmp_path / "case", tmp_path / "copy", ignore=shutil.ignore_patterns("case.lock"))
    with Case.open(copy) as theirs:
        as_reviewer(theirs).reviews.give(Subject.verdict(1), False, "It is plainly a copy.")
    choose_file(copy / "case.sqlite")
    window.commands["take-review"].trigger()
    assert f"by {REVIEWER}" in dialog(QMessageBox).text()
    until(lambda: "It is plainly a copy." in page.findings.verdict.second_opinions.said.text())
    give_verdict(page, "Some support for alteration", "")
    assert page.findings.verdict.second_opinions.said.text().startswith("Unreviewed")
