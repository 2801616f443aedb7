"""Every sign that is sought in the picture as a whole."""

from dataclasses import replace

from grainscope.model.whole_picture import SPARKLE, WholePicture
from grainscope.photo import Photo
from grainscope.traces.generator import generator_pattern
from grainscope.traces.generator_sparkle import sparkle_box
from grainscope.traces.generator_watermark import open_watermark


def whole_picture(photo: Photo) -> WholePicture:
    box = sparkle_box(photo)
    watermark = SPARKLE if box else open_watermark(photo)
    return replace(photo.shared(generator_pattern), watermark=watermark, watermark_box=box)
