"""The shipped signatures of origins.

The editors are run here, so Debian's gimp (2.10), darktable, rawtherapee, graphicsmagick and libvips-tools must be
installed.
"""

import io
import re
import subprocess
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import imagecodecs
import numpy as np
from PIL import Image
from PIL.ExifTags import Base

from grainscope.evaluation.studies.collection import Collection, Listed
from grainscope.evaluation.studies.contract import Report
from grainscope.photo.origin.names import Kind, kind_of
from grainscope.photo.origin.signatures import UNKNOWN, Sample, Signature, as_json, learn, sample_of
from grainscope.runtime.work import Progress

ROUTES = {
    **{f"routes/{name}": name for name in ("whatsapp", "telegram", "signal", "wechat")},
    **{f"routes/saved-by-{name}": name for name in ("photoshop", "lightroom", "gimp", "paintnet", "snapseed")},
    "routes/saved-by-windows-photos": "windows_photos",
    "routes/facebook-app": "facebook",
    "routes/facebook-or-instagram-web": "facebook",
    "routes/screenshot-android": "screenshot",
    "routes/screenshot-ios": "screenshot",
}
CAMERAS = ("phones", "phone-sensors", "more-cameras", "cameras", "sensors")
FROM_ANYWHERE = ("web", "casia1", "imd2020", "generated", "documents", "composites", "inpaint-objects")
EDITED_COPY = re.compile(r"-WA\d{4}[~_]\d")
"""Android's galleries mark an edited copy so. It was saved again after the messenger wrote it."""
PLAIN = ("JFIF", "JFIF Exif", "IHDR IDAT IEND", "IHDR pHYs IDAT IEND")

_SKIA = {
    "format": "JPEG",
    "layout": "DQT DQT SOF0 DHT DHT DHT DHT SOS",
    "quantisation": "libjpeg",
    "density": "1 aspect",
}
SEEN_IN_APPS = [
    Signature("apple", Kind.LIBRARY, {"format": "JPEG", "layout": "SOF0 DHT DHT DHT DHT DQT DQT DRI SOS"}),
    *(Signature("skia", Kind.LIBRARY, _SKIA | {"profile": f"sRGB, {size} bytes"}) for size in (456, 536)),
]
"""Libraries that cannot be run here: what the files of different apps on one system have in common."""

_GIMP = """(let* ((image (car (gimp-file-load 1 "{source}" "source"))) (layer (car (gimp-image-flatten image))))
  (gimp-file-save 1 image layer "{target}" "target"))"""
EDITORS = {
    "gimp": ("gimp-console", "-df", "-b", _GIMP, "-b", "(gimp-quit 0)"),
    "darktable": ("darktable-cli", "{source}", "{target}", "--core", "--configdir", "{work}", "--cachedir", "{work}"),
    "rawtherapee": ("rawtherapee-cli", "-q", "-o", "{target}", "{switch}", "-c", "{source}"),
    "graphicsmagick": ("gm", "convert", "{source}", "{target}"),
    "libvips": ("vips", "copy", "{source}", "{target}"),
}


def run(collection: Collection, progress: Progress) -> Report:
    with TemporaryDirectory() as work:
        programs = program_signatures(Path(work))
    return Report({"signatures": as_json([*programs, *learn(sample for _, sample in corpus_samples(collection))])})


def corpus_samples(collection: Collection) -> Iterator[tuple[Listed, Sample]]:
    for folder, origin in (ROUTES | dict.fromkeys(CAMERAS, "camera") | dict.fromkeys(FROM_ANYWHERE, UNKNOWN)).items():
        for file in collection.files(folder):
            if not (origin == "whatsapp" and EDITED_COPY.search(file.path.name)):
                yield file, sample_of(file.path.read_bytes(), origin, kind_of(origin) or Kind.LIBRARY)


def _picture() -> Image.Image:
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8))


def _saved(picture: Image.Image, format: str, **options: object) -> bytes:
    picture.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def library_samples() -> Iterator[Sample]:
    picture = _picture()
    files = [("pillow", _saved(picture, "PNG")), ("libpng", bytes(imagecodecs.png_encode(np.asarray(picture))))]
    for mode, optimize, progressive, rows in product(("RGB", "L"), (False, True), (False, True), (0, 1)):
        options = {"optimize": optimize, "progressive": progressive, "restart_marker_rows": rows}
        files.append(("libjpeg", _saved(picture.convert(mode), "JPEG", **options)))
    return (sample_of(data, origin, Kind.LIBRARY) for origin, data in files)


def editor_samples(work: Path) -> Iterator[Sample]:
    """Each editor saves a photo with its default settings: one from a camera and one with no metadata."""
    tags = Image.Exif()
    tags.update({Base.Make: "Maker", Base.Model: "Model"})
    for number, (exif, suffix) in enumerate(((tags.tobytes(), ".jpg"), (b"", ".jpg"), (b"", ".png"))):
        source = work / f"{number}.jpg"
        source.write_bytes(_saved(_picture(), "JPEG", quality=97, exif=exif))
        for origin, command in EDITORS.items():
            target = work / f"{origin}{number}{suffix}"
            places = {"source": source, "target": target, "work": work, "switch": "-j" if suffix == ".jpg" else "-n"}
            subprocess.run([part.format(**places) for part in command], check=True, capture_output=True)
            yield sample_of(target.read_bytes(), origin, Kind.EDITOR)


def program_signatures(work: Path) -> list[Signature]:
    """An editor that writes just what its library writes for anyone has no signature of its own."""
    editors = [each for each in editor_samples(work) if each.traits["segments"] not in PLAIN]
    return [*learn([*library_samples(), *editors]), *SEEN_IN_APPS]
