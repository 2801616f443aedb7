"""Untouched pictures that tempt a detector: nothing in any of them may be reported.

Each generator takes a seed and returns (rows, columns, 3) uint8. `UNTOUCHED` names them all, and `LIVES` says what
may happen to a picture afterwards; `untouched_file(name, life, seed)` gives the bytes of the resulting file.
"""

import io

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

SHAPE = (768, 1024)
WORDS = "the of and to in payment account invoice total shall be agreement party received date amount 2024 100.00"


def clouds(rng, shape, roughness=1.0, largest=128):
    """A random field of unit spread with detail at every size; the higher `roughness`, the more of it is fine."""
    field = np.zeros(shape, np.float32)
    size = largest
    while size >= 1:
        coarse = rng.standard_normal((shape[0] // size + 2, shape[1] // size + 2), np.float32)
        layer = cv2.resize(coarse, None, fx=size, fy=size, interpolation=cv2.INTER_CUBIC)
        field += layer[: shape[0], : shape[1]] * size ** (0.5 / roughness)
        size //= 2
    return field / field.std()


def as_bytes(picture):
    return np.clip(np.rint(picture), 0, 255).astype(np.uint8)


def photographed(scene, rng, noise=2.0):
    """The scene through a slightly soft lens, in uneven light, with sensor noise."""
    soft = cv2.GaussianBlur(scene.astype(np.float32), (0, 0), 0.7)
    light = 1 - 0.08 * np.linspace(-1, 0.7, scene.shape[1], dtype=np.float32)[None, :, None] ** 2
    return as_bytes(soft * light + noise * rng.standard_normal(scene.shape, np.float32))


def landscape(seed=0, shape=SHAPE):
    """Natural-looking texture in which nothing repeats."""
    rng = np.random.default_rng(seed)
    tint = np.dstack([clouds(rng, shape, 0.5) for _ in range(3)])
    return photographed(125 + 30 * clouds(rng, shape, 1.5)[..., None] + 12 * tint, rng)


def _sentence(rng, count):
    return " ".join(rng.choice(WORDS.split(), count))


def document(seed=0, shape=SHAPE):
    """A rendered page: repeated words, whole repeated lines and a ruled table."""
    rng = np.random.default_rng(seed)
    page = Image.new("RGB", shape[::-1], "white")
    pen, size = ImageDraw.Draw(page), int(rng.integers(13, 30))
    font = ImageFont.load_default(size)
    clause = [_sentence(rng, 14) for _ in range(3)]
    lines = [*clause, *(_sentence(rng, 14) for _ in range(shape[0] // (3 * size) - 4)), *clause]
    for row, line in enumerate(lines):
        pen.text((50, 30 + row * round(1.4 * size)), line, "black", font)
    for top in range(shape[0] * 2 // 3, shape[0] - 60, 2 * size):
        for left in range(50, shape[1] - 200, 180):
            pen.rectangle((left, top, left + 180, top + 2 * size), outline="black")
            pen.text((left + 8, top + size // 2), _sentence(rng, 1), "black", font)
    return np.array(page)


def scanned_document(seed=0, shape=SHAPE):
    return photographed(document(seed, shape) * 0.82 + 25, np.random.default_rng(seed))


def screenshot(seed=0, shape=SHAPE):
    """A chat program: exactly repeated icons, buttons, messages and profile photos."""
    rng = np.random.default_rng(seed)
    ground, ink, bubble = [("#f2f3f5", "#202124", "#d5e8ff"), ("#1e1f24", "#e8eaed", "#33415c")][seed % 2]
    screen = Image.new("RGB", shape[::-1], ground)
    pen, font = ImageDraw.Draw(screen), ImageFont.load_default(16)
    faces = [Image.fromarray(landscape(seed + index, (72, 72))) for index in range(4)]
    messages = [_sentence(rng, 7) for _ in range(4)]
    pen.rectangle((0, 0, shape[1], 48), "#3367d6")
    for left in range(16, shape[1] - 40, 56):
        pen.regular_polygon((left + 14, 24, 14), 3 + left // 56 % 4, fill="white")
    for row, top in enumerate(range(64, shape[0] - 90, 88 + seed % 3)):
        screen.paste(faces[row % 4], (20, top))
        pen.rounded_rectangle((110, top, shape[1] - 220, top + 70), 12, bubble)
        pen.text((126, top + 12), messages[rng.integers(4)], ink, font)
        pen.text((126, top + 40), "Delivered 12:30", "#808890", font)
        for line in range(36):
            pen.line((shape[1] - 190, top + 16 + line, shape[1] - 60, top + 16 + line), (60, 150 - line, 90))
        pen.text((shape[1] - 150, top + 24), "Reply", "white", font)
    return np.array(screen)


def blown_sky(seed=0, shape=SHAPE):
    """Ground under a smooth sky, much of which is burnt out."""
    rng = np.random.default_rng(seed)
    rows = np.arange(shape[0])[:, None] / shape[0]
    sky = (330 - 220 * rows + 14 * clouds(rng, shape, 0.35))[..., None] + np.array([-25, -8, 15])
    ground = 90 + 28 * clouds(rng, shape, 1.5)[..., None] + np.array([0, 12, -25])
    horizon = 0.62 + 0.03 * clouds(rng, (1, shape[1]), 0.6)
    return photographed(np.where((rows < horizon)[..., None], sky, ground), rng)


def _repeated(motif, shape):
    return np.tile(motif, (shape[0] // motif.shape[0] + 1, shape[1] // motif.shape[1] + 1, 1))[: shape[0], : shape[1]]


def brick_wall(seed=0, shape=SHAPE):
    """A perfectly periodic wall, as a drawing program makes it: every brick has the same texture."""
    rng = np.random.default_rng(seed)
    height, width = [(32, 80), (27, 70), (45, 122)][seed % 3]
    brick = np.array([155, 75, 55]) + 10 * clouds(rng, (height, width), 3, 8)[..., None]
    brick[:4], brick[:, :4] = 195, 195
    return as_bytes(_repeated(np.vstack([brick, np.roll(brick, width // 2, axis=1)]), shape))


def noisy_brick_wall(seed=0, shape=SHAPE):
    return as_bytes(brick_wall(seed, shape) + np.random.default_rng(seed).normal(0, 3, (*shape, 3)))


def _from_aside(scene, rng):
    height, width = scene.shape[:2]
    corners = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    inward = np.float32([[1, 1], [-1, 1], [-1, -1], [1, -1]]) * rng.uniform(2, 0.05 * height, (4, 2))
    view = cv2.getPerspectiveTransform(np.float32(corners + inward), corners)
    return cv2.warpPerspective(scene.astype(np.float32), view, (width, height), flags=cv2.INTER_CUBIC)


def photographed_brick_wall(seed=0, shape=SHAPE):
    """Bricks from one mould, weathered differently, seen a little from the side."""
    rng = np.random.default_rng(seed)
    return photographed(_from_aside(brick_wall(seed, shape) + 7 * clouds(rng, shape, 3)[..., None], rng), rng)


def tiles(seed=0, shape=SHAPE):
    """Perfectly periodic tiles with a symmetric ornament."""
    rng = np.random.default_rng(seed)
    half = [32, 51, 110][seed % 3]
    quarter = np.array([150, 170, 190]) + 30 * clouds(rng, (half, half), 1, 16)[..., None]
    quarter[:2], quarter[:, :2] = 70, 70
    return as_bytes(_repeated(np.pad(quarter, ((0, half), (0, half), (0, 0)), "symmetric"), shape))


def photographed_tiles(seed=0, shape=SHAPE):
    rng = np.random.default_rng(seed)
    return photographed(_from_aside(tiles(seed, shape), rng), rng)


def date_stamp(seed=0, shape=SHAPE):
    """A photo on which the camera printed a date with repeating digits."""
    picture = Image.fromarray(landscape(seed, shape))
    place, font = (shape[1] - 30, shape[0] - 30), ImageFont.load_default(shape[0] // 14)
    ImageDraw.Draw(picture).text(place, "2020/02/02 20:20", "#ff9020", font, "rs", stroke_width=2, stroke_fill="black")
    return np.array(picture)


def reflection(seed=0, shape=SHAPE):
    """A shore mirrored in still water."""
    rng = np.random.default_rng(seed)
    shore = 130 + 35 * clouds(rng, (shape[0] // 2, shape[1]), 1.2)[..., None] + np.array([-10, 8, -15])
    return photographed(np.vstack([shore, 0.8 * cv2.GaussianBlur(shore[::-1], (0, 0), 0.6)]), rng)


def symmetric_thing(seed=0, shape=SHAPE):
    """An ornament whose left half mirrors its right, before an ordinary background."""
    rng = np.random.default_rng(seed)
    half = 140 + 45 * np.tanh(2 * clouds(rng, (shape[0] // 2, shape[1] // 4), 0.7, 32))[..., None]
    scene = 110 + 25 * clouds(rng, shape)[..., None] + np.zeros(3)
    top, left = shape[0] // 4, shape[1] // 5
    scene[top : top + half.shape[0], left : left + 2 * half.shape[1]] = np.hstack([half, half[:, ::-1]])
    return photographed(scene, rng)


def twin_labels(seed=0, shape=SHAPE):
    """Two boxes with the same printed label."""
    rng = np.random.default_rng(seed)
    label = Image.new("RGB", (shape[1] // 4, shape[0] // 2), "#e0d8c0")
    pen = ImageDraw.Draw(label)
    pen.ellipse((30, 20, label.width - 30, label.height // 3), "#c04020", "#203060", 5)
    for top in range(label.height // 3 + 10, label.height - 30, 30):
        pen.text((12, top), _sentence(rng, 4), "#203060", ImageFont.load_default(22))
    scene = Image.fromarray(as_bytes(110 + 25 * clouds(rng, shape)[..., None] + np.zeros(3)))
    scene.paste(label, (shape[1] // 8, shape[0] // 4))
    scene.paste(label, (shape[1] * 5 // 9, shape[0] // 5))
    return photographed(_from_aside(np.array(scene), rng), rng)


UNTOUCHED = {
    make.__name__: make
    for make in (
        landscape,
        document,
        scanned_document,
        screenshot,
        blown_sky,
        brick_wall,
        noisy_brick_wall,
        photographed_brick_wall,
        tiles,
        photographed_tiles,
        date_stamp,
        reflection,
        symmetric_thing,
        twin_labels,
    )
}
LIVES = {"png": (1.0, None), "jpeg": (1.0, 90), "messenger": (0.8, 72)}
"""The scale and the JPEG quality of each life."""


def as_file(picture, scale=1.0, quality=None):
    """The bytes of a PNG file, or of a JPEG file if there is a `quality`."""
    if scale != 1:
        picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    file = io.BytesIO()
    options = {"format": "JPEG", "quality": quality} if quality else {"format": "PNG", "compress_level": 1}
    Image.fromarray(picture).save(file, **options)
    return file.getvalue()


def untouched_file(name, life="png", seed=0):
    return as_file(UNTOUCHED[name](seed), *LIVES[life])
