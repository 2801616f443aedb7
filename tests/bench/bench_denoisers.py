"""Our denoisers beside scikit-image's, and the whole sweep of `select-denoiser`, on one photo.

usage: python tests/bench/bench_denoisers.py PHOTO
"""

import sys
import time
import warnings
from functools import partial

import numpy as np
from skimage.restoration import denoise_tv_chambolle, denoise_wavelet

from grainscope.methods.paper.denoisers import parse_denoiser
from grainscope.methods.paper.residual import residual
from grainscope.methods.paper.selection import sweep
from grainscope.photo import read_photo

THEIRS = {
    "tv": partial(denoise_tv_chambolle, weight=0.002, eps=0.001),
    "wavelet": partial(denoise_wavelet, sigma=0.034, wavelet="bior4.4", wavelet_levels=1),
}


def timed(work, *arguments):
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def main(path):
    warnings.filterwarnings("ignore", "Wavelet thresholding was designed")
    photo = read_photo(path)
    plane, out = photo.pixels[..., 0] / photo.white, np.empty(photo.shape, np.float32)
    for name, denoise in THEIRS.items():
        residual(photo.pixels, 0, parse_denoiser(name), out)  # Loads the compiled loops.
        ours, our_time = timed(residual, photo.pixels, 0, parse_denoiser(name), out)
        theirs, their_time = timed(denoise, plane)
        difference = np.abs(plane - theirs - ours / 255).max()
        print(f"{name:8} {their_time / our_time:5.1f} times as fast ({our_time:.2f} s); differs by {difference:.0e}")
    trials, seconds = timed(sweep, photo)
    print(f"sweep    {len(trials):,} settings in {seconds:.0f} s")


if __name__ == "__main__":
    main(sys.argv[1])
