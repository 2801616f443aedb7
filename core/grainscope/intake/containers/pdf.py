"""The pictures and attached files of a PDF. No page is rendered: that would make new pixels."""

import hashlib
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pikepdf
from PIL import Image

from grainscope.intake.containers.member import Member, Opened, as_png, expect_pixels
from grainscope.intake.containers.pdf_revisions import earlier_revisions
from grainscope.intake.left_out import Reason, Refused
from grainscope.intake.limits import MAX_PARSED_BYTES

_WHOLE_FILES = {"/DCTDecode": ".jpg", "/DCT": ".jpg", "/JPXDecode": ".jp2"}
"""A stream with one of these as its last filter is the file that was placed."""
_END_BYTES = 1024
_INLINE_IMAGE = re.compile(rb"BI\s*/")
_RESOURCES = {"Do": "/XObject", "scn": "/Pattern", "SCN": "/Pattern"}
"""The commands that can draw a picture, and where they look up its name."""

pikepdf.settings.set_qpdf_limits(
    flate_max_memory=2 * MAX_PARSED_BYTES,
    png_max_memory=MAX_PARSED_BYTES,
    tiff_max_memory=MAX_PARSED_BYTES,
    run_length_max_memory=MAX_PARSED_BYTES,
)


class _Held(NamedTuple):
    """A picture or an attached file. Without a stream, it is a page whose commands cannot be read."""

    name: str
    stream: Any = None
    is_attached: bool = False


def members(opened: Opened) -> Iterator[Member]:
    opened.file.seek(max(0, opened.allowance.size - _END_BYTES))
    has_end = b"%%EOF" in opened.file.read()
    with _open(opened.file) as pdf:
        repaired = any("file is damaged" in warning for warning in pdf.get_warnings())
        contents = _Contents(opened, pdf)
        shown = [*contents.drawn(), *contents.attached()]
        yield from (_member(opened, each) for each in shown)
        known: set[bytes] = set()
        for number, file in earlier_revisions(opened):
            known = known or set(map(_digest, shown))
            try:
                yield from _replaced(opened, number, file, known)
            except Refused as refusal:
                yield Member(f"revision {number}", refused=refusal)
        yield from (_member(opened, each) for each in contents.unused() if not known or _digest(each) not in known)
    if repaired and not has_end:  # A wrong index alone is common, and hides nothing once it is rebuilt.
        raise Refused(Reason.DAMAGED, "It is cut off. The pictures that were found are taken.")


def _open(file: Any) -> pikepdf.Pdf:
    try:
        return pikepdf.open(file)
    except pikepdf.PasswordError as error:
        raise Refused(Reason.ENCRYPTED, "It needs a password.") from error
    except pikepdf.PdfError as error:
        raise Refused(Reason.DAMAGED, "Its pages cannot be found.") from error


def _replaced(opened: Opened, revision: int, file: io.RawIOBase, known: set[bytes]) -> Iterator[Member]:
    """What an earlier revision showed or had attached, and no later one does. It is added to what is `known`."""
    with _open(file) as pdf:
        contents = _Contents(opened, pdf)
        for each in (*contents.drawn(), *contents.attached()):
            if each.stream is not None and (digest := _digest(each)) not in known:
                known.add(digest)
                member = _member(opened, each._replace(name=f"replaced after revision {revision}/{each.name}"))
                yield replace(member, facts={**member.facts, "replaced": str(revision)})


def _digest(held: _Held) -> bytes:
    return hashlib.sha256(b"" if held.stream is None else held.stream.read_raw_bytes()).digest()


