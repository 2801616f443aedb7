import numpy as np

from grainscope.analysis import Outcome
from grainscope.evaluation.edits import blob
from grainscope.evaluation.generated import Sample, generate, untouched
from grainscope.traces.jpeg.bias import earlier_bias
from grainscope.traces.jpeg.blocks import BASIS
from tests.support import is_quiet, mcc, run

SHAPE = (960, 1280)


def biased(pixels):
    """As after an encoder that rounds every coefficient down."""
    block = BASIS.T @ np.full((8, 8), -0.5) @ BASIS
    return (pixels + np.tile(block, (SHAPE[0] // 8, SHAPE[1] // 8))[..., None]).round().clip(0, 255).astype(np.uint8)


def test_a_region_without_the_bias_is_found_and_the_whole_photo_with_it_is_not():
    pixels = generate(SHAPE, 1).pixels
    mask = blob(SHAPE, np.random.default_rng(1), (0.08, 0.1)) > 0
    analysis = run(Sample(np.where(mask[..., None], pixels, biased(pixels)), mask).photo(95), "jpeg")
    assert {finding.layer for finding in analysis.findings} == {"jpeg-bias"}
    assert mcc(analysis.mask(), mask) > 0.8

    whole = run(untouched(biased(pixels)).photo(95), "jpeg")
    assert is_quiet(whole)
    assert whole.outcome is Outcome.NOT_TESTABLE
    assert earlier_bias(untouched(pixels).photo(95)) is None
