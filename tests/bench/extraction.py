"""A generated phone extraction: one ZIP with camera photos, shared copies, caches, icons, videos and much else.

usage: python -m tests.bench.extraction OUT.zip [FILES]
"""

import sys
import zipfile
from datetime import datetime, timedelta

import cv2
import numpy as np

from grainscope.evaluation.scenes import scene
from tests.container_files import mail, pdf_file, video_file, zip_file
from tests.photo_files import encoded, exif

MIX = {
    "camera": 60,
    "messenger": 900,
    "screenshot": 80,
    "cached": 6000,
    "icon": 5000,
    "sticker": 300,
    "video": 10,
    "document": 30,
    "litter": 600,
    "other": 7020,
}
"""Of 20,000 files."""
APPS = ("chat", "mail", "maps", "shop", "news", "bank", "music", "browser")


def write_extraction(path, files=20_000, one_scene=True):
    """Of one scene, most pictures are versions of others, and more so the more there are. Otherwise none is."""
    rng = np.random.default_rng(1)
    world = scene((2000, 3000), rng)
    grain = rng.integers(0, 7, (3100, 4100, 1), np.uint8).repeat(3, axis=2)

    def view(rows, columns):
        """A part of the one scene, or a scene of its own, in a tint of its own."""
        scale = rng.uniform(0.15, 0.6) * min(2000 / rows, 3000 / columns)
        height, width = round(rows * scale), round(columns * scale)
        top, left, (y, x) = rng.integers(2000 - height), rng.integers(3000 - width), rng.integers(100, size=2)
        part = world[top : top + height, left : left + width] if one_scene else scene((240, 320), rng)
        part = cv2.resize(part, (columns, rows))
        return cv2.add(cv2.multiply(part, (*rng.uniform(0.7, 1.15, 3), 0)), grain[y : y + rows, x : x + columns])

    def member(kind, number):
        when = datetime(2023, 1, 1) + timedelta(days=700 * rng.beta(2, 1.2))
        app, stamp = f"data/data/com.example.{APPS[number % len(APPS)]}", f"{when:%Y%m%d_%H%M%S}"
        match kind:
            case "camera":
                block = exif(Make="Acme", Model="Acme One", photo={"DateTimeOriginal": f"{when:%Y:%m:%d %H:%M:%S}"})
                return f"sdcard/DCIM/Camera/IMG_{stamp}.jpg", encoded(view(3000, 4000), quality=92, exif=block)
            case "messenger":
                shape = (1200, 1600) if number % 3 else (1280, 720)
                name = f"sdcard/WhatsApp/Media/Images/IMG-{when:%Y%m%d}-WA{number:04}.jpg"
                return name, encoded(view(*shape), quality=75)
            case "screenshot":
                pixels = np.full((2340, 1080, 3), 245, np.uint8)
                pixels[:200], pixels[500:1100, 140:940] = rng.integers(256, size=3), view(600, 800)
                return f"sdcard/Pictures/Скриншоты/Screenshot_{stamp}.png", encoded(pixels, "PNG", compress_level=1)
            case "cached":
                return f"{app}/cache/{rng.bytes(16).hex()}.0", encoded(view(240, 320), quality=80)
            case "icon":
                side = int(rng.choice([24, 48, 72, 96, 144]))
                pixels = np.zeros((side, side, 4), np.uint8)
                cv2.circle(pixels, (side // 2,) * 2, side * 2 // 5, (*rng.integers(256, size=3).tolist(), 255), -1)
                return f"{app}/res/drawable/ic_{number}.png", encoded(pixels, "PNG")
            case "sticker":
                pixels = np.zeros((512, 512, 4), np.uint8)
                cv2.circle(pixels, (256, 256), 220, (*rng.integers(256, size=3).tolist(), 255), -1)
                return f"sdcard/WhatsApp/Media/Stickers/STK-{number}.webp", encoded(pixels, "WEBP", method=0)
            case "video":
                wide = view(360, 1000)
                frames = [np.ascontiguousarray(wide[:, 6 * step : 6 * step + 640]) for step in range(60)]
                tags = {"creation_time": f"{when:%Y-%m-%dT%H:%M:%SZ}", "com.android.model": "Acme One"}
                return f"sdcard/DCIM/Camera/VID_{stamp}.mp4", video_file(frames, rotation=number % 2 * 90, tags=tags)
            case "document":
                photo = encoded(view(600, 800))
                suffix, data = (
                    ("pdf", pdf_file([(photo, {"Width": 800, "Height": 600, "Filter": "/DCTDecode"})])),
                    ("eml", bytes(mail({"写真.jpg": photo}))),
                    ("docx", zip_file({"[Content_Types].xml": b"<Types/>", "word/media/image1.jpeg": photo})),
                )[number % 3]
                return f"sdcard/Download/letter {number}.{suffix}", data if number else data[:200]
            case "litter":
                return f"__MACOSX/sdcard/._IMG_{number}.JPG", b"\0\5\x16\7" + bytes(200)
        text = rng.bytes(int(rng.integers(100, 8000))).hex().encode()
        return f"{app}/files/{number}.{('db', 'xml', 'json', 'log')[number // 8 % 4]}", text

    kinds = [(kind, number) for kind, count in MIX.items() for number in range(max(1, count * files // 20_000))]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for index in rng.permutation(len(kinds)):
            archive.writestr(*member(*kinds[index]))


if __name__ == "__main__":
    write_extraction(sys.argv[1], *map(int, sys.argv[2:]))
