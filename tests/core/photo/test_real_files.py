"""Real files from other people's cameras and programs, against exiftool."""

import json
import shutil
import subprocess
from functools import cache

import pytest

from grainscope.photo import find_photos, read_photo
from grainscope.photo.summary import describe
from tests.support import DATA, needs_real_files

pytestmark = [needs_real_files, pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not installed")]

FOLDERS = [DATA / "cameras", DATA / "formats", DATA / "sensors/authentic"]
PATHS = find_photos(FOLDERS)[0] if DATA.is_dir() else []
TAGS = "Make Model DateTimeOriginal CreateDate ModifyDate EXIF:Orientation Composite:GPSLatitude Composite:GPSLongitude"
LAYOUT = "ImageSize Rotation BitsPerSample BitDepth ColorType"
CREDENTIALS = dict.fromkeys(["C.jpg", "CA.jpg", "CACA.jpg"], "unknown_signer") | dict.fromkeys(
    ["E-sig-CA.jpg", "XCA.jpg"], "invalid"
)


@cache
def exiftool():
    command = ["exiftool", "-q", "-j", "-n", *(f"-{tag}" for tag in f"{TAGS} {LAYOUT}".split()), *PATHS]
    return dict(zip(PATHS, json.loads(subprocess.check_output(command)), strict=True))


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.name)
def test_a_real_file_is_read_as_exiftool_reads_it(path):
    photo, known = read_photo(path), exiftool()[path]
    summary = describe(photo).summary

    if photo.format != "RAW":  # LibRaw keeps the sensor's margins, which the camera crops.
        width, height = map(int, known["ImageSize"].split())
        turned = known.get("Orientation", 1) > 4 or known.get("Rotation") in (90, 270)
        assert photo.upright_shape == ((width, height) if turned else (height, width))
        bits = int(str(known.get("BitsPerSample") or known.get("BitDepth") or 8).split()[0])
        palette = known.get("ColorType") == 3 or path.name == "multipage.tiff"
        assert photo.bit_depth == (8 if palette else 10 if "RGB_10" in path.name else bits)
    assert photo.missing is None or "transparent" in photo.remarks[-1]

    assert (summary.make, summary.model) == (known.get("Make", ""), known.get("Model", ""))
    dates = [known.get(tag, "").replace(":", "-", 2)[:19] for tag in ("DateTimeOriginal", "CreateDate", "ModifyDate")]
    assert [date[:19] for date in (summary.taken, summary.digitised, summary.modified)] == [
        date if date.strip("0-: ") else "" for date in dates
    ]
    assert summary.orientation == known.get("Orientation", 1 if path.suffix == ".CRW" else None)
    position = summary.position and (summary.position.latitude, summary.position.longitude)
    assert position == (
        pytest.approx((known["GPSLatitude"], known["GPSLongitude"])) if "GPSLatitude" in known else None
    )

    observed = {each.key for each in summary.observations}
    assert not observed & {"broken", "generated"}
    assert ("thumbnail" in observed) == (path.name == "XCA.jpg")  # It was turned grey after its thumbnail was made.
    assert "formats" in path.parts or observed <= {"trailer"}
    assert summary.credentials.state == CREDENTIALS.get(path.name, "none")
