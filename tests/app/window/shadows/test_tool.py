import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from grainscope.case import Person, Role
from grainscope.case.examinations.shadows import constructions
from grainscope.shadows.drawing import CONFLICTING
from grainscope.shadows.wording import Kind
from tests.app.window.driving import dialog, drag, examine, on_screen, settle, until
from tests.rendered_scenes import IN_FRONT, shadow_scene

SCENE = shadow_scene(IN_FRONT, moved=2)


@pytest.fixture
def marking(empty_case, tmp_path):
    for name, scene in (("scene.png", SCENE), ("other.png", shadow_scene(IN_FRONT))):
        Image.fromarray(scene.pixels).save(tmp_path / name)
        empty_case.open_paths([tmp_path / name])
        settle(empty_case)
    page = examine(empty_case, "scene.png")
    empty_case.commands["shadows"].trigger()
    until(page.shadows.isVisible)
    page.shadows.radii[0].setValue(1.5)
    page.shadows.radii[1].setValue(1.5)
    return page.shadows, page.canvas.layered.pane, empty_case.session.case


def test_marking_a_moved_shadow_shows_the_conflict_and_is_saved(marking):
    tool, pane, case = marking
    for index in (0, 1, 3, 4):
        drag(pane, *SCENE.pairs[index][:2])
    assert tool.result.text().startswith("One light in front of the camera fits the 4 pairs.")
    assert not (on_screen(pane)[..., 2] > on_screen(pane)[..., 0] + 90.0).any()
    tool.locate.click()
    assert (on_screen(pane)[..., 2] > on_screen(pane)[..., 0] + 90.0).any(), "The light's region is in view."
    pane.viewpoint.fit()
    drag(pane, *SCENE.pairs[2][:2])
    assert not tool.locate.isEnabled()
    assert tool.result.text().startswith("No single light")
    assert (on_screen(pane) == tuple(bytes.fromhex(CONFLICTING[1:]))).all(axis=2).any()
    (kept,) = constructions(case)
    assert kept.pairs[4].end == pytest.approx(SCENE.pairs[2].end, abs=0.6)
    assert 4 in kept.solution.removable

    tool.radii[0].setValue(30)
    assert not constructions(case)[0].solution.conflict
    tool.undo.click()
    assert constructions(case)[0].pairs == kept.pairs
    tool.remove_pair.click()
    assert constructions(case)[0].pairs == kept.pairs[:4]


def test_points_move_and_clicks_only_choose(marking):
    tool, pane, case = marking
    drag(pane, (50, 250), (80, 100))
    drag(pane, (80, 100), (120, 90))
    entries = len(case.records.history("geometry", constructions(case)[0].key))
    for place, chosen in (((300, 40), None), ((51, 251), 0)):
        QTest.mouseClick(pane.viewport(), Qt.MouseButton.LeftButton, pos=pane.to_screen(QPointF(*place)).toPoint())
        assert tool.overlay.chosen == chosen
    (kept,) = constructions(case)
    assert [pair.end for pair in kept.pairs] == [pytest.approx((120, 90), abs=0.6)]
    assert len(case.records.history("geometry", kept.key)) == entries


def test_marks_and_typing_stay_with_their_exhibit(marking, window):
    tool, pane, case = marking
    tool.choice.activated.emit(1)
    drag(pane, (50, 250), (80, 100))
    tool.text.setText("In the <b>window</b>")
    examine(window, "other.png")
    assert (tool.overlay.pairs, tool.text.text()) == ((), "")
    assert [(each.exhibit, each.kind, each.text) for each in constructions(case)] == [
        (1, Kind.REFLECTIONS, "In the <b>window</b>")
    ]
    examine(window, "scene.png")
    assert (tool.choice.currentText(), len(tool.overlay.pairs)) == ("Reflections 1", 1)
    tool.remove.click()
    assert constructions(case) == []
    tool.undo.click()
    assert len(constructions(case)) == 1


def test_nothing_is_marked_with_another_tool_or_by_a_reviewer(marking, window):
    tool, pane, case = marking
    window.commands["pan"].trigger()
    drag(pane, (50, 250), (80, 100))
    case.people.work_as(case.people.add(Person("Demo reviewer", Role.REVIEWER)).name)
    window.commands["shadows"].trigger()
    drag(pane, (50, 250), (80, 100))
    assert tool.isVisible()
    assert constructions(case) == []


def test_a_ruler_measures_and_leaves_the_shadows_alone(marking, window):
    tool, pane, case = marking
    drag(pane, *SCENE.pairs[0][:2])
    window.commands["ruler"].trigger()
    drag(pane, (50, 50), (350, 50))
    tool.metres.setValue(3)
    drag(pane, (50, 150), (50, 250))
    assert "Line 2 is 100 ± 3 pixels, or 1.00 m" in tool.result.text()
    assert [(each.kind, len(each.pairs)) for each in constructions(case)] == [(Kind.SHADOWS, 1), (Kind.RULER, 2)]
    window.commands["shadows"].trigger()
    assert tool.choice.currentText() == "Shadows 1"


def test_the_sun_needs_a_zone_and_is_kept_with_the_shadows(marking):
    tool, _, case = marking
    tool.sun.click()
    asking = dialog()
    asking.numbers["latitude"].setText("51.48")
    asking.numbers["longitude"].setText("0")
    asking.time.setText("2021-06-21 13:02")
    asking.submit_button.click()
    assert "offset from UTC" in asking.complaint.text()
    asking.time.setText("2021-06-21 13:02+01:00")
    asking.submit_button.click()
    assert "the sun stood 62° high" in tool.result.text()
    assert constructions(case)[0].sighting.latitude == 51.48
