import gzip
import hashlib
import io
import shutil
import struct
import subprocess
import tarfile
import zipfile
import zlib

import inflate64
import pytest

from grainscope.intake import content, limits
from grainscope.intake.containers.arm64 import Arm64Filter
from grainscope.intake.walk import Walk, offered
from tests.container_files import jpeg, mail, mbox_file, seven_zip_file, tar_file, zip_file

A, B = jpeg(1), jpeg(2)
PHOTOS = {"DCIM/Улика 证据 صورة.JPG": A, "cache/no extension": B}
FILES = {**PHOTOS, "notes.txt": b"words", "__MACOSX/._a.JPG": b"\0\5\x16\7" + bytes(60), "empty": b""}
PROGRAM = "feffff97e1ffffd001003090", "fe030094e1fffff001003090"
ARCHIVES = {
    "ZIP": zip_file,
    "stored": lambda files: zip_file(files, zipfile.ZIP_STORED),
    "streamed": lambda files: zip_file(files, streamed=True),
    "ZIP bzip2": lambda files: zip_file(files, zipfile.ZIP_BZIP2),
    "ZIP LZMA": lambda files: zip_file(files, zipfile.ZIP_LZMA),
    "TAR": tar_file,
    "tar.gz": lambda files: tar_file(files, "gz"),
    "tar.bz2": lambda files: tar_file(files, "bz2"),
    "tar.xz": lambda files: tar_file(files, "xz"),
    "7z": seven_zip_file,
}


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize("kind", ARCHIVES)
def test_pictures_come_out_with_their_own_bytes_and_all_else_is_named(walk, kind):
    result = walk(ARCHIVES[kind](FILES))
    assert result.found == PHOTOS
    assert result.reasons == {"notes.txt": "not_an_image", "__MACOSX/._a.JPG": "litter", "empty": "not_an_image"}
    assert (result.left["notes.txt"].sha256, result.left["notes.txt"].size) == (hashlib.sha256(b"words").hexdigest(), 5)


def test_containers_are_opened_inside_each_other_whatever_they_are_called(walk, monkeypatch):
    monkeypatch.setattr(content, "MAX_IN_MEMORY", 2000)  # So that they pass through scratch files.
    inner = seven_zip_file({"box": mbox_file([mail({"x.jpg": zip_file({"a.jpg.gz": gzip.compress(A)})})])})
    result = walk(zip_file({"backup": tar_file({"in": inner}, "gz")}), "phone.ufdr")
    assert result.found == {"backup/in/box/message 1.eml/x.jpg/a.jpg.gz/a.jpg": A}
    assert result.places[0].container.sha256(True) != hashlib.sha256(A).hexdigest()


