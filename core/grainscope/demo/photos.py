"""The demo's photos. A simulated camera shoots openly licensed pictures again, and scripts edit and send them."""

import io
from collections import defaultdict
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import cv2
import numpy as np
from PIL import Image, PngImagePlugin
from PIL.ExifTags import GPS, IFD, Base

from grainscope.evaluation.generated import Sample, untouched
from grainscope.evaluation.sensor import Picture, develop, sensitivity
from grainscope.photo import decode_photo
from grainscope.photo.containers import jpeg

ROCKET, ROCKET_EDITED, ROCKET_SENT = "launch.jpg", "launch-edited.png", "launch-sent.jpg"
CUP, CUP_EDITED, CUP_BACKDATED = "cup.jpg", "cup-sent.jpg", "cup-2021.jpg"
CAT = "cat.png"
REFERENCES = 4

_SIZE = 1536, 1024
_ROCKET = np.array([(745, 275), (800, 275), (832, 400), (850, 975), (690, 975), (712, 400)], np.int32)
_SHIFT = 165
_DRINK = (735, 368), (206, 122)
_DECLARATION = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" Iptc4xmpExt:DigitalSourceType='
    '"http://cv.iptc.org/newscodes/digitalsourcetype/trainedAlgorithmicMedia"/></rdf:RDF></x:xmpmeta>'
)


@dataclass(frozen=True)
class DemoPhoto:
    folder: str
    data: bytes
    truth: str
    """What was really done to it."""
    edited: Sample | None = None


def demo_photos() -> dict[str, DemoPhoto]:
    """By file name."""
    rocket, cup = _shot(_sample("rocket.jpg", gamma=0.75), 1), _shot(_sample("coffee.png"), 2)
    two_rockets, black_coffee = _with_second_rocket(rocket), _with_black_coffee(cup).resized(0.65)
    declaration = PngImagePlugin.PngInfo()
    declaration.add_itxt("XML:com.adobe.xmp", _DECLARATION)
    return {
        ROCKET_EDITED: DemoPhoto(
            "Pictures",
            _file(two_rockets.pixels, "PNG", compress_level=1),
            "A script copied the rocket, and blended the copy in to the right of it.",
            two_rockets,
        ),
        ROCKET: DemoPhoto(
            "DCIM",
            _camera_file(rocket, "2024:03:09 19:42:10"),
            "It is as the simulated camera wrote it.",
        ),
        ROCKET_SENT: DemoPhoto(
            "Messenger",
            _file(untouched(rocket).resized(0.65).pixels, quality=75),
            f"It is {ROCKET}, shrunk and compressed as a messenger would.",
        ),
        CUP: DemoPhoto("DCIM", _camera_file(cup, "2024:06:21 08:15:33"), "It is as the simulated camera wrote it."),
        CUP_EDITED: DemoPhoto(
            "Messenger",
            _file(black_coffee.pixels, quality=75),
            f"A script darkened the drink in {CUP}, and then shrank and compressed it as a messenger would.",
            black_coffee,
        ),
        CUP_BACKDATED: DemoPhoto(
            "Pictures",
            _file(cup, quality=90, exif=_exif("2021:06:21 08:15:33", by_satellite="2024:06:21 08:15:33")),
            f"A script saved {CUP} with its date set back three years, and left its GPS date as it was.",
        ),
        CAT: DemoPhoto(
            "Download",
            _file(_with_decoder_pattern(_sample("chelsea.png")), "PNG", compress_level=1, pnginfo=declaration),
            "No generator drew it: a script gave a photo the declaration and the pattern that generators leave.",
        ),
    }


def reference_photos() -> dict[str, bytes]:
    """Shots of a blank wall with the same camera, by file name."""
    wall = np.full((*_SIZE[::-1], 3), 190, np.uint8)
    return {f"wall-{number}.jpg": _file(_shot(wall, 10 + number), quality=95) for number in range(1, REFERENCES + 1)}


def _sample(name: str, gamma: float = 1) -> Picture:
    """One of scikit-image's, kept clear of white so that the sensor does not clip."""
    picture = decode_photo(files("skimage.data").joinpath(name).read_bytes()).pixels
    toned = (250 * (picture / 255) ** gamma).astype(np.uint8)
    return np.asarray(cv2.resize(toned, _SIZE, interpolation=cv2.INTER_LANCZOS4), np.uint8)


def _shot(scene: Picture, seed: int) -> Picture:
    return develop(scene, np.random.default_rng(seed), sensitivity(_SIZE[::-1], seed=0))


def _file(pixels: Picture, format: str = "JPEG", **options: Any) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, **options)
    return file.getvalue()


def _camera_file(pixels: Picture, taken: str) -> bytes:
    """As cameras write: without the JFIF segment, and with each kind of table in one segment."""
    data, bodies = _file(pixels, quality=95, exif=_exif(taken)), defaultdict[int, bytes](bytes)
    _, *segments, scan = jpeg.read_header(data).segments
    for each in segments:
        bodies[each.marker] += each.body
    del bodies[jpeg.APP0]
    head = b"".join(bytes([0xFF, marker]) + (len(body) + 2).to_bytes(2) + body for marker, body in bodies.items())
    return data[:2] + head + data[scan.start :]


def _exif(taken: str, by_satellite: str = "") -> Image.Exif:
    day, clock = (by_satellite or taken).split()
    exif = Image.Exif()
    exif.update({Base.Make: "Demo", Base.Model: "Demo phone", Base.DateTime: taken})
    exif[IFD.Exif] = {Base.DateTimeOriginal: taken, Base.DateTimeDigitized: taken, Base.OffsetTimeOriginal: "+00:00"}
    exif[IFD.GPSInfo] = {GPS.GPSDateStamp: day, GPS.GPSTimeStamp: tuple(map(float, clock.split(":")))}
    return exif


def _with_second_rocket(pixels: Picture) -> Sample:
    mask = cv2.fillPoly(np.zeros(pixels.shape[:2], np.uint8), [_ROCKET], 255)
    left, top, width, height = cv2.boundingRect(mask)
    centre = left + width // 2 + _SHIFT, top + height // 2
    return Sample(
        cv2.seamlessClone(pixels, pixels, mask.copy(), centre, cv2.NORMAL_CLONE), np.roll(mask, _SHIFT, 1) > 0
    )


def _with_black_coffee(pixels: Picture) -> Sample:
    drink = cv2.ellipse(np.zeros(pixels.shape[:2], np.float32), *_DRINK, 0, 0, 360, 1, cv2.FILLED)
    weight = cv2.GaussianBlur(drink, (0, 0), 5)[..., None]
    return Sample((pixels * (1 - weight * (0.72, 0.8, 0.75))).round().astype(np.uint8), drink > 0)


def _with_decoder_pattern(pixels: Picture) -> Picture:
    """A faint tile of 8 by 8 pixels, with a shape of its own in each colour."""
    rng = np.random.default_rng(3)
    tiled = np.tile(rng.normal(0, 0.4, (8, 8, 3)), (_SIZE[1] // 8, _SIZE[0] // 8, 1))
    return (pixels + tiled + rng.normal(0, 1, pixels.shape)).round().clip(0, 255).astype(np.uint8)
