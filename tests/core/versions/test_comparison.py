import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grainscope.model.analysis import Analysis
from grainscope.model.finding import Finding
from grainscope.model.orientation import as_stored, upright
from grainscope.model.outcome import Outcome
from grainscope.model.outline import Outline
from grainscope.model.settings import Settings
from grainscope.photo import Photo, decode_photo
from grainscope.photo.registration import corners, mapped
from grainscope.photo.video_frame import frame_file
from grainscope.versions import wording
from grainscope.versions.comparison import compare
from grainscope.versions.result import Comparison, Ground, Relation
from tests.shots import BOX, edited, file_of, on_a_screen, photo_of, resized, scene, shot, taken_at

LIGHT = scene(1)
SHOT = shot(LIGHT)
SOURCE = photo_of(SHOT, 95)


def compared(pixels, quality=85, reference=SOURCE):
    return compare(reference, photo_of(pixels, quality)).comparison


def box_mask(box, shape):
    mask = np.zeros(shape, bool)
    mask[box[1] : box[1] + box[3], box[0] : box[0] + box[2]] = True
    return mask


def overlap(mask, truth):
    return ((mask > 0) & truth).sum() / ((mask > 0) | truth).sum()


def vignetted(pixels):
    y, x = np.ogrid[-1:1:360j, -1:1:480j]
    return (pixels * (1 - 0.25 * (x * x + y * y))[..., None]).astype(np.uint8)


@pytest.mark.parametrize(
    ("pixels", "words"),
    [
        (resized(SHOT, 0.4), "shrunk to 40%"),
        (resized(SHOT, 1.5), "enlarged to 150%"),
        (SHOT[:, 120:], "cropped at the left (25%)"),
        (SHOT[:, ::-1], "mirrored"),
        (np.rot90(SHOT, -1), "turned by 90° clockwise"),
        ((255 * (SHOT / 255) ** 0.7).astype(np.uint8), "brighter"),
        (cv2.cvtColor(SHOT, cv2.COLOR_RGB2GRAY), "without colour"),
        (cv2.GaussianBlur(SHOT, (0, 0), 1.5), "softer"),
        (vignetted(SHOT), "darker"),
        (on_a_screen(SHOT), "set within bars or a border"),
        (
            np.pad(SHOT[40:-40, 40:-40], ((40, 40), (40, 40), (0, 0)), constant_values=255),
            "set within bars or a border",
        ),
    ],
    ids=["small", "large", "crop", "mirror", "turn", "curve", "grey", "soft", "vignette", "screenshot", "frame"],
)
def test_a_change_to_the_whole_picture_is_named_and_is_no_difference(pixels, words):
    found = compared(pixels)
    assert (found.outcome, found.regions) == (Relation.SAME, ())
    assert words in wording.changes(found)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(1, 8), st.floats(0.55, 1), st.integers(0, 100), st.integers(0, 60))
def test_an_edit_is_outlined_through_any_turn_size_and_crop(turn, factor, left, top):
    def copied(pixels):
        return np.ascontiguousarray(upright(resized(pixels[top:, left:], factor), turn))

    found = compared(copied(edited(SHOT)), 75)
    assert found.ground is Ground.EDIT
    assert overlap(found.mask(), copied(box_mask(BOX, SHOT.shape[:2]).astype(np.uint8) * 255) > 127) > 0.85


def test_a_straightened_copy_is_aligned_to_a_tenth_of_a_pixel():
    truth = np.vstack([cv2.getRotationMatrix2D((200.3, 150.7), 4, 1.1), [0, 0, 1]])
    found = compared(cv2.warpAffine(SHOT, truth[:2], (380, 280), flags=cv2.INTER_LANCZOS4), 92)
    assert found.outcome is Relation.SAME
    assert np.abs(mapped(found.transform, corners((280, 380))) - mapped(truth, corners((280, 380)))).max() < 0.1


def test_a_caption_that_both_have_is_compared():
    first, second = (np.pad(SHOT, ((70, 0), (0, 0), (0, 0)), constant_values=255) for _ in range(2))
    for pixels, words in (first, "Paid 100"), (second, "Paid 900"):
        cv2.putText(pixels, words, (20, 45), cv2.FONT_HERSHEY_SIMPLEX, 1, (0, 0, 0), 2)
    assert [region.outline.box[1] < 70 for region in compared(second, reference=photo_of(first)).regions] == [True]


def test_how_a_file_stores_its_pixels_makes_no_difference():
    stored = np.ascontiguousarray(as_stored(edited(SHOT), 6)).astype(np.uint16) * 257
    found, plain = (compare(SOURCE, each).comparison for each in (Photo(stored, 16, 6), Photo(edited(SHOT))))
    assert plain.regions
    assert np.array_equal(found.mask(), plain.mask())


