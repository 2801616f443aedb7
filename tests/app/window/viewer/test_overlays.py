"""Overlays lie on the right pixels: judged on what the pane paints, from files that went through a case."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from grainscope.methods.paper.stages import PATTERN, RESIDUAL
from grainscope.model.analysis import MASK
from grainscope_app.window.viewer import tiles
from grainscope_app.window.viewer.layers import PHOTO
from tests.app.window.driving import GREEN, GREENNESS, examine, hover, on_screen, settle, until, write_photo

PINK = tuple(bytes.fromhex(MASK.colours[1:]))
YELLOW = (253, 231, 36)  # The top of viridis.


def show_only(page, spec):
    for layer in page.examination.stack:
        page.viewing.looks.change(layer.spec, visible=layer.spec.key == spec.key, opacity=1)
    return on_screen(page.leading.pane)


def painted(picture, colour, tolerance=2):
    return np.abs(picture.astype(int) - colour).max(axis=2) <= tolerance


def bounds(found):
    rows, columns = np.nonzero(found)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def check(window, name, patch, zoom):
    left, top, width, height = patch
    page = examine(window, name)
    pane, stack = page.leading.pane, page.examination.stack
    page.viewing.hide(layers=False, outlines=True)
    page.viewing.viewpoint.look_at(left + width / 2, top + height / 2, zoom, stack.shape)
    corner = pane.to_screen(QPointF(left, top)).toPoint()
    expected = (corner.x(), corner.y(), corner.x() + zoom * width, corner.y() + zoom * height)
    green = painted(show_only(page, PHOTO), GREEN)
    assert bounds(green) == expected
    assert np.array_equal(painted(show_only(page, MASK), PINK), green)

    blocks = next(each.map for each in page.examination.analysis.layers() if each.spec.key == GREENNESS.key)
    x0, y0, x1, y1 = np.array(bounds(blocks.full(stack.shape) > 0)) - (left, top, left, top)
    on_blocks = painted(show_only(page, GREENNESS), YELLOW)
    assert bounds(on_blocks) == tuple(zoom * np.array([x0, y0, x1, y1]) + expected[:2] * 2)

    show_only(page, PHOTO)
    page.viewing.hide(layers=False, outlines=False)
    (mark,) = pane.marks
    assert mark.path.boundingRect().getRect() == (left + 0.5, top + 0.5, width - 1, height - 1)
    middle_row = on_screen(pane)[(expected[1] + expected[3]) // 2]
    strokes = np.flatnonzero((middle_row[:, 0] > 200) & (middle_row[:, 1] < 130))
    assert (strokes.min(), strokes.max()) == pytest.approx((expected[0] + zoom / 2, expected[2] - zoom / 2), abs=2)

    hover(pane, left, top)
    assert f"x {left}  y {top}      RGB 0 255 0" in window.status.words.text()


def test_in_all_eight_orientations_at_odd_sizes(empty_case, tmp_path):
    patch = (241, 13, 37, 29)  # It crosses the edge of a tile.
    for orientation in range(1, 9):
        write_photo(tmp_path / "in" / f"{orientation}.png", patch, (101, 299), orientation=orientation)
    empty_case.open_paths([tmp_path / "in"])
    settle(empty_case)
    for orientation in range(1, 9):
        check(empty_case, f"{orientation}.png", patch, zoom=4)


@pytest.mark.parametrize("orientation", [1, 6])
def test_at_the_far_end_of_a_strip_of_40000_by_100(empty_case, tmp_path, orientation):
    patch = (39_901, 31, 37, 29)
    empty_case.open_paths([write_photo(tmp_path / "strip.png", patch, (100, 40_000), orientation=orientation)])
    settle(empty_case)
    check(empty_case, "strip.png", patch, zoom=4)
    empty_case.commands["fit"].trigger()
    pane = empty_case.workspace.examine.leading.pane
    assert pane.box[2] >= 40_000
    assert len(np.unique(on_screen(pane)[:, pane.width() // 2], axis=0)) > 1


def test_from_afar_the_mask_still_covers_its_region(empty_case, tmp_path):
    empty_case.open_paths([write_photo(tmp_path / "wide.png", (1501, 703, 610, 402), (1203, 2311), orientation=7)])
    settle(empty_case)
    page = examine(empty_case, "wide.png")
    page.viewing.hide(layers=False, outlines=True)
    assert page.leading.pane.magnification < 0.25
    green, pink = painted(show_only(page, PHOTO), GREEN, 60), painted(show_only(page, MASK), PINK, 60)
    assert bounds(pink) == pytest.approx(bounds(green), abs=1)


def test_tiles_that_had_to_wait_arrive(empty_case, tmp_path, monkeypatch):
    empty_case.open_paths([write_photo(tmp_path / "a.png", shape=(700, 900))])
    settle(empty_case)
    pane = examine(empty_case, "a.png").leading.pane
    monkeypatch.setattr(tiles._budget, "seconds", 0)
    pane.magnify(1)
    pane.grab()
    assert not pane.settled
    monkeypatch.setattr(tiles._budget, "seconds", tiles.FRAME_BUDGET)
    until(lambda: pane.settled)


def test_a_layer_that_cannot_be_drawn_is_said_to_be_so(analysed):
    pane = examine(analysed, "IMG_10.png").leading.pane
    pane.display(pane.shape, [replace(pane.layers[-1], shown=replace(GREENNESS, colours="from a later version"))])
    pane.grab()
    assert pane.message.startswith("This view cannot be drawn.")


def test_the_stages_change_with_the_zoom_and_a_hidden_layer_is_named(empty_case, tmp_path):
    empty_case.open_paths([write_photo(tmp_path / "a.png", shape=(900, 1400))])
    settle(empty_case)
    page = examine(empty_case, "a.png")
    page.tabs.setCurrentWidget(page.layers)
    pane, looks, explanation = page.leading.pane, page.viewing.looks, page.canvas.explanation
    looks.change(GREENNESS, visible=True)
    looks.change(RESIDUAL, visible=True)
    until(lambda: page.examination.stages)

    def titles():
        return [each.shown.title for each in page.leading.legend.layers if each.shown.kind != "mask"]

    assert titles() == ["Residual's local strength"]
    assert explanation.words.text() == page.examination.overlays.words(RESIDUAL.key)
    assert explanation.covered.text() == "Hidden under “Noise residual”: Greenness."
    assert page.layers.rows[GREENNESS.key].covered.isVisible()
    pane.magnify(1)
    assert titles() == ["Noise residual"]
    looks.change(RESIDUAL, opacity=0.5)
    assert not explanation.covered.isVisible()
    looks.change(PATTERN, visible=True)
    assert titles() == [f"Pattern ×8: {page.examination.overlays.trace}"]
    pane.magnify(4)
    assert titles() == [f"Pattern: {page.examination.overlays.trace}"]