def test_a_zip64_archive_and_its_times_are_read(walk, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    entry = zipfile.ZipInfo("a.jpg")
    entry.extra = struct.pack("<HHBI", 0x5455, 5, 1, 1_600_000_000)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(entry, A)
        archive.writestr(zipfile.ZipInfo("b.jpg", (2024, 5, 6, 7, 8, 10)), B)
    assert b"PK\6\6" in file.getvalue()
    result = walk(file.getvalue())
    assert (result.found, result.left) == ({"a.jpg": A, "b.jpg": B}, {})
    assert [(each.modified, each.facts) for each in result.places] == [
        (1_600_000_000, {}),
        (None, {"local_time": "2024-05-06 07:08:10"}),
    ]


def with_times(date, local, central=None):
    entry = zipfile.ZipInfo("a.jpg", date)
    entry.extra = local
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(entry, A)
        entry.extra = local if central is None else central
    return file.getvalue()


def test_each_time_that_a_zip_records_is_read_and_zero_is_none(walk):
    def times(*arguments):
        [place] = walk(with_times(*arguments)).places
        return place.modified, place.accessed, place.created, place.facts.get("local_time")

    def unix(flags, *seconds):
        return struct.pack(f"<HHB{len(seconds)}I", 0x5455, 1 + 4 * len(seconds), flags, *(s % 2**32 for s in seconds))

    def ntfs(*seconds):
        return struct.pack("<HH4xHH3Q", 10, 32, 1, 24, *(s and (s + 11_644_473_600) * 10**7 for s in seconds))

    date, words = (2024, 5, 6, 7, 8, 10), "2024-05-06 07:08:10"
    assert times(date, unix(7, 300, 200, 100), unix(7, 300)) == (300, 200, 100, None)
    assert times(date, unix(5, 300, 100), b"") == (300, None, 100, None)
    assert times(date, b"", ntfs(300, 200, 100)) == (300, 200, 100, None)
    assert times(date, struct.pack("<HHII", 0x5855, 8, 200, 300)) == (300, 200, None, None)
    assert times(date, unix(3, 0, 0) + ntfs(0, 0, 0)) == (None, None, None, words)
    assert times((1980, 0, 0, 0, 0, 0), b"") == times((1980, 1, 1, 0, 0, 0), b"") == (None,) * 4
    assert times((1980, 1, 1, 0, 0, 0), unix(1, -86400))[0] == -86400
    assert times((2040, 1, 1, 0, 0, 0), unix(1, 2_208_988_800))[0] == 2_208_988_800


@pytest.mark.parametrize("limit", [10, 1 << 30], ids=["ZIP64", "ZIP"])
@pytest.mark.parametrize("name", ["photos.exe", "photos.zip"])
def test_a_zip_after_other_bytes_is_whole_and_those_are_searched(walk, monkeypatch, limit, name):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", limit)
    with zipfile.ZipFile(mended := io.BytesIO(b"MZ" + B), "a") as archive:
        archive.writestr("a.jpg", A)
    for data in (b"MZ" + B + zip_file({"a.jpg": A}), mended.getvalue()):
        result = walk(data, name)
        assert (result.found, result.left) == ({"before the archive/offset 2.jpg": B, "a.jpg": A}, {})
    assert walk(zip_file({name: b"#!/bin/sh\n" + zip_file({"a.jpg": A})})).found == {f"{name}/a.jpg": A}


def test_deflate64_is_read_and_checked(walk):
    codec, data = inflate64.Deflater(), jpeg(3, (300, 400)) + bytes(70_000)
    packed = codec.deflate(data) + codec.flush()
    archive = zip_file({"a.jpg": packed}, zipfile.ZIP_STORED)
    stored = struct.pack("<III", zlib.crc32(packed), len(packed), len(packed))
    for crc, found in ((zlib.crc32(data), {"a.jpg": data}), (0, {})):
        changed = bytearray(archive.replace(stored, struct.pack("<III", crc, len(packed), len(data))))
        changed[8] = changed[changed.rindex(b"PK\1\2") + 10] = 9
        result = walk(changed)
        assert (result.found, result.reasons) == (found, {} if found else {"a.jpg": "damaged"})


def test_the_arm64_filter_of_7z_is_undone_however_the_bytes_arrive():
    """The known answer is what `xz --arm64` makes of a call, a near page and a far one, 4,096 bytes into a file."""
    program, filtered = (bytes(4096) + bytes.fromhex(each) + b"end" for each in PROGRAM)
    for step in (1, 7, 5000):
        codec = Arm64Filter(None)
        pieces = [
            codec.undo(filtered[at : at + step], at + step >= len(filtered)) for at in range(0, len(filtered), step)
        ]
        assert b"".join(pieces) == program


@pytest.mark.skipif(not shutil.which("7zz"), reason="It needs 7-Zip.")
def test_what_7_zip_packs_with_the_arm64_filter_is_read(walk, tmp_path):
    (tmp_path / "a.jpg").write_bytes(data := jpeg(3, (600, 800)))
    subprocess.run(["7zz", "a", "-mf=ARM64", "a.7z", "a.jpg"], cwd=tmp_path, check=True, capture_output=True)
    assert walk((tmp_path / "a.7z").read_bytes()).found == {"a.jpg": data}


def named_in_bytes(raw, extra=b""):
    entry = zipfile.ZipInfo("#" * len(raw))
    entry.extra = extra
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(entry, A)
    return file.getvalue().replace(b"#" * len(raw), raw)


@pytest.mark.parametrize(("name", "page"), [("Köln", "cp437"), ("Улика", "cp866"), ("表示", "cp932"), ("证据", "gbk")])
def test_an_old_name_is_read_in_the_code_page_given_and_its_bytes_are_kept(walk, name, page):
    raw = f"{name}\\1.jpg".encode(page)
    result = walk(named_in_bytes(raw), code_page=page)
    assert result.found == {f"{name}/1.jpg": A}
    assert bytes.fromhex(result.places[0].facts["name_bytes"]) == raw


def test_a_unicode_name_is_found_without_its_flag_and_in_the_extra_field(walk):
    assert walk(named_in_bytes("写真.jpg".encode())).found == {"写真.jpg": A}
    raw, name = "Улика.jpg".encode("cp866"), "Улика.jpg".encode()
    extra = struct.pack("<HHBI", 0x7075, 5 + len(name), 1, zlib.crc32(raw)) + name
    assert walk(named_in_bytes(raw, extra)).found == {"Улика.jpg": A}


def test_an_encrypted_or_damaged_member_is_named_and_the_rest_goes_on(walk):
    data = bytearray(zip_file({"secret.jpg": A, "bad.jpg": B, "good.jpg": A}, zipfile.ZIP_STORED))
    data[data.index(b"PK\1\2") + 8] |= 1
    result = walk(flipped(bytes(data), data.index(B) + 900))
    assert (result.found, result.reasons) == ({"good.jpg": A}, {"secret.jpg": "encrypted", "bad.jpg": "damaged"})


def test_an_encrypted_or_damaged_archive_is_named_with_its_hash_and_the_rest_goes_on(walk):
    hidden = seven_zip_file({"a.jpg": A}, password="x", header_encryption=True)
    files = {"hidden.7z": hidden, "locked.7z": seven_zip_file({"a.jpg": A, "b.jpg": B}, password="x")}
    files |= {"cut.7z": seven_zip_file({"a.jpg": A})[:300], "noise.zip": b"noise", "old.rar": b"Rar!\x1a\x07\0"}
    result = walk(zip_file({**files, "b.jpg": B}))
    assert result.found == {"b.jpg": B}
    assert result.reasons == {
        **dict.fromkeys(("hidden.7z", "locked.7z/a.jpg", "locked.7z/b.jpg"), "encrypted"),
        **dict.fromkeys(("cut.7z", "noise.zip"), "damaged"),
        "old.rar": "unsupported",
    }
    assert result.left["hidden.7z"].sha256 == hashlib.sha256(hidden).hexdigest()


@pytest.mark.parametrize("kind", ["ZIP", "stored", "streamed", "TAR", "tar.gz"])
def test_an_archive_that_is_cut_off_gives_what_came_before_the_cut(walk, kind):
    data = ARCHIVES[kind]({"a.jpg": A, "b.jpg": B, "c.jpg": jpeg(3, (600, 800))})
    result = walk(data[: len(data) // 2])
    assert result.found == {"a.jpg": A, "b.jpg": B}
    assert result.reasons == {"c.jpg": "damaged", "": "damaged"}


def test_a_tar_goes_on_after_a_damaged_header_and_names_its_links(walk):
    link = tarfile.TarInfo("link.jpg")
    link.type, link.linkname = tarfile.SYMTYPE, "a.jpg"
    data = link.tobuf() + tar_file({"a.jpg": A, "lost.jpg": B, "c.jpg": B})
    result = walk(flipped(data, data.index(b"lost.jpg")))
    assert (result.found, result.reasons) == ({"a.jpg": A, "c.jpg": B}, {"link.jpg": "not_a_file", "": "damaged"})


def test_an_archive_without_pictures_is_itself_on_record(walk):
    assert walk(zip_file({"a.txt": b"x"})).reasons == {"a.txt": "not_an_image", "": "no_pictures"}


def test_depth_is_limited(walk):
    data = zip_file({"a.jpg": A})
    for _ in range(limits.MAX_DEPTH - 1):
        data = zip_file({"z": data})
    assert list(walk(data).found.values()) == [A]
    result = walk(zip_file({"z": data, "b.jpg": B}))
    assert (result.found, list(result.reasons.values())) == ({"b.jpg": B}, ["over_limit"])


@pytest.mark.parametrize("kind", ["ZIP", "tar.gz", "7z"])
def test_too_many_members_end_only_their_own_container(walk, monkeypatch, kind):
    monkeypatch.setattr(limits, "FREE_MEMBERS", 20)
    monkeypatch.setattr(limits, "BYTES_A_MEMBER", 1000)
    result = walk(
        zip_file({"many": ARCHIVES[kind](dict.fromkeys(map(str, range(90)), b"x")), "a.jpg": jpeg(3, (400, 500))})
    )
    assert (list(result.found), result.reasons["many"]) == (["a.jpg"], "over_limit")
    assert "members" in result.left["many"].detail


@pytest.mark.parametrize("kind", ["ZIP", "ZIP bzip2", "tar.gz", "7z", "gzip"])
def test_expansion_is_limited_and_the_rest_goes_on(walk, monkeypatch, kind):
    monkeypatch.setattr(limits, "NESTED_FREE_BYTES", 1000)
    bomb = gzip.compress(bytes(3_000_000)) if kind == "gzip" else ARCHIVES[kind]({"zeros": bytes(3_000_000)})
    result = walk(zip_file({"bomb": bomb, "a.jpg": A}))
    assert (result.found, set(result.reasons.values())) == ({"a.jpg": A}, {"over_limit"})


def test_a_member_that_lies_about_its_size_is_not_read_further(walk):
    data = zip_file({"zeros": bytes(3_000_000)})
    assert walk(data.replace(struct.pack("<I", 3_000_000), struct.pack("<I", 10))).reasons == {"zeros": "damaged"}


def test_progress_follows_the_members_and_not_the_index_at_the_end(tmp_path, monkeypatch):
    monkeypatch.setattr("grainscope.intake.walk.PULSE_SECONDS", 0)
    (tmp_path / "phone.zip").write_bytes(zip_file({f"{number}.jpg": jpeg(number) for number in range(20)}))
    shares = []
    events = Walk(io.BytesIO, progress=shares.append).through(offered([tmp_path / "phone.zip"]))
    so_far = [max(shares) for _ in events]
    assert so_far[0] < 0.1 < so_far[9] < 0.6 < so_far[19]
