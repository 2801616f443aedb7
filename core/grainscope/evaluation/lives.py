"""The ordinary lives of an untouched photo. None of them is an alteration, so none may cause a finding."""

from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from grainscope.evaluation.generated import Sample, untouched
from grainscope.evaluation.sensor import Picture, Rng

SENT_SIDE = 1600
"""Pixels: the longer side that common messengers deliver."""
LOSSLESS_SHARE = 0.3
SIMPLE_SCALES = (1 / 4, 1 / 3, 3 / 8, 1 / 2, 1 / 2, 5 / 8, 2 / 3, 3 / 4, 4 / 5, 7 / 8, 3 / 2, 2)
"""These keep a JPEG's grid periodic, so they are the hard ones."""
USUAL_WIDTHS = (800, 1024, 1280, 1600, 1920, 2048)
RESAMPLERS = ("LANCZOS", "LANCZOS", "BICUBIC", "BICUBIC", "BILINEAR", "BOX", "NEAREST")


def lived(life: str, picture: Picture, rng: Rng) -> bytes:
    """The file that an upright picture becomes after one of `LIVES`."""
    changed = untouched(LIVES[life](picture, rng))
    if life == "sent":
        return changed.encoded(int(rng.integers(70, 86)))
    lossless = rng.uniform() < (0.7 if life == "screenshot" else LOSSLESS_SHARE)
    return changed.encoded(format="TIFF") if lossless else changed.encoded(int(rng.integers(72, 99)))


def sent(sample: Sample) -> Sample:
    """Shrunk as a messenger shrinks it, if it is larger."""
    factor = SENT_SIDE / max(sample.mask.shape)
    return sample.resized(factor) if factor < 1 else sample


def dated(picture: Picture, rng: Rng) -> bytes:
    """A JPEG of at most `SENT_SIDE` pixels with a date in one corner, printed as a camera prints it."""
    image = Image.fromarray(sent(untouched(picture)).pixels)
    size, (one, other) = max(14, round(min(image.size) * rng.uniform(0.03, 0.08))), rng.integers(10, size=2)
    words = rng.choice(
        [f"200{one}/0{other}/1{one}", f"1{one}.0{one}.201{other} 1{other}:{other}{other}", f"'0{one} 11 22"]
    )
    ink, edge = rng.choice(["#ff9020", "#ffd820", "#f04020", "white"]), int(rng.integers(size // 12 + 2))
    place = np.subtract(image.size, rng.uniform(0.02, 0.08, 2) * image.size).round().tolist()
    ImageDraw.Draw(image).text(
        place, words, ink, ImageFont.load_default(size), "rs", stroke_width=edge, stroke_fill="black"
    )
    return untouched(np.asarray(image)).encoded(int(rng.integers(80, 98)))


def _cropped(picture: Picture, rng: Rng) -> Picture:
    top, left = (rng.uniform(0, 0.2, 2) * picture.shape[:2]).astype(int)
    bottom, right = (rng.uniform(0.8, 1, 2) * picture.shape[:2]).astype(int)
    return picture[top:bottom, left:right]


def _turned(picture: Picture, rng: Rng) -> Picture:
    """By a right angle, or straightened by a few degrees and cut to fit."""
    if rng.uniform() < 0.5:
        return np.rot90(picture, int(rng.integers(1, 4)))
    height, width = picture.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-4, 4), 1)
    margin = max(height, width) // 25
    return cv2.warpAffine(picture, matrix, (width, height), flags=cv2.INTER_CUBIC)[margin:-margin, margin:-margin]


def _resized(picture: Picture, rng: Rng) -> Picture:
    """By a simple ratio or to a usual width. Only a small picture is enlarged."""
    height, width = picture.shape[:2]
    scale = rng.choice(SIMPLE_SCALES) if rng.uniform() < 0.6 else min(2, rng.choice(USUAL_WIDTHS) / width)
    scale = max(scale if scale * width < 3000 else 1 / 2, min(1, 300 / min(height, width)))
    size = round(width * scale), round(height * scale)
    return np.asarray(Image.fromarray(picture).resize(size, Image.Resampling[rng.choice(RESAMPLERS)]))


