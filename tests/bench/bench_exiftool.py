"""Camera, date, orientation and position, against exiftool: python -m tests.bench.bench_exiftool FOLDER..."""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from grainscope.photo import find_photos
from grainscope.photo.metadata.record import Metadata

TAGS = "Make Model DateTimeOriginal CreateDate ModifyDate Orientation GPSLatitude GPSLongitude"
GROUPS = "IFD0 ExifIFD XMP-tiff XMP-exif XMP-xmp"


def ours(path):
    read = Metadata(path.read_bytes())
    return {
        "camera": (read.make, read.model) if read.make or read.model else None,
        "dates": dates(read.taken, read.digitised, read.modified),
        "orientation": read.orientation,
        "position": read.position and pytest.approx((read.position.latitude, read.position.longitude), abs=1e-7),
    }


def theirs(tags):
    def first(name):
        values = (str(tags.get(f"{group}:{name}", "")).strip() for group in GROUPS.split())
        return next((value for value in values if value.strip("0: ")), "")

    place = [tags.get(f"Composite:GPS{name}") for name in ("Latitude", "Longitude")]
    return {
        "camera": (first("Make"), first("Model")) if first("Make") or first("Model") else None,
        "dates": dates(*map(first, ("DateTimeOriginal", "CreateDate", "ModifyDate"))),
        "orientation": tags.get("IFD0:Orientation", tags.get("XMP-tiff:Orientation")),
        "position": tuple(place) if all(place) else None,
    }


def dates(*times):
    return [re.sub(r"\D", "", each)[:14] for each in times] if any(times) else None


def main(folders):
    paths = [path for path in find_photos(folders)[0] if "masks" not in path.parts]
    command = ["exiftool", "-q", "-j", "-n", "-a", "-G1", *(f"-{tag}" for tag in TAGS.split()), "-@", "-"]
    listed = subprocess.run(command, input="\n".join(map(str, paths)), capture_output=True, text=True).stdout
    recorded, agreed = Counter(), Counter()
    for path, tags in zip(paths, json.loads(listed), strict=True):
        own = ours(path)
        for name, value in theirs(tags).items():
            if value != own[name]:
                print(f"{path.name}: {name} is {own[name]}, and for exiftool {value}")
            recorded[name] += (value, own[name]) != (None, None)
            agreed[name] += value is not None and value == own[name]
    print(f"{len(paths):,} photos:", ", ".join(f"{name} {agreed[name]:,} of {recorded[name]:,}" for name in recorded))


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
