"""A case written by any released version must open, whole, in every later one."""

import json
import shutil
from pathlib import Path

import pytest

from grainscope.camera.fingerprint import Fingerprint
from grainscope.case import (
    Case,
    CaseError,
    Judgement,
    Note,
    Question,
    ReportChoices,
    Review,
    RunStatus,
    Side,
    Subject,
    person_of,
    triage_json,
)
from grainscope.case.examinations.history import trust_checks
from grainscope.case.examinations.shadows import constructions
from grainscope.case.examinations.views import bookmarks
from grainscope.case.exhibits.carried_pictures import frames_taken
from grainscope.case.exhibits.sources import Sources
from grainscope.case.handover.bag import pack, unpack
from grainscope.case.handover.checking import check_path
from grainscope.case.handover.verification import verify
from grainscope.case.storage.schema import FORMAT, RECORD_TABLES
from grainscope.case.versions import comparisons
from grainscope.case.versions.links import Pair
from grainscope.report import export_report
from tests.cases import REVIEWER, contents

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_the_kept_case_opens_whole_and_can_be_worked_on(version, tmp_path):
    bag = FIXTURES / f"case-format-{version}.zip"
    expected = json.loads(bag.with_suffix(".json").read_bytes())
    entries, last_hash = expected["log"]
    assert check_path(bag, log_hash=last_hash).holds
    with Case.open(shutil.copytree(unpack(bag, tmp_path / "bag") / "data", tmp_path / "case")) as case:
        assert case.log.head() == (entries, last_hash)
        for row, before in zip(json.loads(triage_json(case.triage())), expected["exhibits"], strict=True):
            # Release 0.2.0 counted the edits found by tests that did not apply. No record holds that share.
            assert (row["edits_found"] or 0) <= (before.pop("edits_found", None) or row["edits_found"] or 0)
            assert row.items() >= before.items()
        assert [run.status for run in case.runs.of(1)] == [
            RunStatus.INTERRUPTED,
            RunStatus.CANCELLED,
            RunStatus.FINISHED,
            RunStatus.FINISHED,
        ]
        for run in case.runs.of(1)[2:]:
            analysis = case.runs.analysis(run)
            assert analysis.mask().any()
            assert len(analysis.layers()) > 2
        assert case.notes.verdicts(case.runs.current(1).id)["A"].status is Judgement.CONFIRMED
        notes = case.notes.of(1)
        assert [note.kind for note in notes] == ["text", "region", "view"]
        assert [note.text for note in case.notes.history(notes[0].key)] == ["First wording", "Second wording"]
        assert case.exhibits.review(1) == (Review.FLAGGED, ("generated",))
        assert case.exhibits.custody(1)[0].released_by == "Evidence store"
        assert Fingerprint.from_bytes(case.cameras.fingerprint_data(case.cameras.fingerprints()[0])).references
        assert case.reporting.redactions(1) == ((4, 4, 30, 20),)
        assert case.reporting.choices() == ReportChoices((1,), "letter", pictures=False)
        assert case.reporting.pdf(case.reporting.issued()[0]).startswith(b"%PDF")

        if version >= 2:
            check_second_format(case)
        if version >= 3:
            check_third_format(case)

        case.notes.save(Note(3, text="Added by a later version"))
        export_report(case, tmp_path / "report.pdf", ReportChoices())
        assert not verify(case, log_hash=last_hash).problems


def check_second_format(case):
    assert case.verdicts.of(1).words == "A region was retouched."
    assert [(each.exhibit, each.label, each.lead) for each in case.own_findings.adopted()] == [
        (1, "X1", ""),
        (4, "X1", "L1"),
    ]
    assert case.own_findings.sides(case.runs.of(4)[-1].id)["A"].copy is Side.LINKED
    (opinion,) = case.reviews.opinions()[Subject.verdict(1)]
    assert (person_of(opinion.who), opinion.agrees, opinion.outdated) == (REVIEWER, False, False)
    assert case.reviews.sign_offs()[0].changes == ()
    assert not case.runs.current(1).settings_changed
    assert [each.path for each in Sources(case.ledger).left_out()] == ["extraction.zip/notes.txt"]
    assert list(frames_taken(case, case.exhibits.named("clip.mp4")[0].id)) == [3]
    assert comparisons.recorded(case, Pair(5, 6)).comparison.regions
    assert comparisons.judgement(case, Pair(5, 6)).status is Judgement.CONFIRMED
    assert case.cameras.matches_with(case.cameras.fingerprints()[0]).keys() == {1, 3}
    assert len(constructions(case, 1)[0].pairs) == 2


def check_third_format(case):
    assert case.verdicts.of(1, Question.HISTORY).words == "It stands for any other question."
    assert [each.view for each in bookmarks(case, 1)] == ["spectrum"]
    assert [row.hash_list for row in case.triage()][:2] == ["notable", ""]
    assert trust_checks(case, case.exhibits.named("signed.jpg")[0].id)[0].credentials.state == "trusted"


@pytest.fixture
def first_format(tmp_path):
    return shutil.copytree(unpack(FIXTURES / "case-format-1.zip", tmp_path / "bag") / "data", tmp_path / "case")


def rows(case):
    return {(table, *row) for table in (*RECORD_TABLES, "log") for row in case.ledger.query(f"SELECT * FROM {table}")}


def test_looking_at_an_old_case_leaves_it_as_it_was(first_format):
    before = contents(first_format)
    with Case.open(first_format) as case:
        assert case.triage()
        assert not verify(case).problems
    assert contents(first_format).items() >= before.items()


def test_the_first_entry_migrates_an_old_case_and_changes_no_row(first_format, tmp_path):
    with Case.open(first_format) as case:
        before, last_hash = rows(case), case.log.head()[1]
        case.ledger.append("descriptions", {"exhibit": 1, "thumbnail_file": None, "body": "{}"}, "description", "Anew")
    with Case.open(first_format) as case:
        assert case.ledger.database.format == FORMAT
        assert rows(case) > before
        assert [entry.action for entry in case.log.entries()[-2:]] == ["upgrade", "description"]
        assert not verify(case, log_hash=last_hash).problems


def test_a_migration_whose_entry_fails_is_undone(first_format):
    before = contents(first_format)
    with Case.open(first_format) as case:
        with pytest.raises(CaseError, match="FOREIGN KEY"):
            case.records.add("remark", {}, "On no exhibit", exhibit=99)
        assert case.ledger.database.format == 1
        assert contents(first_format).items() >= before.items()
        case.records.add("remark", {}, "On the first", exhibit=1)
        assert not verify(case).problems


def test_an_old_bag_can_be_packed_again_as_it_is(first_format, tmp_path):
    with Case.open(tmp_path / "bag") as case:
        pack(case, tmp_path / "again.zip")
        assert check_path(tmp_path / "again.zip", log_hash=case.log.head()[1]).holds
