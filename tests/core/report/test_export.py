import hashlib
import json
import os
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from grainscope.analysis import Settings
from grainscope.case import (
    Altered,
    Case,
    CaseError,
    Custody,
    Details,
    Judgement,
    Note,
    NoteKind,
    ReportChoices,
    WriteUp,
    add_files,
)
from grainscope.decision import error_rates
from grainscope.errors import GrainscopeError
from grainscope.report import export_report, load_key, preview_report
from grainscope.report.case_facts import CaseFacts
from tests.cases import contents, flip_a_byte, new_case, rectangle, scripted_run, tamper, write_key, write_photo
from tests.core.report.reading import attachments_of, needs_poppler, pictures_in, text_of, tool

NAMES = ("Zażółć gęślą.png", "صورة.png", "照片📷.png", "#panic() $x$ @a.png", "a\u202egnp.png", "𓀀ᚠ.png")
TEXT_ONLY = ReportChoices(pictures=False)


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    """A case with something of everything, and its report: a draft, then a final one that is signed."""
    folder = tmp_path_factory.mktemp("full")
    with new_case(folder, NAMES) as case:
        scripted_run(case, 1, settings=Settings(block_size=8))
        run = scripted_run(case, 1, rectangle(16, 16, 30, 30), linked=rectangle(70, 40, 30, 30))
        scripted_run(case, 2)
        case.notes.judge(run.id, "A", Judgement.DISMISSED, "It is a date stamp.")
        case.notes.save(Note(1, text="<b>bold</b> #panic() *x*", in_report=True))
        case.notes.save(Note(1, text="A private remark"))
        case.notes.save(Note(1, NoteKind.REGION, "Sharp edge", points=((5, 5), (60, 9), (30, 70)), in_report=True))
        layers = ("paper-pattern", 0.5), ("scripted", 0.5), ("aid-error-level", 0.2), ("gone", 1)
        view = {"looks": {"scripted": {"colours": "magma", "limits": [0.125, 0.875]}}}
        case.notes.save(
            Note(
                1, NoteKind.VIEW, "A view", box=(-20, 10, 90, 500), layers=layers, run=run.id, view=view, in_report=True
            )
        )
        case.exhibits.add_custody(None, Custody("Monday", "Evidence store", "Demo examiner"))
        case.reporting.set_write_up(WriteUp(conclusions="First.\n\nSecond."))
        case.reporting.set_choices(ReportChoices(exhibits=(1, 2, 3)))
        export_report(case, folder / "draft.pdf")
        key = load_key(write_key(folder / "key.p12", "pässword-1"), "pässword-1")
        export_report(case, folder / "signed.pdf", replace(case.reporting.choices(), paper="letter"), True, key)
    return case, folder / "draft.pdf", folder / "signed.pdf"


@needs_poppler
def test_the_report_says_what_was_done_and_by_whom(full):
    case, draft, _ = full
    text = text_of(draft)
    for expected in (
        "Case number 2026/17",
        case.reporting.issued()[0].log_hash,
        "cannot tell whether any alteration lies in region A or in the linked region A′",
        "x 16 to 45, y 16 to 45",
        "Scripted statistic",
        "Blur added by the camera.",
        "It is a date stamp.",
        "There were 2 runs. Settings were changed, as listed. This report shows run 2.",
        "block size 8",
        "The photo has no JPEG past.",
        "That does not show that there was none.",
        "Monday Evidence store",
        "no sign (0.125) Scripted statistic strong sign (0.875)",
        "Error level at 20%; the layer gone cannot be drawn",
        "No review by a second examiner",
    ):
        assert expected in text
    for exhibit in case.exhibits.all():
        assert text.count(exhibit.sha256) >= 2
    assert "Exhibit E4" not in text
    assert "private remark" not in text
    assert not re.search(r"\b(authentic|genuine|clean|fake|forged|compliant|certified|admissible)\b", text, re.I)
    pages = int(re.search(r"Pages: +(\d+)", tool("pdfinfo", draft))[1])
    assert re.findall(rf"Page (\d+) of {pages}", text) == [str(page + 1) for page in range(pages)]


@needs_poppler
def test_names_and_notes_are_text(full):
    text = text_of(full[1])
    for expected in ("Zażółć gęślą", "照片", "📷", "#panic() $x$ @a.png", "a[U+202E]gnp.png", "[U+13000][U+16A0].png"):
        assert expected in text
    assert set("صورة") <= set(text)
    assert "<b>bold</b> #panic() *x*" in text


@needs_poppler
def test_it_is_a_draft_until_it_is_finalised(full):
    _, draft, signed = full
    assert "Draft, not finalised" in text_of(draft)
    assert "not finalised" not in text_of(signed)
    assert "(A4)" in tool("pdfinfo", draft)
    assert "(letter)" in tool("pdfinfo", signed)


def test_each_report_is_kept_and_the_password_is_not(full):
    case, draft, signed = full
    issued = case.reporting.issued()
    assert [(each.revision, each.final, each.signed_by) for each in issued] == [
        (1, False, ""),
        (2, True, "CN=Demo examiner"),
    ]
    assert [each.sha256 for each in issued] == [hashlib.sha256(pdf.read_bytes()).hexdigest() for pdf in (draft, signed)]
    assert not any("pässword-1".encode() in data for data in contents(case.folder).values())
    assert b"/Outlines" in draft.read_bytes()


@needs_poppler
def test_results_are_attached_and_close_ups_are_lossless(full):
    case, draft, _ = full
    attached = attachments_of(draft)
    assert attached["E1-result.json"] == case.runs.result_json(case.runs.current(1))
    assert json.loads(attached["log.json"])[-1]["hash"] == case.reporting.issued()[0].log_hash
    close_up = case.exhibits.photo(1).pixels[:96, :96]
    assert any(np.array_equal(picture, close_up) for picture in pictures_in(draft))


