"""A case written by any released version must open, whole, in every later one."""

import json
import shutil
from pathlib import Path

import pytest

from grainscope.camera.fingerprint import Fingerprint
from grainscope.case import Case, Judgement, Note, ReportChoices, Review, RunStatus, triage_json
from grainscope.case.bag import unpack
from grainscope.case.checking import check_path
from grainscope.case.schema import FORMAT
from grainscope.case.verification import verify
from grainscope.report import export_report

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

        case.notes.save(Note(3, text="Added by a later version"))
        export_report(case, tmp_path / "report.pdf", ReportChoices())
        assert not verify(case, log_hash=last_hash).problems
