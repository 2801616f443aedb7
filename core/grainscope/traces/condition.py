"""A photo's condition, measured from its file and its pixels."""

from grainscope.model.condition import Condition
from grainscope.photo import JpegCoding, Photo
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.structure import estimate_quality
from grainscope.photo.video_frame import is_video_frame
from grainscope.traces import planes
from grainscope.traces.generator import generator_pattern
from grainscope.traces.jpeg.chroma import chroma_lattice
from grainscope.traces.jpeg.history import History, history
from grainscope.traces.lettering.twins import is_drawn
from grainscope.traces.lettering.words import lettering
from grainscope.traces.period import periodicity

MESSENGER_SIDE = 2600
MESSENGER_QUALITY = 87
"""Messengers and websites deliver at most about this size and quality, without the camera's metadata."""

MOSTLY_BLANK = 0.9

_SHARING = "as ordinary sharing also does"
_PRINT = {
    Condition.PAGE: "The picture shows lines of print whose letters differ a little each time, as on paper.",
    Condition.SCREENSHOT: "The picture shows lines of letters that a computer drew on an even ground.",
}
_IN_THE_COLOURS = "Its colours bear the marks of an earlier JPEG compression."


def measure_condition(photo: Photo) -> tuple[Condition, tuple[str, ...]]:
    """The condition, and the observations behind it as sentences."""
    if is_video_frame(photo.data):
        return Condition.VIDEO_FRAME, ("The picture is a frame that was taken out of a video.",)
    if condition := print_condition(photo):
        past = photo.shared(history)
        lossless = not photo.lossy and not past.compressed
        return condition, (
            _PRINT[condition],
            *(("The file is stored without loss.",) if lossless else _of_photo(photo)[1]),
        )
    return _of_photo(photo)


def print_condition(photo: Photo) -> Condition | None:
    """`PAGE` or `SCREENSHOT` if the picture is mostly print, whatever it has been through."""
    if photo.shared(lettering) is None:
        return None
    return Condition.SCREENSHOT if photo.shared(is_drawn) else Condition.PAGE


def _of_photo(photo: Photo) -> tuple[Condition, tuple[str, ...]]:
    past = photo.shared(history)
    if photo.jpeg:
        return _of_jpeg(photo, photo.jpeg, past)
    if photo.lossy:
        return Condition.HEIC if photo.format in ("HEIC", "AVIF") else Condition.OTHER, (
            f"The file is compressed as {photo.format}, whose marks the tests do not read.",
        )
    if past.lattice and not past.is_donors:
        said = ["The file is stored without loss, and its pixels bear the marks of an earlier JPEG compression."]
        if not past.is_framed(photo.shape):
            said.append("That compression's grid meets no corner of the photo, as after cropping.")
        if past.double or not past.lattice.is_exact:
            return Condition.RESAVED, (*said, f"It was compressed more than once, {_SHARING}.")
        return Condition.DECOMPRESSED, tuple(said)
    if photo.shared(chroma_lattice):
        return Condition.RESAVED, ("The file is stored without loss.", _IN_THE_COLOURS)
    if photo.shared(generator_pattern).generator_pattern:
        return Condition.OTHER, ("The pixels bear the pattern of a generator or an upscaler.",)
    pattern = photo.shared(periodicity)
    if pattern.period:
        return Condition.NEVER_COMPRESSED, (
            f"The fine detail repeats every {pattern.period} pixels, as under a colour filter, with no JPEG marks.",
        )
    if past.survey is None or photo.shared(planes.blank).mean() > MOSTLY_BLANK:
        return Condition.OTHER, ("The photo is too small or too blank for its past to be measured.",)
    if pattern.resampled:
        return Condition.RESIZED, ("The fine detail ripples as it does after resizing.",)
    return Condition.RESIZED, ("The pixels bear neither a colour-filter pattern nor JPEG marks, as after resizing.",)


def _of_jpeg(photo: Photo, coding: JpegCoding, past: History) -> tuple[Condition, tuple[str, ...]]:
    quality = estimate_quality(coding).value
    said = [f"The file is a JPEG of about quality {quality}."]
    if past.double:
        return Condition.RESAVED, (*said, f"It was compressed more than once, {_SHARING}.")
    if past.lattice and not past.is_donors:
        return Condition.RESAVED, (*said, "It was compressed before on another grid, as after cropping.")
    if photo.shared(chroma_lattice):
        return Condition.RESAVED, (*said, _IN_THE_COLOURS)
    metadata = Metadata(photo.data)
    if metadata.recorded_size and max(metadata.recorded_size) > max(photo.shape):
        return Condition.RESIZED, (*said, "It is smaller than its metadata records.")
    if not metadata.make and max(photo.shape) <= MESSENGER_SIDE and quality <= MESSENGER_QUALITY:
        return Condition.RESIZED, (*said, "It has the size and quality of a shared copy, and names no camera.")
    return Condition.ONE_JPEG, (*said, "No earlier compression shows; a finer one would not.")
