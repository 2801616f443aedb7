"""What people do to a photo before they save it without loss. None of it makes the photo generated."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont

SIDE = 1100
"""A life is lived by the part of the photo that ends up this large, which is more than the test samples."""
FILTERS = [
    Image.Resampling[name] for name in ("LANCZOS", "LANCZOS", "BICUBIC", "BICUBIC", "BILINEAR", "BOX", "NEAREST")
]
SIMPLE_SCALES = (1 / 4, 1 / 3, 3 / 8, 1 / 2, 1 / 2, 5 / 8, 2 / 3, 3 / 4, 4 / 5, 7 / 8, 3 / 2, 2)
"""These keep a JPEG's grid periodic, so they are the hard ones."""
USUAL_WIDTHS = (800, 1024, 1280, 1600, 1920, 2048)

Life = Callable[[Image.Image, np.random.Generator], Image.Image]


def _part(picture: Image.Image, side: int, random: np.random.Generator) -> Image.Image:
    width, height = (min(side, each) for each in picture.size)
    left, top = (int(random.integers(spare + 1)) for spare in (picture.width - width, picture.height - height))
    return picture.crop((left, top, left + width, top + height))


def toned(picture: Image.Image, random: np.random.Generator) -> Image.Image:
    levels = np.arange(256) / 255
    gamma, contrast = np.exp(random.uniform(-0.4, 0.4)), random.uniform(0.85, 1.3)
    curves = [((levels**gamma - 0.5) * contrast + 0.5) * gain for gain in random.uniform(0.94, 1.06, 3)]
    changed = _part(picture, SIDE, random).point(np.rint(255 * np.clip(curves, 0, 1)).astype(int).ravel().tolist())
    return ImageEnhance.Color(changed).enhance(random.choice([1, 1, 1, 0, 0.6, 1.3, 1.6]))


def resized(picture: Image.Image, random: np.random.Generator) -> Image.Image:
    usual = min(2, random.choice(USUAL_WIDTHS) / picture.width)
    scale = max(random.choice(SIMPLE_SCALES) if random.random() < 0.6 else usual, 300 / min(picture.size))
    part = _part(picture, round(SIDE / scale / 120) * 120, random)
    return part.resize((round(part.width * scale), round(part.height * scale)), FILTERS[random.integers(len(FILTERS))])


def filtered(picture: Image.Image, random: np.random.Generator) -> Image.Image:
    filters: list[Any] = [ImageFilter.UnsharpMask(1.5, 120, 0), ImageFilter.SHARPEN, ImageFilter.GaussianBlur(0.7)]
    return toned(picture, random).filter(filters[random.integers(len(filters))])


def grainy(picture: Image.Image, random: np.random.Generator) -> Image.Image:
    """Grain hides a JPEG's block edges, but not its encoder's bias."""
    levels = np.asarray(toned(picture, random), np.float32)
    grain = random.standard_normal((*levels.shape[:2], random.choice([1, 3])), np.float32) * random.uniform(1, 6)
    return Image.fromarray(np.rint(levels + grain).clip(0, 255).astype(np.uint8))


def screenshot(picture: Image.Image, random: np.random.Generator) -> Image.Image:
    """Shown at its own size or fitted, between lines of text that repeat at a multiple of 8 pixels."""
    shown = resized(picture, random) if random.random() < 0.7 else _part(picture, 900, random)
    dark = random.random() < 0.5
    screen = Image.new("RGB", (shown.width + 160, shown.height + 256), (24, 26, 32) if dark else (250, 250, 250))
    pen, font = ImageDraw.Draw(screen), ImageFont.load_default(16)
    for top in range(8, screen.height, 24):
        pen.text((16, top), "Today at 10:42   Reply   Forward   Save", (40, 120, 220), font)
    screen.paste(shown, (int(random.integers(160)), int(random.integers(256))))
    return screen


LIVES: dict[str, Life] = {life.__name__: life for life in (toned, resized, filtered, grainy, screenshot)}
