"""What a file declares about generative AI, wherever generators and editors put it."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from PIL.ExifTags import Base

from grainscope.photo.containers.chunks import png_chunks, png_file
from grainscope.photo.containers.tiff import Text
from grainscope.photo.credentials import Credentials
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.metadata.tags import as_text
from grainscope.photo.programs import MAX_NAME, programs, quoted
from grainscope.photo.source_types import generative_source


class Extent(IntEnum):
    POSSIBLY = 0
    PARTLY = 1
    WHOLLY = 2


class Declaration(NamedTuple):
    extent: Extent
    evidence: str
    """What the file does, such as `holds the settings of ComfyUI`."""


_GENERATORS = re.compile(
    r"midjourney|dall.?e\b|stable ?diffusion|novelai|adobe firefly|comfyui|invokeai|fooocus|draw things|ideogram"
    r"|leonardo\.?ai|diffusionbee|image playground|chatgpt|gpt-(?:4o|image)|black forest labs|\bflux\.\d|nightcafe"
    r"|(?:made|imagined) with (?:google |meta )?ai\b",
    re.IGNORECASE,
)
_RETOUCHERS = re.compile(r"edited with (?:google |meta )?ai\b|apple photos (?:clean up|generative)", re.IGNORECASE)
_SETTINGS = {
    "Stable Diffusion web UI": r"Steps: \d+, (?:Sampler|CFG scale|Seed|Size): ",
    "ComfyUI": r'"class_type"\s*:|"last_node_id"\s*:|^workflow:\s*\{.{0,200}"nodes"',
    "InvokeAI": r"^(?:invokeai(?:_metadata|_graph|_workflow)?|sd-metadata):|^Dream:.{0,2000} -S ?\d",
    "Fooocus": r'^fooocus_scheme:|"Fooocus v',
    "SwarmUI": r'"sui_image_params"',
    "Easy Diffusion": r"use_stable_diffusion_model",
    "Midjourney": r"Job ID: [0-9a-f]{8}-(?:[0-9a-f]{4}-){3}[0-9a-f]{12}",
}
_USUAL_SETTINGS = (r"prompt", r"\bseed", r"steps|sampler|cfg|guidance")
_INPAINTING = re.compile(r'Mask blur: \d|"generation_mode"\s*:\s*"\w*(?:in|out)paint')
_AIGC_LABEL = re.compile(r"Label\W{1,6}([123])\b")
_GROK_SIGNATURE = re.compile(r"Signature: [A-Za-z0-9+/=]{64,}")
_UUID = re.compile(r"[0-9a-f]{8}-(?:[0-9a-f]{4}-){3}[0-9a-f]{12}")
_STEALTH_LABELS = (b"stealth_pnginfo", b"stealth_pngcomp")


def declaration(data: bytes, metadata: Metadata, credentials: Credentials) -> Declaration | None:
    """A formal label says how much was generated, so it comes before a program's name or its settings."""
    texts = [text for text in _texts(metadata) if text]
    for found in (_labels(metadata, credentials, texts), _traces(data, metadata, credentials, texts)):
        if declarations := list(found):
            return max(declarations, key=lambda each: each.extent)
    return None


def _texts(metadata: Metadata) -> list[str]:
    in_exif = (value for tags in metadata.exif.directories.values() for value in tags.values())
    return [
        *(f"{keyword}:{text}" for keyword, text in metadata.blocks.texts),
        *(as_text(value) for value in in_exif if isinstance(value, Text)),
        *(f"{name}:{value}" for _, name, value in metadata.properties if not value.startswith(("/9j/", "iVBOR"))),
        *(field.value for field in metadata.iptc),
        metadata.user_comment,
    ]


