import random

import numpy as np

from grainscope.case import Case, RunStatus
from grainscope.model.outcome import Outcome
from grainscope.runtime.work import CORES
from tests.app.window.driving import GREEN, PATCH, pause, settle, until, write_photo


def begin_held(window, stand_in, folder, count):
    """Add photos, of which every other is edited, and hold their analyses."""
    stand_in.gate.clear()
    window.open_paths([write_photo(folder / f"{n:02}.png", PATCH if n % 2 else None, seed=n) for n in range(count)])
    until(lambda: len(window.workspace.exhibits.rows) == count and stand_in.begun)
    return list(window.workspace.exhibits.rows.values())


def test_the_open_photo_goes_first(empty_case, stand_in, tmp_path, monkeypatch):
    monkeypatch.setattr("grainscope.runtime.memory.CORES", 1)
    rows = begin_held(empty_case, stand_in, tmp_path, 6)
    empty_case.session.choose(rows[-1].id)
    stand_in.gate.set()
    settle(empty_case)
    assert stand_in.begun[1] == rows[-1].sha256


def test_pause_starts_nothing_new_and_resume_finishes(empty_case, stand_in, tmp_path):
    rows = begin_held(empty_case, stand_in, tmp_path, CORES + 3)
    empty_case.commands["pause"].trigger()
    stand_in.gate.set()
    pause(0.3)
    assert len(stand_in.begun) <= CORES
    assert empty_case.status.state.text().startswith("Paused")
    empty_case.commands["pause"].trigger()
    settle(empty_case)
    assert len(stand_in.begun) == len(rows)


def test_cancel_keeps_the_runs_as_cancelled_and_the_photos_pending(empty_case, stand_in, tmp_path):
    rows = begin_held(empty_case, stand_in, tmp_path, CORES + 3)
    empty_case.commands["cancel"].trigger()
    settle(empty_case)
    assert {run.status for run in empty_case.session.case.runs.all()} == {RunStatus.CANCELLED}
    assert empty_case.workspace.exhibits.counts[Outcome.PENDING] == len(rows)


def test_closing_the_window_during_a_run_leaves_a_whole_case(empty_case, stand_in, tmp_path):
    rows = begin_held(empty_case, stand_in, tmp_path / "in", 4)
    empty_case.commands["examine"].trigger()
    assert empty_case.close()
    pause(0.05)
    with Case.open(tmp_path / "case") as case:
        assert {run.status for run in case.runs.all()} == {RunStatus.CANCELLED}
        assert case.runs.pending() == [row.id for row in rows]


def test_switching_photos_during_a_run_never_shows_one_photos_result_on_another(empty_case, stand_in, tmp_path):
    rows = begin_held(empty_case, stand_in, tmp_path, 8)
    empty_case.commands["examine"].trigger()
    empty_case.commands["grid"].trigger()
    page, seen = empty_case.workspace.examine, set()

    def check():
        examination = page.examination
        exhibit = empty_case.session.case.exhibits.get(empty_case.session.exhibit)
        assert examination.photo is None or examination.photo.sha256 == exhibit.sha256
        assert examination.analysis is None or examination.analysis.sha256 == exhibit.sha256
        edited = int(exhibit.name[:2]) % 2 == 1
        assert edited or not (page.findings.cards or page.canvas.stages[-1].pane.marks)
        inside = range(PATCH[1] + 16, PATCH[1] + 17), range(PATCH[0] + 16, PATCH[0] + 17)
        for styled in page.canvas.stages[-1].pane.layers:
            value = styled.layer.source.read(*inside)[0, 0]
            assert (np.array_equal(value, GREEN) if styled.shown.key == "photo" else value) == edited
            seen.add((styled.shown.key, edited))

    stand_in.gate.set()
    chance = random.Random(0)
    for _ in range(60):
        empty_case.session.choose(chance.choice(rows).id)
        check()
        pause(chance.choice((0, 0.002, 0.01, 0.04)))
        check()
    settle(empty_case)
    for row in rows[:2]:
        empty_case.session.choose(row.id)
        until(lambda: page.examination.ready)
        check()
    assert {("mask", True), ("mask", False)} <= seen
