from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from grainscope.analysis import DEFAULTS
from grainscope.decision import error_rates
from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer, LayerSpec
from grainscope.model.outcome import Outcome
from grainscope_app.window.dialogs.run_settings import RunSettingsDialog
from grainscope_app.window.examine.file_tab import FileTab
from grainscope_app.window.triage import facets
from grainscope_app.window.viewer import marks
from tests.app.window.driving import GREENNESS, PATCH, dialog, drag, examine, hover, on_screen, pause, settle, until
from tests.container_files import video_file


@pytest.fixture
def page(analysed):
    return examine(analysed, "IMG_10.png")


def keys(view):
    return [styled.shown.key for styled in view.pane.layers]


def test_a_finding_is_explained_and_shown_with_the_layer_that_decided_it(page):
    (card,) = page.findings.cards
    words = [label.text() for label in card.findChildren(QLabel) if label.isVisibleTo(card)]
    assert {"This region is green.", "A lawn"} <= set(words)
    assert error_rates.sentence(page.examination.analysis.condition, card.finding.detector) in words
    assert keys(page.leading) == ["photo", GREENNESS.key]

    page.viewing.looks.change(GREENNESS, visible=False)
    QTest.mouseClick(card, Qt.MouseButton.LeftButton)
    assert keys(page.leading) == ["photo", GREENNESS.key]
    left, top, width, height = page.leading.pane.box
    assert QRectF(left, top, width, height).contains(QRectF(*PATCH))
    assert PATCH[2] < width < 2 * PATCH[2]


def test_the_file_tab_reads_a_photo_only_while_it_is_in_sight_and_never_keeps_another(analysed, page, monkeypatch):
    tab = page.tabs.findChild(FileTab)
    page.tabs.setCurrentWidget(tab)
    until(lambda: tab.panel.shown)
    page.tabs.setCurrentWidget(page.findings)
    shown = []
    monkeypatch.setattr(tab.panel, "show_photo", lambda photo, *_: shown.append(photo))
    examine(analysed, "IMG_9.png")
    examine(analysed, "IMG_10.png")
    page.tabs.setCurrentWidget(tab)
    assert shown == [None, page.examination.photo]


def test_all_panes_zoom_and_pan_in_step(analysed, page):
    for arrangement, count in (("side-by-side", 2), ("grid", 9)):
        analysed.commands[arrangement].trigger()
        until(lambda: page.examination.stages or count == 2)  # noqa: B023
        pause(0.02)
        analysed.commands["fit"].trigger()
        panes = [view.pane for view in page.canvas.views if view.isVisible()]
        at, none = QPointF(50, 60), Qt.KeyboardModifier.NoModifier
        wheel = QWheelEvent(
            at, at, QPoint(), QPoint(0, 600), Qt.MouseButton.NoButton, none, Qt.ScrollPhase.NoScrollPhase, False
        )
        panes[0].wheelEvent(wheel)
        before = panes[0].box
        left, top, _, _ = before
        drag(panes[-1], (left + 20, top + 20), (left + 10, top + 20))
        assert len(panes) == count
        assert panes[0].box[0] == pytest.approx(left + 10, abs=0.3)
        assert all(pane.box == pytest.approx(panes[0].box, abs=0.5) for pane in panes if pane.shape[0])


def test_the_grid_shows_every_stage(analysed, page):
    analysed.commands["grid"].trigger()
    until(lambda: page.examination.stages)
    shown = {key for view in page.canvas.stages for key in keys(view)}
    assert shown >= {"photo", "paper-residual", "paper-pattern", "paper-correlation", "paper-mixture", "score", "mask"}
    assert GREENNESS.key in shown


def test_swipe_shows_the_photo_alone_left_of_the_divider(analysed, page):
    analysed.commands["swipe"].trigger()
    pause(0.02)
    pane = page.leading.pane
    middle = pane.to_photo(QPointF(pane.width() / 2, 100)).toTuple()
    drag(pane, middle, (30, middle[1]))
    divider, swiped = round(pane.swipe * pane.width()), on_screen(pane)
    assert divider == pytest.approx(pane.to_screen(QPointF(30, 0)).x(), abs=1)
    analysed.commands["flicker"].trigger()
    differs = (on_screen(pane) != swiped).any(axis=(0, 2))
    assert not differs[:divider].any()
    assert differs[divider + 2 : int(pane.to_screen(QPointF(144, 0)).x())].all()


