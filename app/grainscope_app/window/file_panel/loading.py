"""Everything that the File panel shows, gathered off the GUI thread."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from grainscope.errors import GrainscopeError
from grainscope.model.layer import LayerSpec
from grainscope.photo import JpegCoding, Photo, decode_photo, thumbnail
from grainscope.photo.carried import Carried
from grainscope.photo.certificates import read_trust_list
from grainscope.photo.metadata.fields import Field
from grainscope.photo.structure import estimate_quality
from grainscope.photo.summary import FileDetails, describe
from grainscope.render.colours import colourise

SMALL_SIDE = 280
DIFFERENCE_LIMIT = 64
"""Levels. Fixed, since a stretched map would give every thumbnail a hot spot."""


@dataclass(frozen=True, eq=False)
class Shown:
    details: FileDetails
    fields: list[Field]
    facts: list[tuple[str, str]]
    """The format, size and coding."""
    coding: JpegCoding | None
    difference: NDArray[np.uint8] | None
    """Of thumbnail and photo, in colour."""
    trust_list: str = ""
    """Its name; empty if none was used."""
    trust_problem: str = ""
    orientation: int = 1


def load(photo: Photo, trust_list: Path | None, file_name: str = "", modified: str = "") -> Shown:
    certificates = name = problem = ""
    if trust_list:
        try:
            certificates = read_trust_list(trust_list)
            name = trust_list.name
        except GrainscopeError as error:
            problem = str(error)
    details = describe(photo, certificates, file_name, modified)
    facts, fields = _facts(photo), details.metadata.fields()
    return Shown(details, fields, facts, photo.jpeg, _coloured(details), name, problem, photo.orientation)


def _facts(photo: Photo) -> list[tuple[str, str]]:
    facts = [
        ("Format", f"{photo.format}, {photo.bit_depth}-bit, {'lossy' if photo.lossy else 'lossless'}"),
        ("Stored size", f"{photo.shape[1]:,} × {photo.shape[0]:,} pixels"),
        ("File size", f"{len(photo.data):,} bytes"),
    ]
    if coding := photo.jpeg:
        facts += [
            ("Coding", f"{'Progressive' if coding.progressive else 'Sequential'}, {coding.colour_model}"),
            ("Subsampling", coding.subsampling_words),
            ("Quality", str(estimate_quality(coding))),
        ]
    return facts


def _coloured(details: FileDetails) -> NDArray[np.uint8] | None:
    if details.thumbnail is None:
        return None
    spec = LayerSpec("thumbnail-difference", "Difference", "", "levels", (0, DIFFERENCE_LIMIT), "inferno")
    return colourise(details.thumbnail.difference, spec)[..., :3]


def small_picture(inside: Carried, orientation: int) -> tuple[NDArray[np.uint8], str]:
    """Upright, with its full size in words. Raises `UnreadablePhoto`."""
    photo = decode_photo(inside.read())
    if inside.lies_as_the_photo and photo.orientation == 1:
        photo = replace(photo, orientation=orientation)
    height, width = photo.upright_shape
    return thumbnail(photo, SMALL_SIDE), f"{width:,} × {height:,} pixels"
