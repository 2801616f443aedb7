"""Whatever happened to a JPEG, the rows that are not marked as missing must be the original's."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grainscope.photo import decode_photo
from grainscope.photo.containers.jpeg import DHT, END, segments
from tests.photo_files import encoded, picture

PIXELS = picture(shape=(400, 300))
FILES = {
    "baseline": encoded(PIXELS, quality=90),
    "optimised 4:4:4": encoded(PIXELS, quality=90, optimize=True, subsampling=0),
    "restarts": encoded(PIXELS, quality=90, restart_marker_blocks=7),
    "grey": encoded(PIXELS[..., 0], quality=90),
    "progressive": encoded(PIXELS, quality=90, progressive=True),
}
SEQUENTIAL = list(FILES)[:-1]


def sound_share(damaged, original):
    photo = decode_photo(damaged)
    sound = np.ones(photo.shape, bool) if photo.missing is None else ~photo.missing
    assert np.array_equal(photo.pixels[sound], decode_photo(original).pixels[sound])
    assert "cut off" in photo.remarks[0]
    return sound.mean()


@pytest.mark.parametrize("kind", SEQUENTIAL)
@pytest.mark.parametrize("tail", [b"", bytes(50_000), np.random.default_rng(1).bytes(50_000)], ids=range(3))
@given(share=st.floats(0.05, 0.99))
def test_a_cut_file_keeps_what_came_before_the_cut(kind, tail, share):
    data = FILES[kind]
    assert share - 0.15 < sound_share(data[: int(share * len(data))] + tail, data) < share


@pytest.mark.parametrize("kind", SEQUENTIAL)
@given(share=st.floats(0.05, 0.99))
def test_a_cut_file_with_an_end_marker_keeps_it_too_unless_the_cut_looks_like_an_ending(kind, share):
    """A cut that falls by chance on the end of a unit cannot be told from data lost earlier, so all is given up."""
    data = FILES[kind]
    kept = [sound_share(data[: int(share * len(data)) - back] + END, data) for back in range(3)]
    assert share - 0.15 < max(kept) < share


@pytest.mark.parametrize("kind", SEQUENTIAL)
@pytest.mark.parametrize("filler", [bytes(512), b"", np.random.default_rng(2).bytes(512)], ids=range(3))
def test_a_lost_sector_ends_the_sound_part(kind, filler):
    data = FILES[kind]
    middle = len(data) // 2
    assert sound_share(data[:middle] + filler + data[middle + 512 :], data) < 0.5


def test_a_progressive_file_is_sound_only_where_its_last_scan_reached():
    data = FILES["progressive"]
    scans = [found.start() for found in re.finditer(b"\xff\xda", data)]
    assert sound_share(data[: scans[4] + 200], data) == 0
    assert sound_share(data[: scans[-1]] + END, data) == 0
    assert 0.3 < sound_share(data[: (scans[-1] + len(data)) // 2], data) < 0.5


@pytest.mark.parametrize("kind", SEQUENTIAL)
def test_a_missing_end_marker_alone_loses_nothing(kind):
    assert sound_share(FILES[kind][:-2], FILES[kind]) == 1


@pytest.mark.parametrize("kind", FILES)
def test_harmless_oddities_are_no_damage(kind):
    data = FILES[kind]
    padded, trailed = data[:-2] + bytes(40) + END, data + b"trailer"
    for odd in (padded, trailed, data.replace(b"\xff\xdb", b"\0\0\xff\xdb", 1)):
        photo = decode_photo(odd)
        assert (photo.missing, photo.remarks) == (None, ())
        assert np.array_equal(photo.pixels, decode_photo(data).pixels)


def test_a_cut_video_frame_without_huffman_tables():
    data = FILES["baseline"]
    tables = [each for each in segments(data) if each.marker == DHT]
    bare = data[: tables[0].start] + data[tables[-1].end :]
    assert 0.35 < sound_share(bare[: len(bare) // 2], data) < 0.5