def test_the_navigator_moves_the_view(page):
    QTest.mouseClick(page.navigator, Qt.MouseButton.LeftButton, pos=page.navigator.rect().center() + QPoint(40, 0))
    x, y = page.viewing.viewpoint.centre((96, 144))
    assert (x, y) == pytest.approx((72 + 40 * 96 / 124, 48), abs=2)


def test_every_layers_value_is_read_under_the_cursor_and_goes_with_the_photo(analysed, page):
    page.tabs.setCurrentWidget(page.layers)
    hover(page.leading.pane, PATCH[0] + 20, PATCH[1] + 16)
    values = {key: row.value.text() for key, row in page.layers.rows.items()}
    assert (values["photo"], values["mask"], values[GREENNESS.key]) == ("0 255 0", "yes", "1")
    analysed.commands["next"].trigger()
    assert analysed.status.words.text() == page.layers.rows["photo"].value.text() == ""


def test_colours_limits_and_opacity_change_the_picture_and_the_legend_owns_up(page):
    page.tabs.setCurrentWidget(page.layers)
    row = page.layers.rows[GREENNESS.key]
    row.unfold.click()
    pictures = [on_screen(page.leading.pane)]
    for change in (
        lambda: row.opacity.setValue(90),
        lambda: row.editor.colours.textActivated.emit("inferno"),
        lambda: row.editor.high.setValue(2),
    ):
        change()
        pictures.append(on_screen(page.leading.pane))
        assert (pictures[-1] != pictures[-2]).any()
    assert "limits changed" in page.leading.legend.accessibleDescription()
    row.editor.low.setValue(5)
    assert row.editor.low.value() == 0
    row.editor.reset.click()
    assert np.array_equal(on_screen(page.leading.pane), pictures[0])


def test_ticking_a_layer_leaves_every_other_tick_and_row_where_it_is(page):
    page.tabs.setCurrentWidget(page.layers)

    def rows():
        pause(0.02)
        return {key: (row.tick.isChecked(), row.mapTo(page, QPoint())) for key, row in page.layers.rows.items()}

    for key in (GREENNESS.key, "mask", "score", GREENNESS.key):
        before = rows()
        page.layers.rows[key].tick.click()
        assert rows() == before | {key: (not before[key][0], before[key][1])}


def test_a_lead_is_drawn_unlike_a_finding_and_the_viewer_opens_on_its_layer(analysed, page):
    found, case = page.examination.analysis, analysed.session.case
    lead = replace(found.findings[0], label="L1", strength=0.6)
    analysis = replace(found, outcome=Outcome.NOTHING_FOUND, findings=(), leads=(lead,))
    case.runs.finish(case.runs.begin(analysed.session.exhibit, DEFAULTS, {}, alone=False), analysis)
    until(lambda: page.examination.leads)
    (mark,) = page.leading.pane.marks
    assert (mark.label, mark.tentative, mark.colour) == ("Lead L1", True, marks.LEAD)
    assert GREENNESS.key in keys(page.leading)
    assert page.canvas.explanation.words.text().startswith("The tests flagged no region.")
    analysed.commands["next-finding"].trigger()
    assert page.examination.chosen is page.examination.leads[0]
    assert GREENNESS.key in keys(page.leading)
    case.own_findings.adopt_lead(page.examination.run.id, "L1", "Its edge cuts a shadow.")
    until(lambda: not page.leading.pane.marks[0].tentative)
    assert [(mark.label, mark.colour) for mark in page.leading.pane.marks] == [("X1, from lead L1", marks.DRAWN)]


def test_a_video_takes_the_viewers_place_and_gives_it_back(analysed, page, tmp_path):
    (tmp_path / "clip.mp4").write_bytes(video_file([np.full((48, 64, 3), 20 * step, np.uint8) for step in range(4)]))
    analysed.open_paths([tmp_path / "clip.mp4"])
    settle(analysed)
    analysed.session.choose(max(analysed.workspace.exhibits.rows))
    until(lambda: page.video.shown)
    assert (page.tabs.isVisible(), page.examination.exhibit, analysed.commands["note"].isEnabled()) == (
        False,
        None,
        False,
    )
    examine(analysed, "IMG_10.png")
    assert (page.tabs.isVisible(), page.video.isVisible(), page.examination.problem) == (True, False, "")


