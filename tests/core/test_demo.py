import pytest

from grainscope import demo
from grainscope.case import Case
from grainscope.errors import Cancelled
from grainscope.evaluation.metrics import mcc
from grainscope.model.outcome import Outcome
from grainscope_app.cli import main


def test_the_demo_finds_its_edit_and_nothing_else(tmp_path, capsys):
    (tmp_path / "demo-case").mkdir()  # As an earlier demo leaves it.
    assert main(["demo", "--out", str(tmp_path), "--no-window"]) == 0
    assert str(tmp_path / "demo-case-2.pdf") in capsys.readouterr().out
    assert (tmp_path / "demo-case-2.pdf").read_bytes().startswith(b"%PDF")
    with Case.open(tmp_path / "demo-case-2") as case:
        rows = {row.name: row for row in case.triage()}
        assert "generated" in case.details().title
        assert all("generated" in case.notes.of(row.id)[0].text for row in rows.values())
        mask = case.runs.analysis(case.runs.current(rows[demo.EDITED].id)).mask() > 0
    assert mcc(mask, demo.demo_samples()[demo.EDITED].mask) > 0.6
    assert rows[demo.UNTOUCHED].outcome is Outcome.NOTHING_FOUND
    assert rows[demo.RESIZED].outcome is Outcome.NOTHING_FOUND
    assert rows[demo.RESIZED].tests_applied < rows[demo.RESIZED].tests_tried


def test_the_demo_can_be_cancelled():
    def progress(share):
        if share > 0.2:
            raise Cancelled

    with Case.temporary() as case, pytest.raises(Cancelled):
        demo.fill_demo_case(case, progress)