@pytest.mark.skipif(not shutil.which("pdfsig"), reason="pdfsig is not installed")
def test_pdfsig_finds_the_signature_valid_until_a_byte_changes(full, tmp_path):
    said = tool("pdfsig", "-nocert", full[2])
    for expected in ("Signature is Valid", "Total document signed", "ETSI.CAdES.detached"):
        assert expected in said
    changed = shutil.copy(full[2], tmp_path / "changed.pdf")
    flip_a_byte(changed, changed.read_bytes().index(b"Typst"))
    assert "Digest Mismatch" in tool("pdfsig", "-nocert", changed)


@pytest.mark.skipif(not shutil.which(os.environ.get("VERAPDF", "verapdf")), reason="veraPDF is not installed")
def test_verapdf_passes_it_signed_and_unsigned(full):
    said = tool(os.environ.get("VERAPDF", "verapdf"), "--flavour", "3b", "--format", "text", *full[1:])
    assert [line.split()[0] for line in said.splitlines()] == ["PASS", "PASS"]


def test_a_key_that_cannot_be_used_says_why(tmp_path):
    key = write_key(tmp_path / "key.p12", "right", days=-1)
    with pytest.raises(GrainscopeError, match="password is wrong"):
        load_key(key, "wrong")
    with pytest.raises(GrainscopeError, match="valid only from"):
        load_key(key, "right")


@needs_poppler
def test_a_position_appears_only_when_asked_for(case, tmp_path):
    exif = Image.Exif()
    exif.get_ifd(0x8825).update({1: "N", 2: (51.0, 30.0, 0.0), 3: "W", 4: (7.0, 15.0, 0.0)})
    [exhibit] = add_files(case, [write_photo(tmp_path / "placed.jpg", exif=exif)]).added
    scripted_run(case, exhibit.id)
    position = case.exhibits.description(exhibit.id).position
    assert "51.5" in position
    export_report(case, tmp_path / "without.pdf", TEXT_ONLY)
    export_report(case, tmp_path / "with.pdf", replace(TEXT_ONLY, gps=True))
    assert "51.5" not in text_of(tmp_path / "without.pdf") + str(attachments_of(tmp_path / "without.pdf"))
    assert position in text_of(tmp_path / "with.pdf")
    assert pictures_in(tmp_path / "with.pdf") == []


@needs_poppler
def test_rates_are_quoted_as_they_stood_with_their_counts_and_corpus(case, tmp_path, monkeypatch):
    rate = error_rates.Rate(error_rates.Tally(1, 50), error_rates.Tally(30, 40), "Scripted edits.", "0.1.0")
    with monkeypatch.context() as then:
        then.setattr(error_rates, "lookup", lambda *_: rate)
        scripted_run(case, 1, rectangle(8, 8, 30, 30))
        scripted_run(case, 2)
    export_report(case, tmp_path / "report.pdf", TEXT_ONLY)
    text = text_of(tmp_path / "report.pdf")
    assert "All tests together 1 of 50 0.05% to 10.6% 30 of 40 58.8% to 87.3%" in text
    assert "In trials on photos like it, the tests that could be used here found 30 of 40 edits (75%)." in text
    assert "This test flagged 1 of 50 untouched photos" in text
    assert "Scripted edits. They were measured with Grainscope 0.1.0." in text


@pytest.mark.parametrize("what", ["original left out", "record"])
def test_a_change_to_the_case_stops_the_export(case, tmp_path, what):
    if what == "record":
        tamper(case.folder, "UPDATE exhibits SET name = 'other.png' WHERE id = 2")
    else:
        flip_a_byte(case.exhibits.path(2))
    with pytest.raises(Altered, match="E2"):
        export_report(case, tmp_path / "report.pdf", ReportChoices(exhibits=(1,)))
    assert not (tmp_path / "report.pdf").exists()
    assert case.reporting.issued() == []


def test_an_empty_case_gives_a_draft_but_no_final_report(tmp_path):
    with Case.create(tmp_path / "case", Details()) as case:
        assert preview_report(case, ReportChoices(), {})[0].startswith(b"%PDF")
        assert case.reporting.issued() == []
        with pytest.raises(CaseError, match="examiner's name"):
            export_report(case, tmp_path / "report.pdf", final=True)


def test_a_large_case_sets_out_those_with_findings_or_notes(tmp_path):
    with new_case(tmp_path, [f"{number}.png" for number in range(20)], (16, 16)) as case:
        assert len(CaseFacts(case, ReportChoices()).in_full) == 20
        add_files(case, [write_photo(tmp_path / "21.png", 21)])
        scripted_run(case, 3, rectangle(2, 2, 8, 8))
        scripted_run(case, 3)
        scripted_run(case, 4)
        case.notes.save(Note(9, text="Look again"))
        case.verdicts.give(12, "1")
        assert list(CaseFacts(case, ReportChoices()).in_full) == [3, 9, 12]


@needs_poppler
def test_the_statement_says_that_a_photo_is_cut_off(tmp_path):
    path = write_photo(tmp_path / "carved.jpg")
    path.write_bytes(path.read_bytes()[:4000])
    with new_case(tmp_path, ()) as case:
        add_files(case, [path])
        scripted_run(case, 1)
        assert "Cut off or damaged" in case.triage()[0].observations
        export_report(case, tmp_path / "report.pdf", ReportChoices(exhibits=()))
    assert "The file does not hold the whole picture." in text_of(tmp_path / "report.pdf").partition("Limitations")[0]
