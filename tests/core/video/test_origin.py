"""A video's origin, camera, times and declarations, read without decoding."""

import io
import json
import struct

import pytest

from grainscope.photo.origin.signatures import Catalogue
from grainscope.video.summary import summarise_video
from grainscope_app.cli import main
from tests.container_files import video_file
from tests.support import DATA, needs_real_files


def box(name, *parts):
    body = b"".join(parts)
    return struct.pack(">I4s", 8 + len(body), name.encode("latin-1")) + body


def keyed(tags):
    keys = box("keys", bytes(4), len(tags).to_bytes(4), *(box("mdta", name.encode()) for name in tags))
    items = (
        box(at.to_bytes(4).decode("latin-1"), box("data", b"\0\0\0\1", bytes(4), text.encode()))
        for at, text in enumerate(tags.values(), 1)
    )
    return box("meta", box("hdlr", bytes(8), b"mdta", bytes(14)), keys, box("ilst", *items))


def movie(handler, order, brands, *extras, size=(1920, 1080), frame_bytes=60_000, top=b"", quicktime=False):
    """The boxes of a recording, without its frames."""
    entry = box("avc1", bytes(24), struct.pack(">HH", *size), bytes(50))
    tables = {"stsd": bytes(8) + entry, "stsz": bytes(12) + frame_bytes.to_bytes(4)}
    table = box("stbl", *(box(name, tables.get(name, bytes(8))) for name in order.split()))
    medium = box("minf", box("vmhd"), box("hdlr") * quicktime, box("dinf"), table)
    track = box(
        "trak", box("tkhd"), box("mdia", box("mdhd"), box("hdlr", bytes(8), b"vide", bytes(12), handler), medium)
    )
    header = box("mvhd", bytes(4), (3_700_000_000).to_bytes(4), bytes(92))
    return io.BytesIO(box("ftyp", brands) + top + box("mdat") + box("moov", header, track, *extras))


def iphone(*extras):
    tags = keyed({"com.apple.quicktime.make": "Apple", "com.apple.quicktime.model": "iPhone 12"})
    return movie(b"Core Media Video", "stsd stts stsc stsz stco", b"qt  \0\0\0\0qt  ", tags, *extras, quicktime=True)


def android(*extras, **options):
    return movie(b"VideoHandle", "stsd stts stsz stsc stco", b"mp42\0\0\0\0isommp42", *extras, **options)


@pytest.mark.parametrize(
    ("file", "origins", "observed"),
    [
        (iphone(box("free")), ["camera"], []),
        (iphone(), ["apple_export"], ["structure"]),
        (android(), ["camera"], []),
        (android(frame_bytes=5000), [], []),
        (android(size=(1080, 2340)), ["screen_recording"], []),
        (android(top=box("beam")), ["whatsapp"], []),
        (android(box("udta", box("©too", b"\0\x0f\0\0DaVinci Resolve"))), ["resolve"], ["editor"]),
        (android(keyed({"AIGC": '{"Label": "1", "ContentProducer": "x"}'})), ["generator"], ["generated"]),
        (
            io.BytesIO(video_file(format="mov", tags={"com.apple.quicktime.model": "iPhone 12"})),
            ["ffmpeg"],
            ["structure"],
        ),
    ],
)
def test_an_original_is_told_from_what_a_program_wrote(file, origins, observed):
    summary = summarise_video(file)
    assert ([each.key for each in summary.origins], [each.key for each in summary.observations]) == (origins, observed)


def test_a_camera_is_known_by_its_signature_or_its_makers_records():
    nothing, gopro = Catalogue([]), box("udta", box("FIRM", b"HD7"), box("CAME", bytes(16)))
    assert not summarise_video(android(), signatures=nothing).origins
    summary = summarise_video(android(gopro), signatures=nothing)
    assert (summary.origins[0].key, summary.camera) == ("camera", "GoPro")


def test_a_file_that_is_cut_off_says_so():
    file = io.BytesIO(android().getvalue() + box("mdat", bytes(100))[:-40])
    assert "ends 40 bytes before" in summarise_video(file).observations[0].statement


def test_a_header_without_a_zone_is_given_none():
    assert summarise_video(android()).date == "2021-03-31 01:46:40"


def test_a_laboratory_learns_the_origin_of_videos(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("grainscope.photo.origin.signatures.laboratory_folder", lambda: tmp_path)
    (tmp_path / "clips").mkdir()
    (tmp_path / "clips/a.mp4").write_bytes(video_file())
    assert main(["learn-origin", "doorbell", str(tmp_path / "clips")]) == 0
    capsys.readouterr()
    assert main(["inspect", str(tmp_path / "clips"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["origins"] == ["doorbell", "ffmpeg"]


@needs_real_files
@pytest.mark.parametrize(
    ("name", "camera", "date"),
    [
        ("cctv_dahua.dav", "", "2024-02-17 21:30:05"),
        ("nikon_local_time.MOV", "NIKON D7500", "2023-06-14 18:42:07+09:00"),
        ("avchd_camcorder.MTS", "Panasonic", "2019-08-23 14:05:09+02:00"),
        ("samsung_video.mp4", "Samsung SM-S911B", "2023-09-02 08:11:30"),
        ("canon_video.MOV", "Canon EOS 80D", "2020-10-04 11:22:33"),
        ("xmp_date.mp4", "", "2018-07-21 15:04:45+02:00"),
    ],
)
def test_makers_records_are_read(name, camera, date):
    with (DATA / "misread" / name).open("rb") as file:
        summary = summarise_video(file)
    assert (summary.camera, summary.date) == (camera, date)


@needs_real_files
def test_content_credentials_are_checked_and_a_changed_frame_breaks_them():
    data = (DATA / "misread/c2pa_ai_video.mp4").read_bytes()
    summary = summarise_video(io.BytesIO(data))
    assert (summary.credentials.words, summary.observations[0].key) == ("valid, unknown signer", "generated")
    assert summarise_video(io.BytesIO(data[:-1] + bytes([data[-1] ^ 1]))).credentials.changed
