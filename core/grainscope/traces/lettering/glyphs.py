"""How each glyph is printed: its ink, its edges and the ground around it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grainscope.photo import Photo
from grainscope.runtime.kernel import kernel
from grainscope.traces.lettering.words import Bytes, Floats, Lettering, Numbers, lettering

MARGIN = 4
"""Pixels around a glyph's box in which its ground is measured."""
SKETCH = 6
"""Cells along a side of the small picture by which look-alikes are sought."""


@dataclass(frozen=True, eq=False)
class Glyphs:
    """One value for each glyph. Cover is a pixel's distance from the ground, as a share of the ink's."""

    ground: Floats
    ink: Floats
    """The level that is farthest from the ground."""
    mass: Floats
    """The sum of cover."""
    edge: Floats
    """The length of the outline: the sum of the cover's slope."""
    sharpness: Floats
    """The mean slope on the outline."""
    crispness: Floats
    """The cover's curvature beside its slope, which is higher for the finest detail."""
    body: Floats
    """The mean cover of the pixels that are more than half covered. Solid ink has more than mottled."""
    grain: Floats
    """The mean difference between neighbouring pixels of the ground, in levels."""
    flat: Floats
    """The share of the ground that is within 1 of its level."""
    x: Floats
    y: Floats
    """The centre of mass."""
    wide: Floats
    high: Floats
    """The cover's standard deviation about it."""
    head: Floats
    foot: Floats
    """Where it ends above and below, to a fraction of a pixel."""
    red: Floats
    blue: Floats
    """The ink's tint: by how much more these channels leave the ground than brightness does, as a share."""
    sketch: Floats
    """(glyphs, SKETCH²): the cover about that centre, in units of that spread, scaled to length 1."""


def glyphs(photo: Photo) -> Glyphs:
    """For a photo that has lettering. Ask through `Photo.shared`."""
    found = photo.shared(lettering)
    assert found is not None
    return measure_glyphs(found, photo.upright() if photo.white == 255 else (photo.upright() >> 8).astype(np.uint8))


def measure_glyphs(found: Lettering, pixels: Bytes) -> Glyphs:
    measures, sketch = _measure(found.grey, np.ascontiguousarray(pixels), found.owner, found.boxes)
    return Glyphs(*measures, sketch=sketch)  # type: ignore[misc]


@kernel
def _measure(grey: Bytes, pixels: Bytes, owner: NDArray[np.uint16], boxes: Numbers) -> tuple[Floats, Floats]:
    measures, sketch = np.zeros((17, len(boxes)), np.float32), np.zeros((len(boxes), SKETCH * SKETCH), np.float32)
    counts, last = np.zeros(256, np.int32), pixels.shape[2] - 1
    for glyph in range(len(boxes)):
        left, top, right, bottom = boxes[glyph]
        counts[:] = 0
        around = pairs = rough = ground_red = ground_blue = 0
        darkest, lightest = 255, 0
        for y in range(max(top - MARGIN, 0), min(bottom + MARGIN, len(grey) - 1)):
            for x in range(max(left - MARGIN, 0), min(right + MARGIN, grey.shape[1] - 1)):
                level = int(np.int64(grey[y, x]))
                if owner[y, x] == glyph + 1:
                    darkest, lightest = min(darkest, level), max(lightest, level)
                elif owner[y, x] == 0:
                    counts[level] += 1
                    around += 1
                    ground_red += pixels[y, x, 0] - level
                    ground_blue += pixels[y, x, last] - level
                    if owner[y + 1, x] == 0 and owner[y, x + 1] == 0:
                        rough += abs(level - grey[y + 1, x]) + abs(level - grey[y, x + 1])
                        pairs += 2
        ground, below = 0, counts[0]
        while 2 * below < around:
            ground += 1
            below += counts[ground]
        ink = darkest if ground - darkest > lightest - ground else lightest
        scale = 1 / (ink - ground) if ink != ground else 1.0
        mass = edge = steep = curved = body = solid = across = down = red = blue = head = foot = 0.0
        wide = high = 0.0
        for y in range(top - 1, bottom + 1):
            most = 0.0
            for x in range(left - 1, right + 1):
                if owner[y, x] != glyph + 1:
                    continue
                level = int(np.int64(grey[y, x]))
                west, east = np.int64(grey[y, x - 1]), np.int64(grey[y, x + 1])
                north, south = np.int64(grey[y - 1, x]), np.int64(grey[y + 1, x])
                slope = ((east - level) ** 2 + (west - level) ** 2 + (north - level) ** 2 + (south - level) ** 2) / 2
                edge += np.sqrt(slope)
                steep += slope
                curved += (west + east + north + south - 4 * level) ** 2
                cover = max((level - ground) * scale, 0.0)
                mass, across, down, most = mass + cover, across + cover * x, down + cover * y, max(most, cover)
                body, solid = body + cover * (cover > 0.5), solid + (cover > 0.5)
                red += pixels[y, x, 0] - level - ground_red / max(around, 1)
                blue += pixels[y, x, last] - level - ground_blue / max(around, 1)
                wide, high = wide + cover * (x - left) ** 2, high + cover * (y - top) ** 2
            head += most if y < top + 2 else 0.0
            foot += most if y >= bottom - 2 else 0.0
        mass, edge = max(mass, 0.01), max(edge, 0.01)
        across, down = across / mass, down / mass
        wide = np.sqrt(max(wide / mass - (across - left) ** 2, 0.0) + 1)
        high = np.sqrt(max(high / mass - (down - top) ** 2, 0.0) + 1)
        for y in range(top - 1, bottom + 1):
            v = min(max((y - down) / high * SKETCH / 4.2 + (SKETCH - 1) / 2, 0.0), SKETCH - 1.001)
            for x in range(left - 1, right + 1):
                if owner[y, x] == glyph + 1:
                    u = min(max((x - across) / wide * SKETCH / 4.2 + (SKETCH - 1) / 2, 0.0), SKETCH - 1.001)
                    cover, cell = max((np.int64(grey[y, x]) - ground) * scale, 0.0), int(v) * SKETCH + int(u)
                    du, dv = u - int(u), v - int(v)
                    sketch[glyph, cell] += cover * (1 - du) * (1 - dv)
                    sketch[glyph, cell + 1] += cover * du * (1 - dv)
                    sketch[glyph, cell + SKETCH] += cover * (1 - du) * dv
                    sketch[glyph, cell + SKETCH + 1] += cover * du * dv
        sketch[glyph] /= np.sqrt((sketch[glyph] ** 2).sum()) + 1e-6
        for index, value in enumerate(
            (
                float(ground),
                float(ink),
                mass,
                edge * abs(scale),
                (steep + 0.01) / edge * abs(scale),
                np.sqrt((curved + 1) / (steep + 1)),
                body / max(solid, 1.0),
                rough / max(pairs, 1),
                counts[max(ground - 1, 0) : ground + 2].sum() / max(around, 1),
                across,
                down,
                wide,
                high,
                top + 2 - head,
                bottom - 2 + foot,
                red * scale / mass,
                blue * scale / mass,
            )
        ):
            measures[index, glyph] = value
    return measures, sketch
