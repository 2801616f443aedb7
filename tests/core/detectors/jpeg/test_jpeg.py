import numpy as np
import pytest

from grainscope.analysis import Outcome
from grainscope.evaluation.documents import document
from grainscope.evaluation.generated import Sample, generate, untouched
from grainscope.traces.jpeg.history import history
from tests.support import is_quiet, mcc, run

SHAPE = (512, 640)


@pytest.mark.parametrize("edit", ["splice", "clone-turned", "inpaint", "retouch", "rerender"])
def test_an_edit_saved_without_loss_leaves_the_lattice(edit):
    edited = generate(SHAPE, 1, edit, camera_quality=92)
    analysis = run(edited.photo(), "jpeg")
    assert {finding.layer for finding in analysis.findings} == {"jpeg-lattice"}
    assert mcc(analysis.mask(), edited.mask) > 0.9


@pytest.mark.parametrize("quality", [98, 99])
def test_a_smooth_fill_in_a_very_fine_jpeg_is_found(quality):
    edited = generate(SHAPE, 1, "inpaint", camera_quality=quality)
    assert mcc(run(edited.photo(), "jpeg").mask(), edited.mask) > 0.85


def test_an_edit_saved_as_a_finer_jpeg_was_compressed_only_once():
    edited = generate(SHAPE, 1, "splice-scaled", camera_quality=85)
    analysis = run(edited.photo(96), "jpeg")
    assert {finding.layer for finding in analysis.findings} == {"jpeg-double"}
    assert mcc(analysis.mask(), edited.mask) > 0.8


@pytest.mark.parametrize("second", [None, 70, 90, 97])
@pytest.mark.parametrize("first", [75, 90, 98])
def test_saving_again_is_no_finding(first, second):
    assert is_quiet(run(generate(SHAPE, 2, camera_quality=first).photo(second), "jpeg"))


def test_the_steps_of_an_earlier_compression_are_read_from_the_pixels():
    sample = generate(SHAPE, 3)
    table = sample.photo(90).jpeg.tables[0].ravel()
    steps = history(sample.compressed(90).photo()).lattice.steps
    assert np.count_nonzero(steps) >= 15
    assert (steps[steps > 0] == table[steps > 0]).all()


def test_a_cropped_photo_is_tested_on_its_own_grid():
    edited = generate(SHAPE, 1, "retouch", camera_quality=92)
    cropped = Sample(edited.pixels[3:-1, 6:-7], edited.mask[3:-1, 6:-7])
    analysis = run(cropped.photo(), "jpeg")
    assert history(cropped.photo()).origin == (5, 2)
    assert mcc(analysis.mask(), cropped.mask) > 0.9
    assert "cropping" in " ".join(analysis.history)


@pytest.mark.parametrize("quality", [None, 98])
def test_a_part_pasted_from_a_jpeg_brings_a_foreign_grid(quality):
    pixels, mask = generate(SHAPE, 4).pixels.copy(), np.zeros(SHAPE, bool)
    mask[101:341, 203:443] = True
    pixels[101:341, 203:443] = generate(SHAPE, 5, camera_quality=80).pixels[:240, :240]
    analysis = run(Sample(pixels, mask).photo(quality), "jpeg")
    assert {finding.layer for finding in analysis.findings} == {"jpeg-foreign"}
    assert mcc(analysis.mask(), mask) > 0.8


def test_a_paste_in_the_middle_whose_grid_meets_the_corner_is_found():
    pixels, mask = generate((1024, 1280), 4).resized(0.5).pixels.copy(), np.zeros(SHAPE, bool)
    mask[136:336, 200:440] = True
    pixels[136:336, 200:440] = generate(SHAPE, 5, camera_quality=80).pixels[:200, :240]
    assert mcc(run(untouched(pixels).photo(), "jpeg").mask(), mask) > 0.9


def test_a_photo_that_was_never_compressed_is_not_testable():
    assert run(generate(SHAPE, 6).photo(), "jpeg").outcome is Outcome.NOT_TESTABLE


def test_clipping_is_no_finding():
    bright = np.minimum(generate(SHAPE, 7).pixels * 2.2, 255).astype(np.uint8)
    analysis = run(untouched(bright).compressed(85).photo(), "jpeg")
    assert is_quiet(analysis)


def test_a_photo_that_was_compressed_once_is_not_testable():
    assert run(generate(SHAPE, 6).photo(95), "jpeg").outcome is Outcome.NOT_TESTABLE


def test_a_replaced_background_is_found_with_the_guest_undecided():
    host = generate(SHAPE, 1, camera_quality=85).pixels
    mask = np.ones(SHAPE, bool)
    mask[200:, 150:480] = False
    spliced = np.where(mask[..., None], generate((1024, 1280), 2).resized(0.5).pixels, host)
    analysis = run(Sample(spliced, mask).photo(), "jpeg")
    assert [finding.undecided for finding in analysis.findings] == [True]
    assert mcc(analysis.mask(), mask) > 0.9


@pytest.mark.parametrize("seed", [0, 4, 9])
def test_a_rewritten_word_is_found_and_its_twin_is_quiet(seed):
    edited, twin = (document(np.random.default_rng(seed), rewritten=each) for each in (True, False))
    assert mcc(run(edited.photo(95), "jpeg").mask(), edited.mask) > 0.75
    assert run(twin.photo(95), "jpeg").outcome is Outcome.NOTHING_FOUND


def test_a_small_photos_first_table_is_completed_from_the_standard_ones():
    sample = generate((256, 384), 3)
    table = sample.photo(80).jpeg.tables[0].ravel()
    first = history(sample.compressed(80).photo(92)).double.first
    assert np.count_nonzero(first) > 40
    assert np.mean(first[first > 0] == table[first > 0]) > 0.9
