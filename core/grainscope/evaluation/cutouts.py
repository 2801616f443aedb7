"""Scripted montages as people make them: an object is cut out along its outline, pasted, and saved by an editor.

The host is a picture from the web, whose colours are stored at half size. Editors save them at full size.
"""

import io

import cv2
import numpy as np
from PIL import Image

from grainscope.evaluation.edits import blend
from grainscope.evaluation.generated import Sample, untouched
from grainscope.evaluation.lifelike import object_in
from grainscope.evaluation.lives import LIVES
from grainscope.evaluation.sensor import Picture, Rng
from grainscope.traces.jpeg.tables import standard_table

POSTED_SIDES = (480, 1280)
ADJUSTMENTS = ("filtered", "filtered", "sharpened", "denoised", "vignetted")
ADJUSTED_SHARE = 0.6
"""Of the untouched files. An adjustment of the whole photo wears its traces unevenly, which is the hard case."""
OUTLINES_TRIED = 4


def montage(host: Picture, donor: Picture, rng: Rng) -> tuple[Sample, bytes]:
    """`host` with an object from `donor`, and the file that an editor saves. Both may have any size."""
    posted = _posted(host, rng)
    sample = _pasted(posted, donor, rng)
    return sample, _saved_by_editor(sample.pixels, rng)


def unedited(host: Picture, rng: Rng) -> bytes:
    """The file that `host` becomes on the same way with nothing pasted: at most, all of it is adjusted."""
    picture = _posted(host, rng)
    if rng.uniform() < ADJUSTED_SHARE:
        picture = LIVES[rng.choice(ADJUSTMENTS)](picture, rng)
    return _saved_by_editor(picture, rng)


def _posted(picture: Picture, rng: Rng) -> Picture:
    """Shrunk and compressed as by a website; then, at times, cut on one side or two."""
    sample, factor = untouched(picture), rng.uniform(*POSTED_SIDES) / max(picture.shape)
    pixels = (sample.resized(factor) if factor < 1 else sample).compressed(int(rng.integers(68, 93))).pixels
    top, left = (int(rng.integers(side // 8 + 1) * (rng.uniform() < 0.25)) for side in pixels.shape[:2])
    return np.ascontiguousarray(pixels[top:, left:])


def _pasted(host: Picture, donor: Picture, rng: Rng) -> Sample:
    factor = min(host.shape[0] / donor.shape[0], host.shape[1] / donor.shape[1]) * rng.uniform(0.6, 0.99)
    donor = cv2.resize(
        donor, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    )
    outlines = [object_in(donor, rng, (0.04, 0.25)) for _ in range(OUTLINES_TRIED)]
    outline = max(outlines, key=lambda each: _edge_strength(donor, each))
    left, top, width, height = cv2.boundingRect(outline)
    down, across = (int(rng.integers(spare + 1)) for spare in np.subtract(host.shape[:2], (height, width)))
    source, target = (
        np.s_[top : top + height, left : left + width],
        np.s_[down : down + height, across : across + width],
    )
    patch, mask = host.copy(), np.zeros(host.shape[:2], np.uint8)
    towards_host = rng.uniform(0, 0.5) * (host[target].mean(axis=(0, 1)) - donor[source].mean(axis=(0, 1)))
    patch[target], mask[target] = (donor[source] + towards_host).clip(0, 255), outline[source]
    return Sample(blend(host, patch, mask, rng.uniform(0.3, 1.2)), mask > 0)


def _edge_strength(picture: Picture, mask: Picture) -> float:
    square = np.ones((3, 3), np.uint8)
    border = cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, square)
    return float(sum(cv2.mean(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, square), border)))


def _saved_by_editor(picture: Picture, rng: Rng) -> bytes:
    """With colours at full size; half the time with the level steps that some editors give to fine detail."""
    quality, coarsest = int(rng.integers(80, 99)), rng.choice([int(rng.integers(8, 20)), 255])
    tables = [np.minimum(standard_table(quality, channel), coarsest).tolist() for channel in (0, 1)]
    Image.fromarray(picture).save(file := io.BytesIO(), "JPEG", qtables=tables, subsampling="4:4:4")
    return file.getvalue()