class _Contents:
    """Of one revision. Each object is looked at once, however many pages share it."""

    def __init__(self, opened: Opened, pdf: pikepdf.Pdf) -> None:
        self._opened, self._pdf = opened, pdf
        self._objects = list(pdf.objects)
        self._met: set[tuple[int, int]] = set()
        self._inline = 0

    def drawn(self) -> Iterator[_Held]:
        """Each picture on the first page that draws it. A page's resources only list what it may draw."""
        for number, page in enumerate(self._pdf.pages, 1):
            self._inline = 0
            yield from self._drawn_by(f"page {number}", page.obj, page.obj.get("/Resources"))
            for comment in _items(page.obj.get("/Annots")):
                normal = _entry(comment, "/AP", "/N")
                for each in normal.values() if isinstance(normal, pikepdf.Dictionary) else [normal]:
                    yield from self._drawing(f"page {number}", each, None)

    def unused(self) -> Iterator[_Held]:
        """After `drawn`: the pictures that no page draws, but for masks."""
        streams = [each for each in self._objects if isinstance(each, pikepdf.Stream)]
        masks = {each[key].objgen for each in streams for key in ("/SMask", "/Mask") if _has_stream(each, key)}
        self._inline = 0
        for each in streams:
            if each.get("/Subtype") in ("/Image", "/Form") and each.objgen not in masks:
                yield from self._drawing("other objects", each, None)

    def attached(self) -> Iterator[_Held]:
        """Wherever they are attached: to the document, to a page or to a comment."""
        comments = (each for page in self._pdf.pages for each in _items(page.obj.get("/Annots")))
        specifications = [
            *(each.obj for each in self._pdf.attachments.values()),
            *(_entry(each, "/FS") for each in comments),
            *self._objects,
        ]
        for each in specifications:
            for file in (_entry(each, "/EF", key) for key in ("/F", "/UF")):
                if isinstance(file, pikepdf.Stream) and file.objgen not in self._met:
                    self._met.add(file.objgen)
                    yield _Held(f"attachments/{each.get('/UF') or each.get('/F') or 'unnamed'}", file, True)
        fields = _entry(self._pdf.Root, "/AcroForm", "/XFA")  # A form keeps the pictures that are filled in as text.
        for each in _items(fields) or [fields]:
            if isinstance(each, pikepdf.Stream):
                yield _Held(f"form/object {each.objgen[0]}", each, True)

    def _drawing(self, folder: str, stream: Any, outer_resources: Any) -> Iterator[_Held]:
        """A picture, or the pictures of a form or a pattern."""
        if isinstance(stream, pikepdf.Stream) and stream.objgen not in self._met:
            self._met.add(stream.objgen)
            if stream.get("/Subtype") == "/Image":
                yield _Held(f"{folder}/object {stream.objgen[0]}", stream)
            else:
                yield from self._drawn_by(folder, stream, stream.get("/Resources", outer_resources))

    def _drawn_by(self, folder: str, owner: Any, resources: Any) -> Iterator[_Held]:
        self._opened.pulse()
        contents = owner if isinstance(owner, pikepdf.Stream) else owner.get("/Contents")
        try:
            parts = [each.read_bytes() for each in _items(contents) or [contents] if isinstance(each, pikepdf.Stream)]
            commands = b"\n".join(parts)
            self._opened.allowance.spend(size=len(commands))
            may_draw = b"Do" in commands or (_entry(resources, "/Pattern") is not None and b"scn" in commands.lower())
            named = pikepdf.parse_content_stream(self._form(commands), " ".join(_RESOURCES)) if may_draw else []
            inline = self._inline_pictures(commands, resources) if _INLINE_IMAGE.search(commands) else []
        except pikepdf.PdfError:
            yield _Held(folder)
            return
        for each in named:
            if each.operands and isinstance(name := each.operands[-1], pikepdf.Name):
                yield from self._drawing(folder, _entry(resources, _RESOURCES[str(each.operator)], name), resources)
        for picture in inline:
            self._inline += 1
            yield _Held(f"{folder}/inline {self._inline}", picture)

    def _inline_pictures(self, commands: bytes, resources: Any) -> list[pikepdf.Object]:
        """Those written among the commands, made into objects in memory."""
        form = self._form(commands)
        form.Resources = pikepdf.Dictionary(ColorSpace=_entry(resources, "/ColorSpace") or pikepdf.Dictionary())
        pikepdf.Page(form).externalize_inline_images(min_size=0)
        made = _entry(form, "/Resources", "/XObject")
        return sorted(made.values(), key=lambda each: each.objgen) if made else []

    def _form(self, commands: bytes) -> pikepdf.Object:
        return self._pdf.make_stream(commands, Type=pikepdf.Name.XObject, Subtype=pikepdf.Name.Form)