def _screenshot(picture: Picture, rng: Rng) -> Picture:
    """In a phone's gallery, or at its own size in a window."""
    height, width = picture.shape[:2]
    if width > 1000 or rng.uniform() < 0.5:
        screen = (2340, 1080) if rng.uniform() < 0.6 else (2532, 1170)
        factor = min(screen[1] / width, 0.8 * screen[0] / height)
        method = cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR
        picture = cv2.resize(picture, (int(width * factor), int(height * factor)), interpolation=method)
    else:
        screen = (height + int(rng.integers(130, 400)), width + int(rng.integers(20, 500)))
    ground = int(rng.choice([0, 28, 242, 255]))
    canvas = np.full((*screen, 3), ground, np.uint8)
    if screen[0] < 2000:  # Lines of text that repeat at a multiple of 8 pixels.
        for row in range(72, screen[0] - 60, 24):
            cv2.putText(canvas, "Reply  Save", (8, row), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (40, 120, 220), 1, cv2.LINE_AA)
    top, left = ((outer - inner) // 2 for outer, inner in zip(screen, picture.shape[:2], strict=True))
    canvas[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
    for row, words in ((44, "9:41     Today"), (screen[0] - 24, "Share    Edit    Delete")):
        cv2.putText(canvas, words, (30, row), cv2.FONT_HERSHEY_SIMPLEX, 1.1, (255 - ground,) * 3, 2, cv2.LINE_AA)
    return canvas


def _grey(picture: Picture, rng: Rng) -> Picture:
    weights = np.array([0.299, 0.587, 0.114]) if rng.uniform() < 0.7 else np.full(3, 1 / 3)
    return cv2.transform(picture, np.tile(weights, (3, 1)))


def _filtered(picture: Picture, rng: Rng) -> Picture:
    """Some of: brightness, gamma, contrast, warmth and saturation."""

    def factor(spread: float) -> float:
        return float(np.exp(rng.uniform(-spread, spread))) if rng.uniform() < 0.5 else 1.0

    levels = (np.arange(256) / 255) ** factor(0.3) * factor(0.2)
    warmth = factor(0.08)
    curves = ((levels - 0.5) * factor(0.25) + 0.5)[:, None] * [warmth, 1, 1 / warmth]
    toned = cv2.LUT(picture, (255 * curves).round().clip(0, 255).astype(np.uint8)[None])
    saturation = factor(0.5)
    return cv2.transform(toned, saturation * np.eye(3) + (1 - saturation) * np.array([0.299, 0.587, 0.114]))


def _sharpened(picture: Picture, rng: Rng) -> Picture:
    amount = rng.uniform(0.3, 1.6)
    return cv2.addWeighted(picture, 1 + amount, cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.7, 2.2)), -amount, 0)


def _denoised(picture: Picture, rng: Rng) -> Picture:
    if rng.uniform() < 0.3:
        return cv2.medianBlur(picture, 3)
    return cv2.bilateralFilter(picture, int(rng.choice([5, 7])), rng.uniform(8, 45), 5)


def _grainy(picture: Picture, rng: Rng) -> Picture:
    """Grain hides a JPEG's block edges, but not its encoder's bias."""
    grain = rng.standard_normal((*picture.shape[:2], rng.choice([1, 3])), np.float32) * np.float32(rng.uniform(1, 6))
    return np.rint(picture + grain).clip(0, 255).astype(np.uint8)


def _vignetted(picture: Picture, rng: Rng) -> Picture:
    down, across = (np.linspace(-1, 1, side, dtype=np.float32) ** 2 for side in picture.shape[:2])
    clear = rng.uniform(0, 0.4) * rng.integers(2)
    gain = 1 - np.float32(rng.uniform(0.15, 0.6)) * ((down[:, None] + across) / 2 - np.float32(clear)).clip(0)
    return cv2.multiply(picture, cv2.merge([gain] * 3), dtype=cv2.CV_8U)


LIVES: dict[str, Callable[[Picture, Rng], Picture]] = {
    "sent": lambda picture, _: sent(untouched(picture)).pixels,
    "resized": _resized,
    "re-saved": lambda picture, _: picture,
    "cropped": _cropped,
    "turned": _turned,
    "screenshot": _screenshot,
    "grey": _grey,
    "filtered": _filtered,
    "sharpened": _sharpened,
    "denoised": _denoised,
    "grainy": _grainy,
    "vignetted": _vignetted,
}