def _labels(metadata: Metadata, credentials: Credentials, texts: list[str]) -> Iterator[Declaration]:
    for term, whole in credentials.sources:
        yield _of_source(term, whole, "its Content Credentials")
    for _, name, value in metadata.properties:
        if re.search("DigitalSource(File)?Type$", name) and (found := generative_source(value)):
            yield _of_source(found[0], found[1] and "/" not in name, "XMP")  # Nested, it is that of an ingredient.
    for text in texts:
        if "AIGC" in text and (label := _AIGC_LABEL.search(text)):
            extent = Extent.WHOLLY if label[1] == "1" else Extent.POSSIBLY  # 2 is "may be", and 3 "suspected".
            yield Declaration(extent, f"bears China's label for generated content (AIGC, label {label[1]})")
    if re.search(rb"genAIType\W{1,8}[1-9]", metadata.samsung.get("PhotoEditor_Re_Edit_Data", b"")):
        yield Declaration(Extent.PARTLY, "records an edit with generative AI in Samsung's trailer")


def _of_source(term: str, whole: bool, place: str) -> Declaration:
    if whole:
        return Declaration(Extent.WHOLLY, f"gives its source as “{term}” in {place}")
    return Declaration(Extent.PARTLY, f"gives the source of a part or an edit as “{term}” in {place}")


def _traces(data: bytes, metadata: Metadata, credentials: Credentials, texts: list[str]) -> Iterator[Declaration]:
    credits = [field.value[:MAX_NAME] for field in (*metadata.xmp, *metadata.iptc) if field.name == "Credit"]
    own = [metadata.software, metadata.in_xmp("CreatorTool"), metadata.make, credentials.generator, *credits]
    for name in (*own, *programs(metadata)):
        if _GENERATORS.search(name) or _RETOUCHERS.search(name):
            whole = name in own and not _RETOUCHERS.search(name)
            yield Declaration(Extent.WHOLLY if whole else Extent.PARTLY, f"names {quoted([name[:MAX_NAME]])}")
    if system := metadata.in_xmp("AISystemUsed"):
        yield Declaration(Extent.PARTLY, f"names {quoted([system[:MAX_NAME]])} as the AI system used")
    extent = Extent.PARTLY if any(map(_INPAINTING.search, texts)) else Extent.WHOLLY
    for name, pattern in _SETTINGS.items():
        if any(re.search(pattern, text, re.DOTALL) for text in texts):
            yield Declaration(extent, f"holds settings in the form of {name}")
    for text in texts:
        if all(re.search(rf'(?:{word})\w{{0,30}}\\?"\s*:', text, re.IGNORECASE) for word in _USUAL_SETTINGS):
            yield Declaration(extent, "holds the settings of an image generator")
    signed = _GROK_SIGNATURE.match(metadata.exif.text(Base.ImageDescription) or metadata.user_comment)
    if signed and _UUID.fullmatch(metadata.exif.text(Base.Artist)):
        yield Declaration(Extent.WHOLLY, "holds a signature and a picture number in the form that xAI's Grok writes")
    if _has_stealth_settings(data):
        yield Declaration(Extent.WHOLLY, "holds a generator's settings in its opacity, where NovelAI puts them")


def _has_stealth_settings(data: bytes) -> bool:
    """They run down the first column, in the lowest bit. Only the rows of their label are decoded."""
    rows = 8 * len(_STEALTH_LABELS[0])
    if data[12:16] != b"IHDR" or data[24:29] != b"\x08\x06\0\0\0" or int.from_bytes(data[20:24]) < rows:
        return False
    from imagecodecs import png_decode

    coded = b"".join(chunk.body for chunk in png_chunks(data) if chunk.name == "IDAT")
    with suppress(zlib.error, RuntimeError, ValueError):
        lines = zlib.decompressobj().decompress(coded, rows * (4 * int.from_bytes(data[16:20]) + 1))
        top = png_decode(png_file(data[16:20] + rows.to_bytes(4) + data[24:29], lines))
        return np.packbits(top[:, 0, 3] & 1).tobytes() in _STEALTH_LABELS
    return False
