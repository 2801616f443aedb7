"""Generated receipts and letters, untouched or with a word rewritten."""

import string

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from grainscope.evaluation.generated import Sample, untouched
from grainscope.evaluation.sensor import Picture, Rng


def document(rng: Rng, *, rewritten: bool) -> Sample:
    """A page as a scanner or camera saved it in a JPEG. With one seed, the untouched page is the other's twin."""
    height, width, size = int(rng.integers(700, 1400)), int(rng.integers(500, 1100)), int(rng.integers(14, 32))
    font, page = ImageFont.load_default(size), Image.new("L", (width, height))
    pen, boxes = ImageDraw.Draw(page), []
    for top in range(40, height - 2 * size, round(size * rng.uniform(1.3, 2.2))):
        left = float(rng.integers(30, 60))
        while left < width - 7 * size and rng.uniform() > 0.08:
            word = _word(rng)
            pen.text((left, top), word, 255, font)
            boxes.append(pen.textbbox((left, top), word, font))
            left = boxes[-1][2] + size * rng.choice([0.4, 0.4, 0.4, 2])
    paper, ink, softness = (
        rng.choice([rng.uniform(170, 245), rng.uniform(255, 275)]),
        rng.uniform(0, 90),
        rng.uniform(0.4, 1.1),
    )
    light = 1 - rng.uniform(0, 0.1) * np.linspace(-1, 0.7, width, dtype=np.float32) ** 2
    shot = _printed(np.asarray(page), paper * light, ink, softness) + rng.normal(
        0, rng.uniform(0.5, 4), (height, width)
    )
    tint = rng.uniform(0.97, 1, 3) if rng.uniform() < 0.5 else np.ones(3)
    saved = untouched((shot[..., None] * tint).round().clip(0, 255).astype(np.uint8)).compressed(
        int(rng.integers(55, 93))
    )
    if not rewritten:
        return saved
    left, top, right, bottom = (int(edge) for edge in boxes[rng.integers(len(boxes))])
    box = np.s_[top - 2 : bottom + 2, left - 2 : right + 2]
    mask, pixels = saved.mask.copy(), saved.pixels.copy()
    mask[box] = True
    new = Image.new("L", (width, height))
    ImageDraw.Draw(new).text((left, top), _word(rng), 255, font, anchor="lt")
    written = _printed(np.asarray(new), paper * light, ink, softness * rng.uniform(0.6, 1.1))[box]
    pixels[box] = (written[..., None] * tint).round().clip(0, 255)
    return Sample(pixels, mask)


def _word(rng: Rng) -> str:
    letters = string.digits if rng.uniform() < 0.3 else string.ascii_lowercase
    return "".join(rng.choice(list(letters), rng.integers(2, 10)))


def _printed(cover: Picture, paper: np.ndarray, ink: float, softness: float) -> np.ndarray:
    share = cv2.GaussianBlur(cover.astype(np.float32) / 255, (0, 0), softness)
    return paper + share * (ink - paper)
