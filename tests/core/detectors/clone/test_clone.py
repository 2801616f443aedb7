"""The clone detector, on scripted copies in generated pictures."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from grainscope.analysis import analyze
from grainscope.decision.calibration import shipped
from grainscope.detectors.clone.detector import MOST_DRAWN
from grainscope.errors import Cancelled
from grainscope.evaluation.edits import blend
from grainscope.model.condition import Condition
from grainscope.model.orientation import as_stored
from grainscope.model.outcome import Outcome
from grainscope.model.settings import Settings
from grainscope.photo import Photo, decode_photo, read_photo
from grainscope.runtime.work import unwatched
from tests import generated_pictures as pictures
from tests.support import DATA, needs_real_files

SHAPE = (480, 640)
SOURCE, TARGET = (150, 160), (461, 303)
SCENE = pictures.landscape(1, SHAPE)


def pasted(scene=SCENE, source=SOURCE, target=TARGET, degrees=0, scale=1.0, mirrored=False, gain=1.0, radius=70):
    """The scene with a round copy, and the copy's mask."""
    matrix = cv2.getRotationMatrix2D((0, 0), -degrees, scale) * [-1 if mirrored else 1, 1, 1]
    matrix[:, 2] = target - matrix[:, :2] @ source
    moved = pictures.as_bytes(gain * cv2.warpAffine(scene, matrix, scene.shape[1::-1], flags=cv2.INTER_CUBIC))
    mask = disc(target, radius, scene.shape[:2])
    return np.where(mask[..., None], moved, scene), mask


def disc(centre, radius, shape=SHAPE):
    return cv2.circle(np.zeros(shape, np.uint8), centre, round(radius), 1, cv2.FILLED) > 0


def run(photo, progress=unwatched):
    photo = photo if isinstance(photo, Photo) else Photo(np.ascontiguousarray(photo))
    return analyze(photo, Settings(("clone",)), progress).detectors["clone"]


def iou(outline, mask):
    marked = outline.mask_in((0, 0, *mask.shape[::-1]))
    return (marked & mask).sum() / (marked | mask).sum()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({}, "linked region, down to its pixel noise"),
        ({"degrees": 35}, "(turned 35° clockwise)"),
        ({"degrees": 180}, "turned 180°"),
        ({"scale": 1.3}, "(at 130% of its size)"),
        ({"scale": 0.75, "degrees": -100}, "(turned 100° anticlockwise, at 75% of its size)"),
        ({"mirrored": True}, "(mirrored)"),
        ({"gain": 0.7}, "appears to be the copy"),
    ],
)
def test_a_copy_is_outlined_linked_to_its_source_and_described(change, words):
    picture, mask = pasted(**change)
    result = run(picture)
    [finding] = result.findings
    assert result.outcome is Outcome.INCONSISTENT
    assert not finding.undecided
    assert iou(finding.outline, mask) > 0.93
    assert iou(finding.linked, disc(SOURCE, 70 / change.get("scale", 1))) > 0.9
    assert words in finding.statement


@settings(max_examples=8)
@given(st.floats(-180, 180), st.floats(0.8, 1.3), st.booleans())
def test_any_copy_survives_a_messenger(degrees, scale, mirrored):
    picture, mask = pasted(degrees=degrees, scale=scale, mirrored=mirrored, gain=0.7)  # a plain seam all round
    [finding] = run(decode_photo(pictures.as_file(picture, 0.8, 70))).findings
    assert not finding.undecided
    assert iou(finding.outline, cv2.resize(mask.view(np.uint8), None, fx=0.8, fy=0.8) > 0) > 0.88


def test_a_copy_of_bare_noise_is_found_but_cannot_be_told_from_its_source():
    wall = pictures.as_bytes(np.random.default_rng(0).normal(150, 2, (*SHAPE, 3)))
    picture, mask = pasted(wall)
    [finding] = run(picture).findings
    regions = sorted((finding.outline, finding.linked), key=lambda region: region.box)
    assert finding.undecided
    assert "cannot tell" in finding.statement
    assert iou(regions[0], disc(SOURCE, 70)) > 0.85
    assert iou(regions[1], mask) > 0.85


def test_a_healed_copy_is_found_and_its_source_is_never_accused():
    brush = disc(SOURCE, 70).astype(np.uint8) * 255
    [finding] = run(cv2.seamlessClone(SCENE, SCENE, brush, TARGET, cv2.NORMAL_CLONE)).findings
    suspects = (finding.outline, finding.linked) if finding.undecided else (finding.outline,)
    assert max(iou(region, disc(TARGET, 70)) for region in suspects) > 0.8


