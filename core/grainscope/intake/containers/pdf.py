"""The pictures and attached files of a PDF. No page is rendered: that would make new pixels."""

import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pikepdf

from grainscope.intake.containers.member import Member, Opened
from grainscope.intake.left_out import Reason, Refused
from grainscope.intake.limits import MAX_PARSED_BYTES
from grainscope.photo.formats import MAX_PIXELS

_WHOLE_FILES = {"/DCTDecode": ".jpg", "/DCT": ".jpg", "/JPXDecode": ".jp2"}
"""A stream with one of these as its last filter is the file that was placed."""
_END_BYTES = 1024
_INLINE_IMAGE = re.compile(rb"(?<!\S)BI\s*/")

pikepdf.settings.set_qpdf_limits(
    flate_max_memory=2 * MAX_PARSED_BYTES,
    png_max_memory=MAX_PARSED_BYTES,
    tiff_max_memory=MAX_PARSED_BYTES,
    run_length_max_memory=MAX_PARSED_BYTES,
)


def members(opened: Opened) -> Iterator[Member]:
    opened.file.seek(max(0, opened.allowance.size - _END_BYTES))
    has_end = b"%%EOF" in opened.file.read()
    try:
        pdf = pikepdf.open(opened.file)
    except pikepdf.PasswordError as error:
        raise Refused(Reason.ENCRYPTED, "It needs a password.") from error
    except pikepdf.PdfError as error:
        raise Refused(Reason.DAMAGED, "Its pages cannot be found.") from error
    with pdf:
        repaired = any("file is damaged" in warning for warning in pdf.get_warnings())
        streams = [each for each in pdf.objects if isinstance(each, pikepdf.Stream)]
        images = {each.objgen: each for each in streams if each.get("/Subtype") == "/Image"}
        masks = {each[key].objgen for each in images.values() for key in ("/SMask", "/Mask") if _has_stream(each, key)}
        for number, page in enumerate(pdf.pages, 1):
            opened.pulse()
            for image in _placed(page.obj, set()):
                if images.pop(image.objgen, None) is not None:
                    yield _picture(opened, f"page {number}/object {image.objgen[0]}", image)
            for index, image in enumerate(_inline(opened, page), 1):
                yield _picture(opened, f"page {number}/inline {index}", image)
        for place, image in images.items():
            if place not in masks:
                yield _picture(opened, f"other objects/object {place[0]}", image)
        yield from _attachments(pdf)
    if repaired and not has_end:  # A wrong index alone is common, and hides nothing once it is rebuilt.
        raise Refused(Reason.DAMAGED, "It is cut off. The pictures that were found are taken.")


def _placed(owner: pikepdf.Object, seen: set[tuple[int, int]]) -> Iterator[pikepdf.Object]:
    """The images of a page or form, and those of the forms on it."""
    resources = owner.get("/Resources")
    objects = resources.get("/XObject") if isinstance(resources, pikepdf.Dictionary) else None
    for each in objects.values() if isinstance(objects, pikepdf.Dictionary) else ():
        if isinstance(each, pikepdf.Stream) and each.objgen not in seen:
            seen.add(each.objgen)
            yield from [each] if each.get("/Subtype") == "/Image" else _placed(each, seen)


def _inline(opened: Opened, page: pikepdf.Page) -> list[pikepdf.Object]:
    """Pictures written among the page's drawing commands, made into objects in memory."""
    try:
        page.contents_coalesce()
        commands = page.obj.Contents.read_bytes() if _has_stream(page.obj, "/Contents") else b""
        opened.allowance.spend(size=len(commands))
        if not _INLINE_IMAGE.search(commands):
            return []
        before = {each.objgen for each in _placed(page.obj, set())}
        page.externalize_inline_images(min_size=0)
    except pikepdf.PdfError:
        return []
    return [each for each in _placed(page.obj, set()) if each.objgen not in before]


def _picture(opened: Opened, name: str, image: Any) -> Member:
    listed = image.get("/Filter", pikepdf.Array())
    filters = [str(each) for each in (listed if isinstance(listed, pikepdf.Array) else [listed])]
    if filters and filters[-1] in _WHOLE_FILES:
        return Member(name + _WHOLE_FILES[filters[-1]], _placed_file(image, filters))
    coding = " and ".join(each.removeprefix("/") for each in filters) or "no compression"
    return Member(f"{name}.png", _rebuilt(opened, image), facts={"rebuilt": f"pixels stored in a PDF with {coding}"})


def _placed_file(image: Any, filters: list[str]) -> Iterator[bytes]:
    if len(filters) == 1:
        yield image.read_raw_bytes()
        return
    with pikepdf.new() as scratch:  # Undo the outer filters, such as ASCII85, and only those.
        outer = pikepdf.Stream(scratch, image.read_raw_bytes(), Filter=[pikepdf.Name(each) for each in filters[:-1]])
        yield outer.read_bytes(pikepdf.StreamDecodeLevel.specialized)


def _rebuilt(opened: Opened, stream: Any) -> Iterator[bytes]:
    """The stored samples as a PNG, without any mask that the page lays over them."""
    import imagecodecs

    image = pikepdf.PdfImage(stream)
    pixels = image.width * image.height
    if pixels > MAX_PIXELS:
        raise Refused(Reason.OVER_LIMIT, f"It claims over {MAX_PIXELS // 10**6} megapixels.")
    opened.allowance.spend(size=max(0, pixels) * image.bits_per_component // 8)
    try:
        if image.bits_per_component == 16 and image.mode == "RGB":  # Pillow would cut it to 8 bits.
            samples = np.frombuffer(image.read_bytes(), ">u2", pixels * 3).reshape(image.height, image.width, 3)
            yield bytes(imagecodecs.png_encode(samples.astype(np.uint16), level=3))
            return
        picture = image.as_pil_image(apply_mask=False)
    except (pikepdf.UnsupportedImageTypeError, pikepdf.DependencyError, NotImplementedError) as error:
        raise Refused(Reason.UNSUPPORTED, "The picture's colours or compression are not read here.") from error
    png = io.BytesIO()
    (picture.convert("RGB") if picture.mode in ("CMYK", "LAB") else picture).save(png, "PNG", compress_level=3)
    yield png.getvalue()


def _attachments(pdf: pikepdf.Pdf) -> Iterator[Member]:
    """Wherever they are attached: to the document, to a page or to a comment."""
    seen = set()
    comments = (each for page in pdf.pages for each in _items(page.obj.get("/Annots")))
    specifications: list[Any] = [
        *(each.obj for each in pdf.attachments.values()),
        *(each.get("/FS") for each in comments if isinstance(each, pikepdf.Dictionary)),
        *pdf.objects,
    ]
    for each in specifications:
        files = each.get("/EF") if isinstance(each, pikepdf.Dictionary) else None
        if isinstance(files, pikepdf.Dictionary) and _has_stream(files, "/F") and files.F.objgen not in seen:
            seen.add(files.F.objgen)
            yield Member(f"attachments/{each.get('/UF') or each.get('/F') or 'unnamed'}", _content(files.F))


def _content(stream: pikepdf.Object) -> Iterator[bytes]:
    yield stream.read_bytes(pikepdf.StreamDecodeLevel.specialized)


def _items(array: pikepdf.Object | None) -> list[pikepdf.Object]:
    return list(array) if isinstance(array, pikepdf.Array) else []


def _has_stream(owner: pikepdf.Object, key: str) -> bool:
    return isinstance(owner.get(key), pikepdf.Stream)
