import io

import numpy as np
import pytest
from PIL import Image

from grainscope.analysis import Analysis, Outcome, Settings, analyze, stages
from grainscope.evaluation.generated import generate
from grainscope.methods.paper.stages import PATTERN
from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer, LayerSpec
from grainscope.model.result import Result
from grainscope.photo import Photo, decode_photo
from grainscope.render.legends import ends
from grainscope.render.opening import opening_layer
from grainscope.render.overlays import Overlays, Trace


def noisy(shape=(385, 514)):
    return np.random.default_rng(0).normal(128, 6, (*shape, 3)).astype(np.uint8)


def as_jpeg(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=60)
    return decode_photo(file.getvalue())


@pytest.mark.parametrize(
    ("make", "trace"),
    [
        (lambda: generate((384, 512), period=2).photo(), Trace.MOSAIC),
        (lambda: as_jpeg(noisy()), Trace.JPEG_GRID),
        (lambda: Photo(noisy()), Trace.NOTHING),
        (lambda: Photo(np.zeros((5, 3, 1), np.uint8)), Trace.NOTHING),
    ],
)
def test_the_pattern_is_named_for_what_it_is(make, trace):
    photo = make()
    for analysis in (None, analyze(photo, Settings(("cfa",)))):
        overlays = Overlays(photo, stages(photo), analysis)
        assert overlays.trace is trace
        assert ("cannot show an alteration" in overlays.words(PATTERN.key)) == (trace is not Trace.MOSAIC)
        assert trace is not Trace.NOTHING or overlays.pattern == PATTERN  # Chance is not stretched into a pattern.


def test_from_afar_the_residual_is_its_local_strength():
    pixels = noisy()
    pixels[:, 256:] = 128
    steps = stages(photo := Photo(pixels))
    overlays, residual = Overlays(photo, steps), steps.layers()[0]
    assert overlays.at(residual, 1) is residual
    strength = overlays.at(residual, 16).map
    expected = np.sqrt(np.mean(steps.residual.values[32:48, 64:80].astype(float) ** 2))
    assert strength.at(40, 70) == pytest.approx(expected, rel=1e-4)
    assert expected > 0.5
    assert strength.at(384, 513) == 0


def test_from_afar_blocks_are_averaged_without_what_was_not_measured():
    steps = stages(photo := Photo(noisy((24, 24))))
    layer = Layer(steps.layers()[1].spec, BlockMap(np.array([[0.2, np.nan, np.nan], [0.4, 0.6, np.nan]]), 12, (3, 5)))
    averaged = Overlays(photo, steps).at(layer, 12).map
    assert (averaged.cell, averaged.origin) == (24, (3, 5))
    assert averaged.values.tolist()[0] == pytest.approx([0.4, np.nan], nan_ok=True)


def test_a_legend_says_what_its_ends_mean():
    assert ends(LayerSpec("jpeg-any", "", "", "evidence a block", (-3, 3))) == (
        "fits the rest (−3)",
        "does not fit (3)",
    )
    assert ends(PATTERN) == ("−0.25", "0.25 levels")


def test_the_viewer_opens_on_the_first_test_that_applied_and_shows_something():
    def result(outcome, key, value):
        return Result(outcome, "", layers=(Layer(LayerSpec(key, "", ""), BlockMap(np.array([[value, np.nan]]))),))

    results = {
        "a": result(Outcome.NOT_TESTABLE, "unusable", 1.0),
        "b": result(Outcome.NOTHING_FOUND, "black", 0.01),
        "c": result(Outcome.NOTHING_FOUND, "telling", 0.5),
    }
    assert opening_layer(Analysis(Outcome.NOTHING_FOUND, "", Settings(), {}, detectors=results)) == "telling"
    assert opening_layer(Analysis(Outcome.NOT_TESTABLE, "", Settings(), {})) is None
