from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grainscope.case import Case, CaseError, Judgement, Note, NoteKind, Review, add_files
from grainscope.case.handover.verification import verify
from tests.cases import rectangle, scripted_run, write_photo


def test_edits_removal_and_undo_are_all_history(case):
    first = case.notes.save(Note(1, NoteKind.REGION, "one", points=((1, 2), (30, 4), (5, 60))))
    case.notes.save(replace(first, text="two", in_report=True))
    case.notes.save(replace(first, removed=True))
    assert (case.notes.of(1), case.triage(1)[0].notes) == ([], 0)
    case.notes.save(first)
    assert [(note.text, note.points) for note in case.notes.of(1)] == [("one", ((1, 2), (30, 4), (5, 60)))]
    assert case.triage(1)[0].notes == 1
    assert [note.text for note in case.notes.history(first.key)] == ["one", "two", "one", "one"]


def test_a_dismissed_finding_needs_a_reason_and_stays(case):
    run = scripted_run(case, 1, rectangle(8, 8, 30, 30))
    with pytest.raises(CaseError, match="reason"):
        case.notes.judge(run.id, "A", Judgement.DISMISSED, " ")
    with pytest.raises(CaseError, match="no region B"):
        case.notes.judge(run.id, "B", Judgement.CONFIRMED, "Why not")
    case.notes.judge(run.id, "A", Judgement.DISMISSED, "A date stamp")
    assert case.notes.verdicts(run.id)["A"].reason == "A date stamp"
    assert case.triage(1)[0].findings == 1
    assert case.notes.verdicts(scripted_run(case, 1, rectangle(8, 8, 30, 30)).id) == {}


def test_status_and_tags_change_independently(case):
    case.exhibits.set_review(1, tags=[" car ", "night", "car", ""])
    case.exhibits.set_review(1, Review.FLAGGED)
    head = case.log.head()
    case.exhibits.set_review(1, Review.FLAGGED)
    assert case.log.head() == head
    assert [(row.review, row.tags) for row in case.triage()] == [
        (Review.FLAGGED, ("car", "night")),
        (Review.UNREVIEWED, ()),
    ]


def test_fingerprints_come_back_whole(case):
    stored = case.cameras.add_fingerprint("Body 1", b"fingerprint", [1], {"width": 128})
    assert case.cameras.fingerprints() == [stored]
    assert case.cameras.fingerprint_data(stored) == b"fingerprint"


def test_any_text_survives_the_disk_and_verifies(tmp_path):
    with Case.temporary() as case:
        add_files(case, [write_photo(tmp_path / "a.png")])

        @given(st.text(st.characters(exclude_categories=["Cs"])))
        def keeps(text):
            note = case.notes.save(Note(1, text=text))
            case.log.event("export", text)
            with Case.open(case.folder, read_only=True) as reopened:
                assert reopened.notes.get(note.key).text == text

        keeps()
        assert not verify(case).problems
