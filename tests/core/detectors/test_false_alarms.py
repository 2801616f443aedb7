import cv2
import numpy as np
import pytest

from grainscope.analysis import analyze, analyze_file
from grainscope.evaluation.generated import generate, untouched
from grainscope.evaluation.scenes import scene
from grainscope.evaluation.sensor import develop
from grainscope.photo import decode_photo
from tests.generated_pictures import LIVES, UNTOUCHED, untouched_file
from tests.support import DATA, is_quiet, mcc, needs_real_files, run


@pytest.mark.parametrize("life", LIVES)
@pytest.mark.parametrize("name", UNTOUCHED)
def test_no_generated_untouched_picture_is_flagged(name, life):
    analysis = analyze(decode_photo(untouched_file(name, life)))
    assert analysis.outcome in ("nothing_found", "not_testable"), analysis.findings


@needs_real_files
@pytest.mark.parametrize("folder", ["casia2", "coverage", "columbia"])
def test_no_small_real_untouched_photo_is_flagged(folder):
    assert not [path.name for path in (DATA / folder / "authentic").iterdir() if not is_quiet(analyze_file(path))]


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
    assert is_quiet(analyze(untouched((adjusted * 255).round().astype(np.uint8)).photo()))


def with_object(seed, tint):
    """A scene with an ellipse whose channels are multiplied by `tint`."""
    view = scene((576, 768), np.random.default_rng(seed))
    inside = cv2.ellipse(np.zeros(view.shape[:2], np.uint8), (300, 250), (170, 120), 20, 0, 360, 1, -1) > 0
    view[inside] = (view[inside] * tint).clip(0, 255)
    return cv2.GaussianBlur(view, (0, 0), 0.8)


def toned(pixels, tone):
    return (cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[..., None] * np.array(tone)).round().astype(np.uint8)


@pytest.mark.parametrize("tone", [(1, 1, 1), (1, 0.88, 0.7)], ids=["grey", "sepia"])
@pytest.mark.parametrize("seed", range(4))
def test_a_vivid_object_is_no_finding_once_its_colour_is_gone(seed, tone):
    shot = develop(with_object(seed, (1.3, 0.25, 0.2)), np.random.default_rng(seed))
    assert is_quiet(run(untouched(toned(shot, tone)).photo(), "cfa"))


def test_a_clipped_colour_is_no_finding_once_it_is_grey():
    shot = untouched(develop(with_object(0, (3, 0, 0)), np.random.default_rng(0))).compressed(92)
    assert is_quiet(run(untouched(toned(shot.pixels, (1, 1, 1))).photo(), "jpeg"))


@pytest.mark.parametrize("camera_quality", [None, 92])
def test_an_edit_in_a_grey_photo_is_still_found(camera_quality):
    edited = generate((576, 768), 1, "retouch", period=2, camera_quality=camera_quality)
    analysis = run(untouched(toned(edited.pixels, (1, 1, 1))).photo(), "jpeg" if camera_quality else "cfa")
    assert mcc(analysis.mask(), edited.mask) > 0.8


@pytest.mark.parametrize(("camera_quality", "distortion"), [(None, -0.03), (95, -0.015)])
def test_the_middle_that_a_lens_correction_spares_is_no_finding(camera_quality, distortion):
    camera = np.array([[1536, 0, 768], [0, 1536, 512], [0, 0, 1.0]])
    pixels = generate((1024, 1536), 0, camera_quality=camera_quality).pixels
    corrected = cv2.undistort(pixels, camera, np.array([distortion, 0, 0, 0]))
    assert is_quiet(run(untouched(corrected).photo(), "cfa", "jpeg"))