def test_what_a_file_lacks_is_no_difference():
    missing = box_mask((0, 260, 480, 100), SHOT.shape[:2])
    cut = Photo(np.where(missing[..., None], np.uint8(128), edited(SHOT, (50, 280, 70, 50))), missing=missing)
    assert compare(SOURCE, cut).comparison.outcome is Relation.SAME


def test_the_next_shot_from_a_tripod_is_told_by_its_grain():
    assert compared(edited(shot(LIGHT, seed=1)), 95).ground is Ground.GRAIN


def test_the_next_shot_from_a_hand_is_told_by_its_parallax():
    moved = np.vstack([np.roll(LIGHT[:180], 2, axis=1), np.roll(LIGHT[180:], 4, axis=1)])
    assert compared(edited(shot(moved, seed=1)), 60).ground is Ground.VIEWPOINT


def test_recorded_moments_count_only_where_the_grain_is_not_shared():
    first, later = photo_of(SHOT, exif=taken_at("10:00:00")), taken_at("10:00:01")
    assert compare(first, photo_of(edited(SHOT), exif=later)).comparison.ground is Ground.EDIT
    smooth = photo_of(edited(LIGHT.astype(np.uint8)), exif=later)
    assert compare(first, smooth).comparison.ground is Ground.MOMENT


def test_two_frames_of_a_video_never_differ():
    frames = (decode_photo(frame_file(pixels, number, 0.0)) for number, pixels in enumerate((SHOT, edited(SHOT))))
    assert compare(*frames).comparison.outcome is Relation.SIMILAR


def test_a_shared_watermark_relates_nothing():
    marked = [shot(scene(seed), seed) for seed in (3, 4)]
    for pixels in marked:
        pixels[300:350, 10:130] = SHOT[100:150, 100:220]
    assert compared(marked[1], reference=photo_of(marked[0])).outcome in (Relation.UNRELATED, Relation.SIMILAR)


def test_a_part_pasted_into_another_picture_is_outlined():
    other = shot(scene(5), 5)
    other[20:170, 30:210] = SHOT[150:300, 200:380]
    found = compared(other, 95)
    assert found.ground is Ground.CUT_OUT
    assert overlap(found.mask(), box_mask((30, 20, 180, 150), SHOT.shape[:2])) > 0.8


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (20, 20), (200, 300)])
def test_a_tiny_or_blank_picture_is_not_testable(shape):
    blank = Photo(np.full((*shape, 3), 90, np.uint8))
    for pair in (SOURCE, blank), (blank, SOURCE):
        assert compare(*pair).comparison.outcome is Relation.NOT_TESTABLE


def test_another_scene_is_unrelated():
    assert compared(shot(scene(2), seed=2)).outcome is Relation.UNRELATED


def test_the_source_is_named_only_if_every_sign_agrees():
    small = photo_of(resized(SHOT, 0.5))
    assert compare(SOURCE, small).comparison.nearer == "reference"
    assert compare(small, SOURCE).comparison.nearer == "questioned"
    assert compare(small, photo_of(resized(small.pixels, 2), None)).comparison.nearer is None
    mixed = compare(small, photo_of(SHOT[:, 120:])).comparison
    assert "cannot be told: the reference shows more of the scene, but" in wording.nearer_sentence(mixed)


def test_the_side_whose_traces_break_in_the_region_is_further_from_the_source():
    clean = Analysis(Outcome.NOTHING_FOUND, "", Settings(), {}, width=480, height=360)
    flagged = replace(clean, findings=(Finding(Outline.of(box_mask(BOX, (360, 480))), "", "", 2, "", ()),))
    examined = compare(Photo(edited(SHOT)), Photo(SHOT))
    assert examined.with_traces(flagged, clean).comparison.nearer == "questioned"
    assert examined.with_traces(clean, clean).comparison.nearer is None


def test_a_result_survives_json():
    found = compared(edited(SHOT)[:, 60:])
    stored = json.loads(json.dumps(found.to_json()))
    again = Comparison.from_json(stored)
    assert json.loads(json.dumps(again.to_json())) == stored
    assert np.array_equal(again.mask(), found.mask())
    assert wording.sentences(again) == wording.sentences(found)


def test_the_grey_of_a_cut_off_file_is_neither_crop_nor_bar():
    data = file_of(SHOT, 90)
    found = compare(SOURCE, decode_photo(data[: len(data) * 2 // 3])).comparison
    assert found.outcome is Relation.SAME
    assert wording.changes(found) == []


def test_only_the_others_own_compression_tells_which_came_first():
    first = photo_of(SHOT, 70)
    second, sibling = photo_of(first.pixels, 95), photo_of(SHOT, 85)
    assert compare(first, second).comparison.nearer == "reference"
    assert compare(second, first).comparison.nearer == "questioned"
    assert compare(second, sibling).comparison.nearer is None