@pytest.mark.parametrize("screenshot", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_feathered_copy_is_never_taken_for_the_source(seed, screenshot):
    scene = pictures.landscape(seed, SHAPE)
    moved = np.roll(scene, (TARGET[1] - SOURCE[1], TARGET[0] - SOURCE[0]), axis=(0, 1))
    picture, scale = blend(scene, moved, disc(TARGET, 70) * np.uint8(255), feather=6), 0.8 if screenshot else 1
    [finding] = run(cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)).findings
    assert finding.undecided or finding.outline.box[0] > 250


def test_a_small_copy_in_a_small_photo_is_found():
    picture, mask = pasted(radius=18)
    [finding] = run(picture).findings
    assert max(iou(region, mask) for region in finding.marked) > 0.7


def test_two_copies_of_one_source_are_two_findings():
    once, first = pasted(radius=60)
    twice, second = pasted(once, target=(420, 110), radius=60)
    findings = run(twice).findings
    assert len(findings) == 2
    assert all(max(iou(finding.outline, mask) for finding in findings) > 0.9 for mask in (first, second))


def test_the_maps_mark_both_regions_and_what_is_blank():
    picture, _ = pasted()
    picture[380:, :200] = 255
    result = run(picture)
    [layer] = result.layers
    assert min(layer.map.at(*TARGET[::-1]), layer.map.at(*SOURCE[::-1])) > 0.5 > layer.map.at(20, 600)
    assert layer.spec.key == result.findings[0].layer
    assert result.untestable.at(440, 80)
    assert not result.untestable.at(*TARGET[::-1])


@pytest.mark.parametrize("life", ["png", "messenger"])
@pytest.mark.parametrize("name", pictures.UNTOUCHED)
def test_innocent_repetition_is_not_reported(name, life):
    result = run(decode_photo(pictures.untouched_file(name, life)))
    assert not result.findings
    assert result.outcome is Outcome.NOTHING_FOUND or name in ("document", "scanned_document", "screenshot")


def test_a_picture_that_is_mostly_drawn_is_not_testable_and_a_perfect_copy_on_such_a_page_would_be_no_finding():
    picture, _ = pasted()
    assert (
        run(np.pad(picture, ((0, 0), (0, 2 * SHAPE[1]), (0, 0)), constant_values=230)).outcome is Outcome.NOT_TESTABLE
    )
    model = shipped().models["clone-match"]
    best = {name: term.knots[np.argmax(term.values)] for name, term in model.terms.items()}
    assert model.score(best | {"graphic": MOST_DRAWN}) < shipped().reference(Condition.PAGE).finding_threshold


def test_a_darkened_copy_is_outlined_alike_whichever_side_the_search_starts_from():
    picture, mask = pasted(degrees=25)
    picture[mask] //= 2
    for turn in (np.s_[:, :], np.s_[::-1, ::-1]):
        [finding] = run(picture[turn].copy()).findings
        assert max(iou(outline, mask[turn]) for outline in finding.marked) > 0.9


@pytest.mark.parametrize("quality", [None, 85])
@pytest.mark.parametrize(("pattern", "seed"), [(pictures.brick_wall, 2), (pictures.tiles, 2)])
def test_a_few_periods_of_a_pattern_within_a_photo_are_not_reported(pattern, seed, quality):
    picture = pictures.landscape(2)
    picture[300:650, 200:800] = pattern(seed, (350, 600))
    assert run(decode_photo(pictures.as_file(picture, 1, quality))).outcome is Outcome.NOTHING_FOUND


def test_identical_objects_with_their_own_noise_are_not_reported():
    picture, _ = pasted(cv2.GaussianBlur(SCENE, (0, 0), 0.7))
    noise = np.random.default_rng(0).normal(0, 1.5, picture.shape)
    assert run(pictures.as_bytes(picture + noise)).outcome is Outcome.NOTHING_FOUND


@pytest.mark.parametrize("orientation", range(2, 9))
def test_the_stored_orientation_changes_nothing(orientation):
    picture, mask = pasted(SCENE[:401, :603], degrees=20)
    photo = Photo(np.ascontiguousarray(as_stored(picture, orientation)), orientation=orientation)
    result = run(photo)
    [finding] = result.findings
    assert iou(finding.outline, mask) > 0.93
    assert "turned 20° clockwise" in finding.statement
    assert (result.score.full(mask.shape)[mask] > 0.5).mean() > 0.95


