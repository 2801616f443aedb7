import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from grainscope.case import Sources, add_files
from grainscope.case.versions.links import group_of
from grainscope.errors import Cancelled
from grainscope.evaluation.scenes import scene
from grainscope_app.window.evidence.intake import show_intake
from grainscope_app.window.evidence.left_out import show_left_out
from grainscope_app.window.examine.video import VideoPanel
from tests.app.window.driving import settle, until
from tests.container_files import jpeg, video_file, zip_file
from tests.photo_files import encoded


@pytest.fixture
def extraction(tmp_path):
    files = {"v.mp4": video_file(), "a.jpg": jpeg(), "<b>notes</b>.txt": b"words", "cut.zip": b"PK\3\4"}
    (tmp_path / "phone.zip").write_bytes(zip_file({**files, "cut.mp4": video_file()[:400]}))
    return tmp_path / "phone.zip"


def test_the_examiner_steps_to_a_frame_and_makes_it_an_exhibit(empty_case, extraction, qtbot):
    session = empty_case.session
    add_files(session.case, [extraction])
    session.choose(1)
    panel = VideoPanel(session, empty_case.workspace.exhibits, empty_case.batch, empty_case.notebook)
    qtbot.addWidget(panel)
    panel.show()
    until(lambda: panel.shown and panel.strip.frames)
    qtbot.mouseClick(panel.strip, Qt.MouseButton.LeftButton, pos=QPoint(panel.strip.width() - 20, 20))
    assert panel.slider.value() == 30
    for number in (12, 20, 14):
        panel.slider.setValue(number)
    panel.number.stepBy(-1)
    until(lambda: panel.take.isEnabled())
    assert (panel.shown.number, panel.time.text()) == (13, "of 30, at 0:00.480")
    panel.take.click()
    until(lambda: "Open E4" in panel.take.text())
    settle(empty_case)
    assert session.case.runs.current(4).has_result
    rows = dict(show_intake(empty_case, session.case, 4).rows)
    assert (rows["Taken out of"], rows["Time in the video"]) == ("E1 (v.mp4)", "0.480 s after its first frame")
    session.choose(3)
    until(lambda: "damaged" in panel.picture.message)
    assert not panel.take.isEnabled()


def test_left_out_files_are_listed_filtered_and_exported(empty_case, extraction, choose_file, tmp_path):
    add_files(empty_case.session.case, [extraction])
    dialog = show_left_out(empty_case, empty_case.session.case)
    until(lambda: dialog.table.rows)
    assert dialog.heading.text() == "2 files left out, of which 1 could not be looked into"
    assert [row[0] for row in dialog.table.rows] == ["Damaged", "Not an image"]
    assert "cut off" in dialog.detail.text()
    dialog.filter.setText("NOTES")
    until(lambda: [row[1] for row in dialog.table.rows] == ["phone.zip/<b>notes</b>.txt"])
    exported = choose_file(tmp_path / "left.csv")
    dialog.export.click()
    until(exported.exists)
    assert "cut.zip" in exported.read_text("utf-8-sig")


def test_an_intake_that_was_cut_short_is_resumed(empty_case, extraction):
    def cancel(_):
        raise Cancelled

    case = empty_case.session.case
    with pytest.raises(Cancelled):
        add_files(case, [extraction], "Evidence store", progress=cancel)
    dialog = show_left_out(empty_case, case, empty_case.batch.take_in)
    until(dialog.resume.isVisible)
    dialog.resume.click()
    settle(empty_case)
    assert [(each.name, each.received_from) for each in case.exhibits.all()][1] == ("a.jpg", "Evidence store")
    assert (Sources(case.ledger).unfinished(), case.runs.pending()) == ([], [])


def test_thumbnails_come_before_the_tests_and_versions_after_them(empty_case, tmp_path):
    pixels = scene((300, 400), np.random.default_rng(1))
    (tmp_path / "phone.zip").write_bytes(zip_file({"a.png": encoded(pixels, "PNG"), "b.jpg": encoded(pixels)}))
    empty_case.open_paths([tmp_path / "phone.zip"])
    settle(empty_case)
    case = empty_case.session.case
    actions = [entry.action for entry in case.log.entries()]
    assert actions[: actions.index("start")].count("description") == 2
    assert sorted(group_of(case.ledger, 1)) == [1, 2]
