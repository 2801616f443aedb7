"""A HEIF file whose main picture is an `iden` item, which crops and turns a hidden one."""

import struct

import numpy as np
import pytest

from grainscope.photo import decode_photo
from grainscope.photo.carried import Kind, carried
from grainscope.photo.containers.heif import Heif, boxes
from tests.photo_files import encoded, heic, observed, picture

PIXELS = picture(shape=(128, 192))


def box(name, *parts):
    return struct.pack(">I4s", 8 + sum(map(len, parts)), name.encode()) + b"".join(parts)


def through_identity(data, width, height, turns):
    """The new index goes to the end of the file, so that no offset changes."""
    meta, base = next(each for each in boxes(memoryview(data)) if each.name == "meta"), Heif(data).primary
    parts = {each.name: bytes(each.body) for each in boxes(meta.body, 4)}
    group = {each.name: bytes(each.body) for each in boxes(memoryview(parts["iprp"]))}
    first = 1 + len(list(boxes(memoryview(group["ipco"]))))
    own = box("ispe", struct.pack(">3I", 0, 192, 128)), box("clap", struct.pack(">8I", width, 1, height, 1, 0, 1, 0, 1))
    links = (int.from_bytes(group["ipma"][4:8]) + 1).to_bytes(4), group["ipma"][8:]
    parts["iprp"] = box("ipco", group["ipco"], *own, box("irot", bytes([turns]))) + box(
        "ipma", bytes(4), *links, bytes([0, 99, 3, first, 129 + first, 130 + first])
    )
    items = (int.from_bytes(parts["iinf"][4:6]) + 1).to_bytes(2) + parts["iinf"][6:]
    parts["iinf"] = bytes(4) + items + box("infe", b"\2\0\0\0\0\x63\0\0iden\0")
    parts["iref"] = parts.get("iref", bytes(4)) + box("dimg", struct.pack(">3H", 99, 1, base))
    parts["pitm"] = struct.pack(">IH", 0, 99)
    return data.replace(b"meta", b"free", 1) + box("meta", bytes(4), *(box(*each) for each in parts.items()))


def close(first, second):
    return first.shape == second.shape and np.abs(first.astype(int) - second).mean() < 5


@pytest.mark.parametrize("turns", [0, 1])
def test_a_heic_says_that_it_is_cropped_and_carries_the_whole(turns):
    data = through_identity(heic(PIXELS, quality=95), 96, 64, turns)
    assert close(decode_photo(data).upright(), np.rot90(PIXELS[32:96, 48:144], turns))
    assert ("64 × 96" if turns else "96 × 64") in observed(data)["cropped"].statement
    [whole] = carried(data)
    assert whole.kind is Kind.ORIGINAL
    assert close(decode_photo(whole.read()).upright(), np.rot90(PIXELS, turns))


def test_an_avif_is_analysed_whole():
    data = through_identity(encoded(PIXELS, "AVIF", quality=95), 96, 64, 1)
    assert close(decode_photo(data).upright(), np.rot90(PIXELS))
    assert "cropped" in observed(data)