@pytest.mark.parametrize("convert", [lambda rgb: rgb * np.uint16(257), lambda rgb: rgb[..., 1:2]], ids=["16", "grey"])
def test_deep_and_grey_photos_work_alike(convert):
    picture, mask = pasted(degrees=10)
    [finding] = run(convert(picture)).findings
    assert iou(finding.outline, mask) > 0.93


def test_a_large_photo_is_searched_reduced_and_outlined_at_full_size():
    picture, mask = pasted(pictures.landscape(3, (2000, 3400)), (600, 700), (2501, 1203), degrees=-12, radius=300)
    [finding] = run(picture).findings
    assert iou(finding.outline, mask) > 0.98


def test_a_small_moved_copy_is_found_in_a_large_photo():
    picture, mask = pasted(pictures.landscape(3, (2000, 3400)), (600, 700), (2501, 1203), radius=45)
    [finding] = run(decode_photo(pictures.as_file(picture, 1, 92))).findings
    assert iou(finding.outline, mask) > 0.9


def test_a_strip_is_searched_along_its_length():
    strip = pictures.landscape(5, (100, 40_000))
    strip[10:90, 39_701:39_901] = strip[10:90, 100:300]
    [finding] = run(strip).findings
    assert sorted(region.box[0] // 400 for region in (finding.outline, finding.linked)) == [0, 99]


def test_what_the_file_lacks_is_untestable_and_never_a_finding():
    picture, _ = pasted()
    missing = np.zeros(SHAPE, bool)
    missing[:, 360:] = True
    result = run(Photo(picture, missing=missing))
    assert result.outcome is Outcome.NOTHING_FOUND
    assert result.untestable.at(*TARGET[::-1])


@pytest.mark.parametrize("picture", [SCENE[:1, :1], SCENE[:40], np.full((300, 300, 3), 90, np.uint8)])
def test_tiny_and_blank_photos_are_not_testable(picture):
    assert run(picture).outcome is Outcome.NOT_TESTABLE


@given(st.integers(64, 150), st.integers(64, 150), st.sampled_from([1, 3, 16, 50]), st.integers(0, 99))
def test_odd_pictures_never_break_it(rows, columns, block, seed):
    levels = np.random.default_rng(seed).integers(0, 256, (150 // block + 1, 150 // block + 1, 1), np.uint8)
    result = run(levels.repeat(block, axis=0).repeat(block, axis=1)[:rows, :columns])
    assert result.outcome is (Outcome.NOTHING_FOUND if block < 8 else Outcome.NOT_TESTABLE)


def test_concurrent_runs_give_the_same_result():
    picture, _ = pasted(degrees=50)
    with ThreadPoolExecutor(3) as pool:
        findings = [result.findings[0] for result in pool.map(run, [picture] * 3)]
    for one, other in pairwise(findings):
        assert (one.outline.to_json(), one.strength) == (other.outline.to_json(), pytest.approx(other.strength))


def test_progress_rises_and_can_cancel():
    shares = []
    run(pasted()[0], shares.append)
    assert np.diff(shares).min() > -1e-9
    assert shares[-1] == 1

    def cancel(share):
        if share > 0.6:
            raise Cancelled

    with pytest.raises(Cancelled):
        run(pasted()[0], cancel)


@needs_real_files
@pytest.mark.parametrize("name", ["6t", "22t", "74t"])
def test_a_real_copy_among_look_alikes_is_found_and_never_named_wrongly(name):
    [finding] = run(read_photo(DATA / "coverage/forged" / f"{name}.tif")).findings
    copy = np.array(Image.open(DATA / "coverage/masks" / f"{name}.png").convert("L")) > 0
    assert max(iou(outline, copy) for outline in finding.marked) > 0.85


@needs_real_files
def test_a_real_copy_with_a_plain_seam_is_named():
    [finding] = run(read_photo(DATA / "coverage/forged/64t.tif")).findings
    assert not finding.undecided
    assert iou(finding.outline, np.array(Image.open(DATA / "coverage/masks/64t.png").convert("L")) > 0) > 0.85


@needs_real_files
@pytest.mark.parametrize("name", ["2", "70", "90"])
def test_real_look_alikes_are_not_reported(name):
    assert run(read_photo(DATA / "coverage/authentic" / f"{name}.tif")).outcome is Outcome.NOTHING_FOUND
