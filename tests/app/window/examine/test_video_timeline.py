import pytest
from PySide6.QtCore import QPoint, Qt

from grainscope.case import Judgement, Question
from grainscope.case.videos import timelines
from grainscope.case.videos.judgements import places
from tests.app.window.driving import settle, until
from tests.clips import clip, footage, remuxed


@pytest.fixture
def show(empty_case, tmp_path):
    def show(data):
        (tmp_path / "clip.mp4").write_bytes(data)
        empty_case.open_paths([tmp_path / "clip.mp4"])
        settle(empty_case)
        empty_case.session.choose(1)
        empty_case.workspace.show_page("examine")
        panel = empty_case.workspace.examine.video
        until(lambda: panel.shown)
        return panel

    return show


def test_a_click_on_a_lead_shows_both_sides_and_it_can_be_confirmed_and_undone(empty_case, show, qtbot):
    panel = show(clip(footage()[:40] + footage()[70:]))
    until(lambda: panel.chart.isVisible())
    qtbot.mouseClick(panel.chart, Qt.MouseButton.LeftButton, pos=QPoint(round(panel.chart.x_of(40)) + 3, 40))
    until(lambda: len(panel.picture.frames) == 2)
    assert [caption for caption, _ in panel.picture.frames] == ["Frame 40, at 0:01.560", "Frame 41, at 0:01.600"]
    qtbot.mouseClick(panel.chart, Qt.MouseButton.LeftButton, pos=QPoint(round(panel.chart.x_of(9.5)), 40))
    until(lambda: panel.shown.number == 10 and len(panel.picture.frames) == 1)

    panel.side.cards[0].judge(Judgement.CONFIRMED, "The ball leaps.")
    until(lambda: panel.side.answers.views[Question.ALTERED].brief.text() == "Examiner's finding")
    empty_case.notebook.undo()
    assert places(empty_case.session.case, 1)[0].verdict is None


def test_a_hidden_frame_is_chosen_and_made_an_exhibit(empty_case, show):
    panel = show(remuxed(clip(footage()[:40]), "mp4", skip=15))
    assert [panel.reels.itemText(each) for each in range(panel.reels.count())] == ["Frames shown", "15 hidden"]
    panel.reels.textActivated.emit("15 hidden")
    until(lambda: panel.number.maximum() == 15 and panel.take.isEnabled())
    panel.take.click()
    until(lambda: panel.take.text().strip() == "Open E2")
    assert empty_case.session.case.exhibits.get(2).name == "clip hidden frame 1.png"


def test_measuring_shows_its_progress_and_can_be_cancelled_and_begun_again(empty_case, show, monkeypatch):
    def endless(video, progress, threads):
        while True:
            progress(0.5)

    measure = timelines.measure
    monkeypatch.setattr("grainscope.case.examinations.video.update_timelines", lambda *_: None)
    monkeypatch.setattr(timelines, "measure", endless)
    panel = show(clip(footage()[:30]))
    until(lambda: panel.progress.value() > 400)
    panel.cancel.click()
    until(lambda: panel.measure.isVisible())
    assert timelines.examined(empty_case.session.case, 1) is None
    monkeypatch.setattr(timelines, "measure", measure)
    panel.measure.click()
    until(lambda: panel.chart.isVisible())