def _member(opened: Opened, held: _Held) -> Member:
    name, stream, is_attached = held
    if stream is None:
        return Member(name, refused=Refused(Reason.DAMAGED, "Its drawing commands cannot be read."))
    if is_attached:
        return Member(name, _content(stream), structural="attachments/" not in name)
    listed = stream.get("/Filter", pikepdf.Array())
    filters = [str(each) for each in (listed if isinstance(listed, pikepdf.Array) else [listed])]
    if filters and (suffix := _WHOLE_FILES.get(filters[-1])):
        facts = {"inverted": "the PDF"} if suffix == ".jpg" and _is_inverted(stream) else {}
        return Member(name + suffix, _placed_file(stream, filters), facts=facts)
    coding = " and ".join(each.removeprefix("/") for each in filters) or "no compression"
    return Member(f"{name}.png", _rebuilt(opened, stream), facts={"rebuilt": f"pixels stored in a PDF with {coding}"})


def _is_inverted(jpeg: Any) -> bool:
    """Whether the page shows the negative of what the JPEG is by itself.

    In a file of its own a high sample is light, in CMYK too. In a PDF it is much ink, unless `/Decode` reverses that.
    """
    space = jpeg.get("/ColorSpace")
    family, detail, *_ = *(_items(space) or [space]), None
    is_ink = family in ("/DeviceCMYK", "/Separation", "/DeviceN") or (
        family == "/ICCBased" and _entry(detail, "/N") == 4
    )
    ranges: list[Any] = _items(jpeg.get("/Decode"))
    return bool(is_ink) != (len(ranges) > 1 and ranges[0] > ranges[1])


def _placed_file(image: Any, filters: list[str]) -> Iterator[bytes]:
    if len(filters) == 1:
        yield image.read_raw_bytes()
        return
    with pikepdf.new() as scratch:  # Undo the outer filters, such as ASCII85, and only those.
        outer = pikepdf.Stream(scratch, image.read_raw_bytes(), Filter=[pikepdf.Name(each) for each in filters[:-1]])
        yield outer.read_bytes(pikepdf.StreamDecodeLevel.specialized)


def _rebuilt(opened: Opened, stream: Any) -> Iterator[bytes]:
    """The stored samples as a PNG, without any mask that the page lays over them, unless the mask is all there is."""
    import imagecodecs

    image = pikepdf.PdfImage(stream)
    pixels = image.width * image.height
    expect_pixels(opened, pixels, image.bits_per_component)
    try:
        if image.bits_per_component == 16 and image.mode == "RGB":  # Pillow would cut it to 8 bits.
            samples = np.frombuffer(image.read_bytes(), ">u2", pixels * 3).reshape(image.height, image.width, 3)
            yield bytes(imagecodecs.png_encode(samples.astype(np.uint16), level=3))
            return
        picture = image.as_pil_image(apply_mask=False)
        mask = next((stream[key] for key in ("/SMask", "/Mask") if _has_stream(stream, key)), None)
        if mask is not None and picture.convert("RGB").getcolors(1):  # So are signatures and lettering often stored.
            expect_pixels(opened, int(mask.Width) * int(mask.Height))
            shape = pikepdf.PdfImage(mask).as_pil_image().convert("L")
            ink, paper = picture.convert("RGB").resize(shape.size), Image.new("RGB", shape.size, "white")
            picture = Image.composite(*((ink, paper) if "/SMask" in stream else (paper, ink)), shape)
    except (pikepdf.UnsupportedImageTypeError, pikepdf.DependencyError, NotImplementedError) as error:
        raise Refused(Reason.UNSUPPORTED, "The picture's colours or compression are not read here.") from error
    yield as_png(picture)


def _content(stream: pikepdf.Object) -> Iterator[bytes]:
    yield stream.read_bytes(pikepdf.StreamDecodeLevel.specialized)


def _entry(owner: Any, *keys: Any) -> Any:
    """What lies under these keys, one inside the other; None if anything is missing or no dictionary."""
    for key in keys:
        owner = owner.get(key) if isinstance(owner, pikepdf.Dictionary | pikepdf.Stream) else None
    return owner


def _items(array: pikepdf.Object | None) -> list[pikepdf.Object]:
    return list(array) if isinstance(array, pikepdf.Array) else []


def _has_stream(owner: pikepdf.Object, key: str) -> bool:
    return isinstance(owner.get(key), pikepdf.Stream)
