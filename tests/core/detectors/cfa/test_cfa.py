import cv2
import numpy as np
import pytest

from grainscope.analysis import Outcome, stages
from grainscope.evaluation.generated import Sample, generate, untouched
from grainscope.evaluation.scenes import scene
from grainscope.evaluation.sensor import develop
from grainscope.photo import Photo, read_photo
from grainscope.traces.period import Periodicity, periodicity
from tests.support import DATA, mcc, needs_real_files, run

SHAPE = (576, 768)


@pytest.mark.parametrize("period", [2, 3, 4, 6])
@pytest.mark.parametrize("edit", ["retouch", "splice-scaled"])
def test_each_period_is_told_and_an_edit_in_it_is_found(period, edit):
    edited = generate(SHAPE, 1, edit, period=period)
    analysis = run(edited.photo(), "cfa")
    assert analysis.detectors["cfa"].measurements["period"] == period
    assert mcc(analysis.mask(), edited.mask) >= 0.7


@pytest.mark.parametrize("period", [None, 2, 3, 4, 6])
def test_an_untouched_photo_has_an_empty_mask(period):
    analysis = run(generate(SHAPE, 2, period=period).photo(), "cfa")
    assert analysis.outcome is Outcome.NOTHING_FOUND
    assert not analysis.mask().any()


@pytest.mark.parametrize(("period", "size"), [(None, 12), (3, 12), (5, 10), (7, 14), (8, 16)])
def test_the_papers_block_size_follows_the_period(period, size, monkeypatch):
    monkeypatch.setattr("grainscope.detectors.cfa.detector.periodicity", lambda _: Periodicity(period))
    photo = generate((96, 128)).photo()
    assert stages(photo).block_size == run(photo, "cfa").detectors["cfa"].measurements["block_size"] == size


def test_colour_that_was_coded_at_half_size_is_no_pattern():
    pixels = generate((1152, 1536), 3).resized(0.5).pixels
    halved = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420), cv2.COLOR_YUV2RGB_I420)
    analysis = run(untouched(halved).photo(), "cfa")
    assert (analysis.outcome, analysis.detectors["cfa"].measurements["period"]) == (Outcome.NOT_TESTABLE, None)


@pytest.mark.parametrize("factor", [0.5, 0.75, 0.9])
def test_a_resized_photo_is_not_testable(factor):
    assert run(generate(SHAPE, 3).resized(factor).photo(), "cfa").outcome is Outcome.NOT_TESTABLE


@pytest.mark.parametrize("quality", [60, 80, 95])
def test_a_jpeg_grid_is_not_taken_for_a_pattern(quality):
    compressed = generate(SHAPE, 4).resized(0.5).compressed(quality)
    assert periodicity(compressed.photo()).period is None
    assert periodicity(compressed.photo(quality)).period is None


def test_the_phase_moves_with_the_mosaic():
    pixels = generate(period=2).pixels
    phases = {periodicity(untouched(each).photo()).phase for each in (pixels, pixels[:, 1:])}
    assert phases == {"green on the main diagonal", "green on the other diagonal"}


def test_a_large_part_with_a_shifted_mosaic_is_a_second_source():
    pixels = generate(SHAPE, 5, period=2).pixels
    spliced, mask = pixels.copy(), np.zeros(SHAPE, bool)
    mask[:, :280] = True
    spliced[mask] = np.roll(pixels, -1, axis=1)[mask]
    analysis = run(Sample(spliced, mask).photo(), "cfa")
    assert [(finding.layer, finding.undecided) for finding in analysis.findings] == [("cfa-source", True)]
    assert mcc(analysis.mask(), mask) > 0.9


@pytest.mark.parametrize("history", ["untouched", "moved", "resampled"])
def test_a_vivid_object_unlike_anything_else_is_judged_by_its_own_pattern(history):
    mask = cv2.circle(np.zeros(SHAPE, np.uint8), (300, 250), 110, 1, -1) > 0
    view = scene(SHAPE, np.random.default_rng(0))
    view[mask] = view[mask] * (0.3, 1.05, 0.25)
    pixels = develop(view, np.random.default_rng(0))
    if history != "untouched":
        movement = cv2.getRotationMatrix2D((300, 250), 7 * (history == "resampled"), 1)
        movement[0, 2] += 1
        pixels[mask] = cv2.warpAffine(pixels, movement, SHAPE[::-1], flags=cv2.INTER_CUBIC)[mask]
    analysis = run(untouched(pixels).photo(), "cfa")
    assert analysis.outcome is Outcome.NOTHING_FOUND if history == "untouched" else mcc(analysis.mask(), mask) > 0.85


def test_a_clipped_area_is_untestable_and_no_finding():
    pixels = generate(SHAPE, 6).pixels.copy()
    pixels[100:300, 200:500] = 255
    analysis = run(untouched(pixels).photo(), "cfa")
    assert analysis.outcome is Outcome.NOTHING_FOUND
    assert analysis.untestable.at(200, 350)


def test_sixteen_bits_give_the_same_finding():
    edited = generate(SHAPE, 1, "rerender")
    deep = run(Photo(edited.pixels.astype(np.uint16) * 257, 16), "cfa")
    assert mcc(deep.mask(), run(edited.photo(), "cfa").mask()) > 0.97


def test_a_fine_jpeg_keeps_a_strong_pattern_testable():
    edited = generate((768, 1024), 1, "splice-scaled", period=2)
    assert mcc(run(edited.photo(100), "cfa").mask(), edited.mask) > 0.7
    assert run(generate((768, 1024), 1, period=2).photo(100), "cfa").outcome is Outcome.NOTHING_FOUND


@needs_real_files
def test_no_camera_jpeg_reports_its_grid_as_a_period():
    periods = {periodicity(read_photo(path)).period for path in (DATA / "cameras/authentic").iterdir()}
    assert periods == {None, 2}
