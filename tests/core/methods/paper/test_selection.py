import numpy as np
import pytest
from skimage.restoration import denoise_tv_chambolle

from grainscope.evaluation.generated import generate
from grainscope.methods.paper.denoisers import parse_denoiser
from grainscope.methods.paper.selection import Trial, best, best_denoiser, sweep
from grainscope.methods.paper.stages import compute_stages
from grainscope.photo import Photo


def test_rho_on_patches_is_near_that_of_the_whole_photo():
    pixels = generate((192, 256), period=2).pixels
    green = pixels[..., 1] / 255
    residual = green - denoise_tv_chambolle(green, weight=0.002, eps=0.001)
    even = np.indices(green.shape).sum(axis=0) % 2 == 0
    interpolated, sensed = sorted([residual[even].std(), residual[~even].std()])
    trials = {str(trial.denoiser): trial for trial in sweep(Photo(pixels), [0.01])}
    assert trials["tv:weight=0.002"].rho == pytest.approx(sensed / interpolated, rel=0.05)
    assert len(trials) == 10 + 4 + 6 * 5


def test_rho_is_one_without_a_mosaic():
    resized = generate((300, 400), period=2).resized(0.7).photo()
    assert best(sweep(resized, [0.01])).rho < 1.05


def test_a_denoiser_that_removes_nothing_does_not_win():
    real, idle = Trial(parse_denoiser("tv"), 1.2, 0.5), Trial(parse_denoiser("bilateral:sigma=0.001"), 1.5, 0.001)
    assert best([idle, real]) is real


def test_auto_says_what_it_chose():
    photo = generate((128, 128), period=2).photo()
    assert compute_stages(photo, 12, "auto").denoiser == best_denoiser(photo) != parse_denoiser("auto")
