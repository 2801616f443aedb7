"""Origins that a file's metadata gives away by name, or by a mark that one service leaves."""

import re
from collections.abc import Iterator

from grainscope.photo.metadata.record import Metadata
from grainscope.photo.programs import MAX_NAME

_PROGRAMS = {
    "lightroom": r"lightroom",
    "photoshop": r"^adobe photoshop(?!.*lightroom)",
    "gimp": r"\bgimp\b",
    "paintnet": r"paint\.net",
    "snapseed": r"snapseed",
    "windows_photos": r"^windows photo editor",
    "darktable": r"darktable",
    "rawtherapee": r"rawtherapee",
    "graphicsmagick": r"graphicsmagick",
    "imagemagick": r"imagemagick",
    "instagram": r"^instagram",
    "ffmpeg": r"^lavc\d",
    "screenshot": r"gnome-screenshot|greenshot|^shutter$|^spectacle\b|snagit|sharex",
}
_ANDROID_BUILD = re.compile(r"Android [A-Z\d]{4}\.\d{6}")


def marks_in(metadata: Metadata) -> Iterator[tuple[str, str]]:
    """Each origin's key, and what shows it. Only the program that saved last counts, not the file's history."""
    comments = [field.value for field in metadata.texts if field.name == "Comment"]
    saved_by = [each for each in comments if re.match(r"Created with GIMP|Lavc\d", each)]
    for name in (metadata.software, *saved_by):
        for key, pattern in _PROGRAMS.items():
            if re.search(pattern, name, re.IGNORECASE):
                yield key, f"The metadata names “{name[:MAX_NAME]}”."
    if any(re.match(r"FBMD[0-9a-f]{8}", field.value) for field in metadata.iptc):
        for key in ("facebook", "instagram"):
            yield key, "The IPTC block holds the FBMD mark, which the servers of Facebook and Instagram both write."
    if not metadata.make:
        if metadata.user_comment == "Screenshot":
            yield "screenshot", "The metadata has the comment “Screenshot”, which Apple's systems write."
        elif "Samsung_Capture_Info" in metadata.samsung:
            yield "screenshot", "Samsung's trailer holds the record that it adds to screenshots."
        elif _ANDROID_BUILD.match(metadata.software):
            yield "screenshot", "The metadata names an Android build and no camera, as Android's screenshots do."
