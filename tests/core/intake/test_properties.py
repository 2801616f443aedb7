"""Whatever a container holds comes out; and whatever is wrong with one, the walk ends and accounts for it."""

import io
import zipfile
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grainscope.intake.containers import carving
from grainscope.intake.containers import mail as mail_reader
from grainscope.intake.containers.member import Opened
from grainscope.intake.limits import Allowance
from tests import container_files as make
from tests.photo_files import mutations

PICTURES = [make.jpeg(seed, (16, 24)) for seed in range(3)]
FILES = {"a.jpg": PICTURES[0], "note": b"words", "b.jpg": PICTURES[1]}
SAMPLES = {
    "ZIP": lambda: make.zip_file(FILES),
    "streamed ZIP": lambda: make.zip_file(FILES, streamed=True),
    "TAR": lambda: make.tar_file(FILES)[:5120],
    "7z": lambda: make.seven_zip_file(FILES),
    "PDF": lambda: make.pdf_file([make.placed_jpeg(PICTURES[0])], FILES, deterministic_id=True),
    "MBOX": lambda: make.mbox_file([make.mail(FILES)] * 2),
    "MSG": lambda: make.compound_file(make.outlook_message(FILES)),
    "cache": lambda: b"CMMM" + b"\0".join(PICTURES),
}
sample = cache(lambda kind: SAMPLES[kind]())
names = st.text(st.characters(codec="utf-8", exclude_characters="\0\\"), min_size=1, max_size=12).map("{}.jpg".format)
pictures = st.sampled_from(PICTURES)


@given(st.dictionaries(names, pictures, min_size=1, max_size=4), st.booleans(), st.booleans(), st.booleans())
def test_a_zip_gives_back_what_was_put_in_with_or_without_its_directory(walk, files, stored, streamed, cut):
    data = make.zip_file(files, zipfile.ZIP_STORED if stored else zipfile.ZIP_DEFLATED, streamed)
    result = walk(data[:-10] if cut else data)
    assert (result.found, result.reasons) == (files, {"": "damaged"} if cut else {})


@given(
    st.lists(
        st.tuples(st.binary(max_size=40), st.sampled_from([b"", b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n"]), pictures),
        max_size=9,
    ),
    st.integers(1, 999),
)
def test_carving_finds_every_picture_among_any_bytes_however_they_arrive(parts, step):
    data, expected = b"", {}
    for noise, decoy, picture in parts:
        data += noise + decoy + bytes(2)
        expected[f"part/offset {len(data)}.jpg"] = [picture]
        data += picture
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(carving, "MAX_CARVED_BYTES", 1200)
        carved = carving.carve_part(
            Opened(io.BytesIO(), "", "", Allowance(0), "", lambda: None),
            "part",
            (data[at : at + step] for at in range(0, len(data), step)),
        )
        # The part itself is named too, if the noise happens to be the mark of an encrypted message.
        assert {each.name: each.chunks for each in carved if each.name != "part"} == expected


@given(st.lists(pictures, min_size=1, max_size=4), st.integers(16, 40_000), st.booleans())
def test_a_mailbox_is_split_in_the_same_places_however_it_is_read(walk, attached, step, windows):
    data = make.mbox_file([make.mail({"a.jpg": each}) for each in attached])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mail_reader, "CHUNK", step)
        result = walk(data.replace(b"\n", b"\r\n") if windows else data)
    assert result.found == {f"message {number}.eml/a.jpg": each for number, each in enumerate(attached, 1)}


@pytest.mark.parametrize("kind", SAMPLES)
@given(st.data())
def test_a_damaged_container_is_accounted_for_and_a_checksum_lets_no_wrong_bytes_through(walk, kind, data):
    result = walk(data.draw(mutations(sample(kind))))
    assert result.found or result.left
    if kind in ("ZIP", "streamed ZIP", "7z"):
        assert {each for path, each in result.found.items() if path} <= set(FILES.values())
