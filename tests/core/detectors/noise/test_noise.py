import cv2
import numpy as np
import pytest

from grainscope.analysis import Outcome
from grainscope.evaluation.generated import Sample, untouched
from tests.generated_pictures import landscape
from tests.support import mcc, run

SHAPE = (768, 1024)


def disc():
    return cv2.circle(np.zeros(SHAPE, np.uint8), (480, 400), 170, 1, -1) > 0


def blurred(pixels, share):
    return (share[..., None] * cv2.GaussianBlur(pixels, (0, 0), 1.8) + (1 - share[..., None]) * pixels).astype(np.uint8)


@pytest.mark.parametrize("quality", [None, 92])
def test_a_blurred_region_is_found(quality):
    edited = Sample(blurred(landscape(1, SHAPE), disc().astype(float)), disc())
    assert mcc(run(edited.photo(quality), "noise").mask(), edited.mask) > 0.9


def test_an_inpainted_region_is_found():
    filled = cv2.inpaint(landscape(2, SHAPE), disc().astype(np.uint8), 3, cv2.INPAINT_TELEA)
    assert mcc(run(Sample(filled, disc()).photo(92), "noise").mask(), disc()) > 0.9


def test_focus_that_fades_is_no_finding():
    share = cv2.GaussianBlur(disc().astype(float), (0, 0), 70)
    assert run(untouched(blurred(landscape(1, SHAPE), share)).photo(), "noise").outcome is Outcome.NOTHING_FOUND


def test_a_smooth_object_is_no_finding():
    pixels = landscape(1, SHAPE)
    pixels[disc()] = np.random.default_rng(0).normal((200, 60, 50), 0.7, (disc().sum(), 3))
    assert run(untouched(pixels).photo(), "noise").outcome is Outcome.NOTHING_FOUND


def test_a_photo_without_noise_is_not_testable():
    smooth = cv2.GaussianBlur(landscape(1, SHAPE), (0, 0), 6)
    assert run(untouched(smooth).photo(), "noise").outcome is Outcome.NOT_TESTABLE
