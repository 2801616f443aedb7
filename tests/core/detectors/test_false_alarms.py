import cv2
import numpy as np
import pytest

from grainscope.analysis import analyze, analyze_file
from grainscope.evaluation.generated import generate, untouched
from grainscope.photo import decode_photo
from tests.generated_pictures import LIVES, UNTOUCHED, untouched_file
from tests.support import DATA, needs_real_files


@pytest.mark.parametrize("life", LIVES)
@pytest.mark.parametrize("name", UNTOUCHED)
def test_no_generated_untouched_picture_is_flagged(name, life):
    analysis = analyze(decode_photo(untouched_file(name, life)))
    assert analysis.outcome in ("nothing_found", "not_testable"), analysis.findings


@needs_real_files
@pytest.mark.parametrize("folder", ["casia2", "coverage", "columbia"])
def test_no_small_real_untouched_photo_is_flagged(folder):
    assert not [path.name for path in (DATA / folder / "authentic").iterdir() if analyze_file(path).findings]


def tone_curve(pixels):
    levels = pixels / 255
    return levels + 0.6 * levels * (0.35 - levels).clip(0)


def vignette(pixels):
    down, across = np.mgrid[-1 : 1 : pixels.shape[0] * 1j, -1 : 1 : pixels.shape[1] * 1j]
    return pixels / 255 * (1 - 0.05 * (down**2 + across**2) ** 2)[..., None]


def lens_correction(pixels):
    centre = np.array(pixels.shape[:2], np.float32)[:, None, None] / 2
    places = np.indices(pixels.shape[:2], np.float32) - centre
    down, across = places * (1 - 0.004 * (places**2).sum(axis=0) / (centre**2).sum()) + centre
    return cv2.remap(pixels, across, down, cv2.INTER_CUBIC) / 255


@pytest.mark.parametrize("camera_quality", [None, 90])
@pytest.mark.parametrize("adjust", [tone_curve, vignette, lens_correction])
def test_adjusting_the_whole_photo_is_no_finding(adjust, camera_quality):
    adjusted = adjust(generate((576, 768), 1, camera_quality=camera_quality).pixels)
    assert not analyze(untouched((adjusted * 255).round().astype(np.uint8)).photo()).findings
