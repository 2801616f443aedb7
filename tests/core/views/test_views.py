import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy.ndimage import gaussian_filter

from grainscope.errors import Cancelled, SettingsError
from grainscope.model.orientation import as_stored, upright
from grainscope.photo import Photo, decode_photo
from grainscope.views import VIEWS, view
from grainscope.views.coefficients import ZIGZAG
from grainscope.views.file_bytes import PIECE, strings
from grainscope.views.selection import Selection


def noise(shape, dtype=np.uint8):
    return np.random.default_rng(0).integers(0, np.iinfo(dtype).max, shape, dtype)


def texture(side=256):
    field = gaussian_filter(np.random.default_rng(1).normal(size=(side, side)), 0.8)
    return (128 + 20 * field / field.std()).astype(np.uint8)


def jpeg(pixels, **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", **options)
    return file.getvalue()


def turned(seen, orientation):
    return Photo(np.ascontiguousarray(as_stored(np.atleast_3d(seen), orientation)), orientation=orientation)


def shown(sheet):
    return {panel.spec.title: panel.reduced(sheet.shape, 1000) for panel in sheet.panels if hasattr(panel, "spec")}


@pytest.mark.parametrize("key", VIEWS)
@pytest.mark.parametrize(
    "pixels",
    [noise((1, 1, 3)), noise((41, 35, 1)), noise((35, 70, 3), np.uint16), np.zeros((40, 40, 3), np.uint8)],
    ids=["tiny", "grey", "deep", "black"],
)
def test_every_view_takes_any_photo_and_knows_itself_again(key, pixels):
    sheet = view(key).of(Photo(pixels, data=b"a file"))
    assert sheet.words
    assert all(np.isfinite(numbers).all() for numbers in sheet.digest())
    assert view(key).of(Photo(pixels.copy(), data=b"a file")).matches(sheet.digest())


@pytest.mark.parametrize("key", VIEWS)
def test_another_photo_does_not_pass_for_the_same(key):
    digest = view(key).of(Photo(noise((64, 64, 1)), data=b"one")).digest()
    assert not view(key).of(Photo(texture(64)[..., None], data=b"two")).matches(digest)


@pytest.mark.parametrize("key", [key for key in VIEWS if key != "bytes"])
def test_limits_do_not_depend_on_the_photo(key):
    def limits(pixels):
        return [each.spec.limits if hasattr(each, "spec") else each.y for each in view(key).of(Photo(pixels)).panels]

    assert limits(noise((64, 64, 3))) == limits(noise((64, 64, 3)) // 16 + 9)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(1, 8), st.tuples(st.integers(0, 9), st.integers(0, 9), st.integers(1, 20), st.integers(1, 11)))
def test_a_selection_is_what_the_examiner_sees(orientation, box):
    seen = noise((20, 30, 3))
    pixels = Selection.of(turned(seen, orientation), box).pixels
    assert np.array_equal(upright(pixels, orientation), seen[box[1] :, box[0] :][: box[3], : box[2]])


@pytest.mark.parametrize(
    ("key", "box", "options", "message"),
    [
        ("waves", None, {}, "no view called waves"),
        ("bits", (30, 0, 20, 5), {}, "within the photo"),
        ("bits", None, {"channel": "pink"}, "one of brightness"),
        ("bits", None, {"photo": 1}, "no option photo"),
        ("ghosts", None, {"step": "0"}, "from 1 to 5"),
        ("bytes", None, {"offset": "end"}, "whole number"),
    ],
)
def test_what_cannot_be_shown_is_refused_by_name(key, box, options, message):
    with pytest.raises(SettingsError, match=message):
        view(key).of(Photo(noise((40, 40, 3))), box, **options)


@pytest.mark.parametrize("key", ["spectrum", "dct", "ghosts", "bytes"])
def test_the_slower_views_can_be_cancelled(key):
    def cancel(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        view(key).of(Photo(noise((64, 64, 3)), data=b"a file"), None, cancel)


@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_the_spectrum_of_stripes_in_noise(orientation, dtype):
    levels = 128 + 3 * np.cos(np.arange(512) * 2 * np.pi / 8) + np.random.default_rng(0).normal(0, 10, (400, 512))
    sheet = view("spectrum").of(turned((levels * (np.iinfo(dtype).max // 255)).astype(dtype), orientation))
    power = sheet.panels[0].blocks.values
    assert np.median(power) == pytest.approx(20, abs=0.5)  # A variance of 100.
    assert power[128, 128 + 32] == pytest.approx(10 * np.log10(3**2 / 4 * 256**2 / 1.5**2), abs=0.5)
    assert sheet.words.endswith("repeats every 8.0 pixels across.")


def test_a_second_compression_leaves_a_comb_and_one_does_not():
    def counts(data, box=None):
        plot = view("dct").of(decode_photo(data), box).panels[0]
        return dict(zip(plot.places, 10 ** plot.curves["blocks"], strict=True))

    coarse, fine = {"qtables": [[12] * 64]}, {"qtables": [[4] * 64]}
    once = counts(jpeg(texture(), **fine))
    twice = counts(jpeg(decode_photo(jpeg(texture(), **coarse)).pixels[..., 0], **fine), (13, 21, 200, 200))
    assert min(once[place] for place in range(-9, 10)) > 0.005
    assert [place for place in range(-9, 10) if twice[place] > 0.001] == [-9, -6, -3, 0, 3, 6, 9]
    assert ZIGZAG[:10] == [0, 1, 8, 16, 9, 2, 3, 10, 17, 24]


@pytest.mark.parametrize(("orientation", "shift"), [(1, 0), (6, 3)])
def test_a_paste_of_quality_65_is_a_ghost_at_65(orientation, shift):
    stored, paste = texture(), slice(64 + shift, 160 + shift)
    stored[64:160, paste] = decode_photo(jpeg(stored[64:160, paste], quality=65)).pixels[..., 0]
    photo = replace(decode_photo(jpeg(stored, quality=95)), orientation=orientation)
    pasted = np.zeros(stored.shape, bool)
    pasted[64:160, paste] = True
    pasted = upright(pasted, orientation)
    for show in ("ghosts", "errors"):
        ghost = shown(view("ghosts").of(photo, across=shift, show=show))["Quality 65"]
        assert ghost[pasted].mean() < 0.4 * ghost[~pasted].mean()
    top, left = np.argwhere(pasted)[0].tolist()
    words = view("ghosts").of(photo, (left, top, 96, 96), across=shift).words
    assert words.startswith("The selection's error dips at quality 65")
    assert words.endswith("The photo's error has no dip." if shift else "The photo's error dips at quality 95.")


def test_the_channels_of_a_known_colour():
    found = shown(view("channels").of(Photo(np.full((2, 2, 3), (200, 100, 50), np.uint16) * np.uint16(257))))
    values = [float(each.mean()) for each in found.values()]
    assert values == pytest.approx([200, 100, 50, 124.2, 54.07, -41.87, 20, 0.75, 200], abs=0.01)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_the_bit_planes_add_up_to_the_channel(dtype):
    seen = noise((9, 14, 3), dtype)
    planes = list(shown(view("bits").of(turned(seen, 7), channel="green")).values())
    assert np.array_equal(sum(plane * 2**bit for bit, plane in enumerate(reversed(planes))), seen[..., 1])


def test_a_sweep_of_levels_covers_each_level_once():
    ramp = Photo(np.arange(256, dtype=np.uint8).reshape(1, -1, 1))
    assert [each.spec.limits for each in view("levels").of(ramp).panels] == [(at, at + 32) for at in range(0, 256, 32)]
    assert list(shown(view("levels").of(ramp, lowest=240, width=10))) == ["240 to 249", "250 to 255"]


def test_bytes_and_strings_lie_where_the_structure_says():
    data = jpeg(texture(32), comment=b"Made with Example Editor")
    end, data = len(data), data + "Hidden message".encode("utf-16-le")
    structure, dump, text = view("bytes").of(replace(Photo(noise((1, 1, 1))), data=data), offset=hex(end)).panels
    assert structure.lines[0] == "00000000  SOI   start of image"
    assert structure.offsets[-1] == end
    assert dump.lines[0] == f"{end:08x}  48 00 69 00 64 00 64 00 65 00 6e 00 20 00 6d 00  H.i.d.d.e.n. .m."
    found = dict(zip(text.offsets, (line[10:] for line in text.lines), strict=True))
    assert (found[data.index(b"Made")], found[end]) == ("Made with Example Editor", "Hidden message")
    assert list(strings(data, 4, "MESS")) == [(end + 14, "message")]


def test_a_string_across_two_pieces_is_found_once():
    assert list(strings(bytes(PIECE - 12) + b"Something rather long and plain" + bytes(9), 10)) == [
        (PIECE - 12, "Something rather long and plain")
    ]
