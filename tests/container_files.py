"""Archives, documents, mail and videos for tests, made from `{name: bytes}`."""

import io
import struct
import tarfile
import zipfile
from email.message import EmailMessage
from fractions import Fraction

import numpy as np

from tests.photo_files import encoded, picture


def jpeg(seed=0, shape=(48, 64)):
    return encoded(picture(seed, shape))


def zip_file(files, method=zipfile.ZIP_DEFLATED, streamed=False):
    """`streamed` puts each member's sizes after its data, as a writer does that cannot seek."""

    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError

    file = Pipe() if streamed else io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in files.items() if isinstance(files, dict) else files:
            archive.writestr(zipfile.ZipInfo(name, (2024, 5, 6, 7, 8, 10)), data, method)
    return file.getvalue()


def tar_file(files, compression=""):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=f"w:{compression}") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mtime = len(data), 1_600_000_000
            archive.addfile(entry, io.BytesIO(data))
    return file.getvalue()


def seven_zip_file(files, **options):
    import py7zr

    file = io.BytesIO()
    options.setdefault("filters", None if "password" in options else [{"id": py7zr.FILTER_LZMA2, "preset": 0}])
    with py7zr.SevenZipFile(file, "w", **options) as archive:
        for name, data in files.items():
            archive.writestr(data, name)
    return file.getvalue()


def mail(files, subject="Фото"):
    """A value that is itself a message is attached as one."""
    message = EmailMessage()
    message["From"], message["Subject"] = "sender@example.org", subject
    message.set_content("See the attachments.\nFrom here on, nothing.\n")
    for name, data in files.items():
        kind = {} if isinstance(data, EmailMessage) else {"maintype": "application", "subtype": "octet-stream"}
        message.add_attachment(data, filename=name, **kind)
    return message


def mbox_file(messages):
    return b"".join(b"From sender@example.org Mon May  6 07:08:09 2024\n" + bytes(each) + b"\n" for each in messages)


def pdf_file(images=(), attachments=None, **saving):
    """One page for each image, which is its stream's bytes and the entries of its dictionary."""
    import pikepdf

    pdf, file = pikepdf.new(), io.BytesIO()
    for data, entries in images:
        entries = {"Subtype": "/Image", "ColorSpace": "/DeviceRGB", "BitsPerComponent": 8, **entries}
        parsed = {key: pikepdf.Object.parse(str(value).encode()) for key, value in entries.items()}
        page = pdf.add_blank_page()
        page.Resources = pikepdf.Dictionary(XObject={"/Im": pdf.make_stream(data, **parsed)})
        page.Contents = pdf.make_stream(b"q 100 0 0 100 0 0 cm /Im Do Q")
    if not images:
        pdf.add_blank_page()
    for name, data in (attachments or {}).items():
        pdf.attachments[name] = data
    pdf.save(file, compress_streams=False, **saving)
    return file.getvalue()


def placed_jpeg(data, filters="/DCTDecode"):
    return data, {"Width": 64, "Height": 48, "Filter": filters}


def compound_file(tree):
    """A compound file (MS-CFB) from nested dictionaries. Small streams are kept in its mini stream, as they must be."""
    free, end = 0xFFFFFFFF, 0xFFFFFFFE
    sectors, table, mini, mini_table, entries = bytearray(), [], bytearray(), [], []

    def put(data, space=sectors, chain=table, size=512):
        first, count = len(chain), -(-len(data) // size)
        space += bytes(data).ljust(count * size, b"\0")
        chain += [*range(first + 1, first + count), end][:count]
        return first if count else end

    def add(name, value):
        entry = {"name": name, "kind": 2, "right": free, "child": free, "start": 0, "size": 0}
        entries.append(entry)
        number = len(entries) - 1
        if isinstance(value, dict):
            entry["kind"], link = 1 if number else 5, (entry, "child")
            for key in sorted(value, key=lambda key: (len(key), key.upper())):
                link[0][link[1]] = child = add(key, value[key])
                link = entries[child], "right"
        else:
            entry.update(start=put(value) if len(value) >= 4096 else put(value, mini, mini_table, 64), size=len(value))
        return number

    def numbers(values):
        return struct.pack(f"<{len(values)}I", *values) + b"\xff" * (-len(values) * 4 % 512)

    add("Root Entry", tree)
    entries[0].update(start=put(mini), size=len(mini))
    mini_start = put(numbers(mini_table))
    layout = struct.Struct("<64sHBBIII36xIQ")
    directory = put(
        b"".join(
            layout.pack(name := e["name"].encode("utf-16-le"), len(name) + 2, e["kind"], 1, free, *list(e.values())[2:])
            for e in entries
        )
    )
    own = list(range(len(table), len(table) + len(table) // 127 + 1))
    fields = 0x3E, 3, 0xFFFE, 9, 6, 0, len(own), directory, 0, 4096, mini_start, -(-len(mini_table) // 128), end, 0
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H6x9I", *fields) + numbers(own)
    return header[:512] + sectors + numbers(table + [0xFFFFFFFD] * len(own))


def outlook_message(files):
    """The storages of an MSG file. A value that is a dictionary is an attached message."""
    message = {"__properties_version1.0": bytes(32), "__substg1.0_0037001F": "Фото".encode("utf-16-le")}
    for number, (name, data) in enumerate(files.items()):
        message[f"__attach_version1.0_#{number:08X}"] = {
            "__substg1.0_3707001F": name.encode("utf-16-le"),
            "__substg1.0_3701000D" if isinstance(data, dict) else "__substg1.0_37010102": data,
        }
    return message


def numbered_frame(number, shape=(48, 64)):
    """Its left half is as bright as its number says, and it has a red top right corner."""
    pixels = np.full((*shape, 3), 128, np.uint8)
    pixels[:, : shape[1] // 2] = 20 + 5 * (number % 44)
    pixels[: shape[0] // 3, -shape[1] // 4 :] = 220, 30, 30
    return pixels


def video_file(frames=None, format="mp4", codec="mpeg4", rotation=0, tags=None, pixel_format="yuv420p", **options):
    """At 25 frames a second, with frames that are stored out of order. `rotation` is clockwise."""
    import av

    frames = [numbered_frame(number) for number in range(1, 31)] if frames is None else frames
    file = io.BytesIO()
    with av.open(file, "w", format, container_options={"movflags": "use_metadata_tags"} if tags else {}) as video:
        video.metadata.update(tags or {})
        stream = video.add_stream(codec, 25, options={"g": "10", "bf": "2", "qmax": "4", "threads": "1", **options})
        stream.height, stream.width, stream.pix_fmt = *frames[0].shape[:2], pixel_format
        if rotation:
            stream.set_display_rotation(-rotation)
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts, frame.time_base = index, Fraction(1, 25)
            video.mux(stream.encode(frame))
        video.mux(stream.encode())
    return file.getvalue()
