import pytest

from grainscope import demo
from grainscope.case import Case
from grainscope.demo import photos
from grainscope.errors import Cancelled
from grainscope.evaluation.metrics import mcc
from grainscope.model.outcome import Outcome
from grainscope_app.cli import main


def test_the_demo_answers_each_question_and_accuses_nothing_else(tmp_path, capsys):
    (tmp_path / "demo-case").mkdir()  # As an earlier demo leaves it.
    assert main(["demo", "--out", str(tmp_path), "--no-window"]) == 0
    printed = capsys.readouterr().out
    assert str(tmp_path / "demo-case-2.pdf") in printed
    assert "cup-sent.jpg: Differs from" in printed
    assert (tmp_path / "demo-case-2.pdf").read_bytes().startswith(b"%PDF")
    with Case.open(tmp_path / "demo-case-2") as case:
        rows = {row.name: row for row in case.triage()}
        assert "generated" in case.details().title
        assert all("Made for the demo" in case.notes.of(row.id)[0].text for row in rows.values())
        mask = case.runs.analysis(case.runs.current(rows[photos.ROCKET_EDITED].id)).mask() > 0
    assert mcc(mask, photos.demo_photos()[photos.ROCKET_EDITED].edited.mask) > 0.6
    for name in (photos.ROCKET, photos.ROCKET_SENT, photos.CUP, photos.CUP_BACKDATED, photos.CAT):
        assert rows[name].outcome in (Outcome.NOTHING_FOUND, Outcome.NOT_TESTABLE), name
    assert rows[photos.ROCKET_SENT].tests_applied < rows[photos.ROCKET_SENT].tests_tried
    assert {name for name, row in rows.items() if row.differs} == {photos.ROCKET_EDITED, photos.CUP_EDITED}
    assert {photos.ROCKET, photos.CUP} <= {name for name, row in rows.items() if row.camera_matches == (demo.CAMERA,)}
    assert (rows[photos.CAT].camera_compared, rows[photos.CAT].camera_matches) == (True, ())
    assert {name for name, row in rows.items() if row.answers["generated"].state == "found"} == {photos.CAT}
    assert {name for name, row in rows.items() if "date_conflict" in row.observation_keys} == {photos.CUP_BACKDATED}


def test_the_demo_can_be_cancelled():
    def progress(share):
        if share > 0.2:
            raise Cancelled

    with Case.temporary() as case, pytest.raises(Cancelled):
        demo.fill_demo_case(case, progress)