def test_the_answers_above_the_photo_follow_it_and_lead_to_their_details(analysed, page):
    altered, versions, generated, *_ = page.glance.answers
    assert [badge.text for badge in altered.line] == ["Inconsistent"]
    assert versions.isHidden()
    assert generated.isHidden()
    page.tabs.setCurrentWidget(page.notes)
    altered.click()
    assert page.tabs.currentWidget() is page.findings
    examine(analysed, "IMG_9.png")
    assert (altered.line[0].text, altered.line[1].text[:4]) == ("Nothing found", "1 of")


def test_an_aid_is_labelled_as_one(page):
    page.tabs.setCurrentWidget(page.layers)
    page.layers.rows["aid-error-level"].tick.click()
    until(lambda: "aid-error-level" in keys(page.leading))
    assert "not a finding" in page.leading.caption.text()
    assert "viewing aid" in page.leading.legend.accessibleDescription()


def test_a_selection_shows_its_own_pattern_beside_the_photos(analysed, page):
    analysed.commands["select"].trigger()
    drag(page.leading.pane, (96, 0), (140, 90))
    until(lambda: page.pattern.region.pattern is not None)
    stages = page.examination.stages
    assert page.pattern.isVisible()
    assert page.pattern.whole.pattern is stages.pattern
    expected = stages.region_pattern((96, 0, 44, 90)).values
    np.testing.assert_allclose(page.pattern.region.pattern.values, expected, rtol=1e-5, atol=1e-6)
    assert page.pattern.histogram.mixture is stages.mixture is not None
    page.pattern.tile.click()
    assert "paper-pattern" in keys(page.leading)
    drag(page.leading.pane, (5, 5), (5, 5))
    assert page.pattern.region.pattern is None


def test_untouched_settings_are_the_defaults_and_no_detector_is_refused(analysed, page):
    analysed.commands["new-run"].trigger()
    form = dialog(RunSettingsDialog)
    assert form.settings() == DEFAULTS
    form.denoiser.setCurrentText("Wavelet")
    form.parameters["wavelet"]["family"].setCurrentText("db4")
    assert form.settings().denoiser == "wavelet:family=db4"
    for tick in form.detectors.values():
        tick.setChecked(False)
    form.submit_button.click()
    assert form.complaint.text() == "Choose at least one detector."


def test_a_new_run_is_shown_when_it_ends_and_the_earlier_one_stays(analysed, page):
    analysed.batch.analyse([page.examination.exhibit], replace(DEFAULTS, detectors=("published",)))
    settle(analysed)
    until(lambda: page.examination.analysis and page.examination.analysis.outcome is Outcome.UNCALIBRATED)
    assert not page.findings.cards
    page.findings.runs.setCurrentIndex(0)
    page.findings.runs.activated.emit(0)
    until(lambda: page.findings.cards)
    assert page.examination.run.number == 1


def test_two_exhibits_of_different_sizes_are_compared_in_step(analysed):
    triage, compare = analysed.workspace.triage, analysed.workspace.compare
    analysed.workspace.exhibits.only(facets.OUTCOME, "Nothing found")
    triage.table.selectAll()
    analysed.commands["compare"].trigger()
    until(lambda: all(side.examination.ready for side in compare.pair))
    analysed.commands["zoom-in"].trigger()
    large, small = sorted((side.view.pane for side in compare.pair), key=lambda pane: pane.shape, reverse=True)
    assert (large.shape, small.shape) == ((96, 144), (48, 72))
    assert small.box == pytest.approx(np.array(large.box) / 2, abs=0.2)


def test_a_fingerprints_layer_appears_on_its_own_photo_only(analysed, page):
    layer = Layer(LayerSpec("fingerprint", "Fingerprint", "Where it is missing."), BlockMap(np.ones((2, 2)), 72))
    page.show_layer(page.examination.photo.sha256, layer)
    assert "fingerprint" in keys(page.leading)
    assert "fingerprint" not in keys(examine(analysed, "IMG_9.png").leading)
