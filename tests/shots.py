"""Generated scenes, shots of them, and the copies and edits that people make."""

import io

import cv2
import numpy as np
from PIL import Image

from grainscope.photo import decode_photo

BOX = (250, 120, 70, 50)
"""Where `edited` changes a shot: left, top, width, height."""


def scene(seed, shape=(360, 480)):
    """Overlapping discs and boxes of many sizes, some of them smooth, as floats."""
    random = np.random.default_rng(seed)
    canvas = np.full((*shape, 3), 128, np.uint8)
    for size in np.sort(max(shape) / 110 / random.uniform(0.04, 1, 160))[::-1].astype(int).tolist():
        x, y = (int(random.integers(side)) for side in shape[::-1])
        colour = random.integers(30, 225, 3).tolist()
        if random.random() < 0.5:
            cv2.circle(canvas, (x, y), size, colour, -1, cv2.LINE_AA)
        else:
            cv2.rectangle(canvas, (x, y), (x + 2 * size, y + size), colour, -1)
    return cv2.GaussianBlur(canvas.astype(np.float32), (0, 0), 0.8)


def shot(light, seed=0):
    """With grain of its own."""
    grain = cv2.GaussianBlur(np.random.default_rng(seed).normal(0, 7, light.shape[:2]), (0, 0), 0.8)
    return (light + grain[..., None]).round().clip(0, 255).astype(np.uint8)


def edited(pixels, box=BOX):
    left, top, width, height = box
    changed = pixels.copy()
    changed[top : top + height, left : left + width] = ~shot(scene(99))[:height, :width]
    return changed


def resized(pixels, factor):
    size = round(pixels.shape[1] * factor), round(pixels.shape[0] * factor)
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.LANCZOS))


def on_a_screen(pixels):
    screen = np.pad(resized(pixels, 0.75), ((150, 220), (0, 0), (0, 0)))
    return cv2.putText(screen, "09:41", (10, 30), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255, 255, 255))


def file_of(pixels, quality=92, **options):
    stream = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(pixels)).save(stream, "JPEG" if quality else "PNG", quality=quality, **options)
    return stream.getvalue()


def photo_of(pixels, quality=92, **options):
    return decode_photo(file_of(pixels, quality, **options))


def taken_at(time):
    exif = Image.Exif()
    exif[0x010F], exif[0x0110] = "Maker", "Phone 1"
    exif.get_ifd(0x8769)[0x9003] = f"2024:05:06 {time}"
    return exif


def write_versions(folder):
    """A source, a messenger's copy, an edit of a crop, the next shot from the same place, and another scene."""
    light = scene(1)
    source = shot(light)
    files = {
        "source.jpg": file_of(source, exif=taken_at("10:00:00")),
        "sent.jpg": file_of(resized(source, 0.7), 75),
        "edit.jpg": file_of(edited(source)[:, 80:]),
        "next.jpg": file_of(edited(shot(light, seed=1)), exif=taken_at("10:00:01")),
        "other.jpg": file_of(shot(scene(2), seed=2)),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return [folder / name for name in files]
