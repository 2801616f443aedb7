import base64
import io
import struct
import zlib

import numpy as np
import pikepdf
import pytest

from grainscope.intake.containers import carving
from grainscope.photo import decode_photo
from tests.container_files import compound_file, jpeg, mail, mbox_file, outlook_message, pdf_file, placed_jpeg, zip_file
from tests.photo_files import encoded, exif_with_thumbnail, picture

A, B = jpeg(1), jpeg(2)


def test_a_pdf_gives_its_jpegs_as_they_were_placed_and_its_attachments(walk):
    wrapped = placed_jpeg(base64.a85encode(zlib.compress(B)) + b"~>", "[/ASCII85Decode /FlateDecode /DCTDecode]")
    result = walk(pdf_file([placed_jpeg(A), wrapped], {"证据.jpg": A, "notes.txt": b"words"}))
    assert [(path.partition("/")[0], data) for path, data in result.found.items()] == [
        ("page 1", A),
        ("page 2", B),
        ("attachments", A),
    ]
    assert "attachments/证据.jpg" in result.found
    assert result.reasons == {"attachments/notes.txt": "not_an_image"}
    assert not any(each.facts for each in result.places)


@pytest.mark.parametrize("depth", [8, 16])
def test_bare_pixels_in_a_pdf_are_rebuilt_without_loss_and_say_so(walk, depth):
    pixels = np.random.default_rng(1).integers(0, 2**depth, (6, 9, 3))
    entries = {"Width": 9, "Height": 6, "BitsPerComponent": depth, "Filter": "/FlateDecode"}
    result = walk(pdf_file([(zlib.compress(pixels.astype(f">u{depth // 8}").tobytes()), entries)]))
    [png] = result.found.values()
    assert (decode_photo(png).pixels == pixels).all()
    assert "FlateDecode" in result.places[0].facts["rebuilt"]


def test_a_picture_among_a_page_s_commands_is_found(walk):
    pdf, file = pikepdf.new(), io.BytesIO()
    commands = b"BI /W 64 /H 48 /BPC 8 /CS /RGB /F [/A85 /DCT] ID " + base64.a85encode(A) + b"~> EI Q"
    pdf.add_blank_page().Contents = pdf.make_stream(b"q " + commands)
    pdf.save(file)
    assert walk(file.getvalue()).found == {"page 1/inline 1.jpg": A}


def test_a_picture_is_on_the_first_page_that_draws_it(walk):
    pdf, file = pikepdf.new(), io.BytesIO()
    jpegs = [jpeg(seed) for seed in range(5)]
    images = [pdf.make_stream(each, Subtype=pikepdf.Name.Image, Filter=pikepdf.Name.DCTDecode) for each in jpegs]
    shared = pdf.make_indirect(pikepdf.Dictionary(XObject={f"/I {at}": each for at, each in enumerate(images)}))
    inline = b"BI /W 64 /H 48 /BPC 8 /CS /RGB /F [/A85 /DCT] ID " + base64.a85encode(jpeg(9)) + b"~> EI"
    shared.XObject.Form = pdf.make_stream(b"/I#201 Do /Form Do " + inline, Subtype=pikepdf.Name.Form)
    shared.Pattern = pikepdf.Dictionary(P=pdf.make_stream(b"/I#202 Do", Resources=shared))
    for commands in (b"(/I#201 Do) Tj /I#200 Do", b"/I#200 Do /Form Do", b"/P scn", b""):
        page = pdf.add_blank_page()
        page.Resources, page.Contents = shared, pdf.make_stream(commands)
    page.Annots = [pikepdf.Dictionary(AP={"/N": pdf.make_stream(b"/I#203 Do", Resources=shared)})]
    pdf.save(file)
    assert [(path.partition("/")[0], data) for path, data in walk(file.getvalue()).found.items()] == [
        *(("page 1", jpegs[0]), ("page 2", jpegs[1]), ("page 2", jpeg(9)), ("page 3", jpegs[2])),
        *(("page 4", jpegs[3]), ("other objects", jpegs[4])),
    ]


def revised(data, number, body):
    """A PDF saved incrementally, with this as its object of that number."""
    with pikepdf.open(io.BytesIO(data)) as pdf:
        size, root = max(number + 1, pdf.trailer.Size), pdf.Root.objgen[0]
    added, previous = b"%d 0 obj\n%s\nendobj\n" % (number, body), int(data.split()[-2])
    index = b"xref\n%d 1\n%010d 00000 n \ntrailer <</Size %d /Root %d 0 R /Prev %d>>\n"
    index %= number, len(data), size, root, previous
    return data + added + index + b"startxref\n%d\n%%%%EOF\n" % (len(data) + len(added))


def test_a_picture_that_a_later_revision_replaced_or_removed_is_taken_and_marked(walk):
    first = pdf_file([placed_jpeg(A), placed_jpeg(jpeg(3))], {"inner.pdf": pdf_file()})
    with pikepdf.open(io.BytesIO(first)) as pdf:
        image, commands = pdf.pages[0].Resources.XObject.Im.objgen[0], pdf.pages[1].Contents.objgen[0]
    second = revised(
        first, image, b"<</Subtype/Image /Filter/DCTDecode /Length %d>>stream\n%s\nendstream" % (len(B), B)
    )
    result = walk(revised(second, commands, b"<</Length 0>>stream\n\nendstream"))
    assert [(path.rpartition("/")[0], data) for path, data in result.found.items()] == [
        ("page 1", B),
        ("replaced after revision 2/page 2", jpeg(3)),
        ("replaced after revision 1/page 1", A),
    ]
    assert [each.facts.get("replaced") for each in result.places] == [None, "2", "1"]
    assert result.reasons == {"attachments/inner.pdf": "no_pictures"}
    linearised = walk(pdf_file([placed_jpeg(A)], linearize=True))
    assert (list(linearised.found.values()), linearised.left) == ([A], {})


def test_ink_that_has_its_shape_from_a_mask_is_not_a_black_picture(walk):
    shape = np.eye(8, dtype=np.uint8) * 255
    with pikepdf.open(io.BytesIO(pdf_file([(bytes(12), {"Width": 2, "Height": 2})]))) as pdf:
        grey = {"Subtype": pikepdf.Name.Image, "ColorSpace": pikepdf.Name.DeviceGray, "BitsPerComponent": 8}
        pdf.pages[0].Resources.XObject.Im.SMask = pdf.make_stream(shape.tobytes(), Width=8, Height=8, **grey)
        pdf.save(file := io.BytesIO())
    [png] = walk(file.getvalue()).found.values()
    assert (decode_photo(png).pixels == ~shape[..., None]).all()


def test_a_pdf_that_is_locked_broken_or_bare_is_named(walk):
    whole = pdf_file([placed_jpeg(A)])
    files = {
        "locked.pdf": pdf_file([placed_jpeg(A)], encryption=pikepdf.Encryption(user="x", owner="y", R=4)),
        "no printing.pdf": pdf_file([placed_jpeg(B)], encryption=pikepdf.Encryption(user="", owner="y", R=4)),
        "broken.pdf": b"%PDF-1.4 and no more",
        "cut.pdf": whole[: whole.rindex(b"startxref")],
        "text.pdf": pdf_file(),
    }
    result = walk(zip_file(files))
    assert list(result.found.values()) == [B, A]
    assert result.reasons == {
        "locked.pdf": "encrypted",
        "broken.pdf": "damaged",
        "cut.pdf": "damaged",
        "text.pdf": "no_pictures",
    }


@pytest.mark.parametrize(
    ("marker", "folder"), [("[Content_Types].xml", "word/media"), ("META-INF/manifest.xml", "Pictures")]
)
def test_a_document_lists_its_pictures_and_not_its_markup(walk, marker, folder):
    result = walk(
        zip_file(
            {marker: b"<a/>", "content.xml": b"<a/>", f"{folder}/1.jpg": A, f"{folder}/2.emf": b"\1", "hidden.xml": B}
        )
    )
    assert (result.found, result.reasons) == (
        {f"{folder}/1.jpg": A, "hidden.xml": B},
        {f"{folder}/2.emf": "not_an_image"},
    )


def test_encrypted_documents_are_named(walk):
    for data in (
        zip_file({"Pictures/1.jpg": b"noise", "META-INF/manifest.xml": b"<manifest:encryption-data/>"}),
        b"-----BEGIN PGP MESSAGE-----\n",
        bytes.fromhex("308006092a864886f70d010703"),
        compound_file({"EncryptedPackage": b"noise"}),
        compound_file({"WordDocument": bytes(10) + b"\0\1"}),
        compound_file({"Workbook": struct.pack("<HH", 0x2F, 0)}),
    ):
        assert walk(data).reasons == {"": "encrypted"}


def test_old_office_files_and_thumbs_db_give_their_pictures(walk):
    large = jpeg(3, (300, 400))
    records = b"".join(
        struct.pack("<HH", 0x3C if at else 0xEB, len(large[at : at + 8224])) + large[at : at + 8224]
        for at in range(0, len(large), 8224)
    )
    result = walk(compound_file({"Data": bytes(70) + A, "Workbook": records, "1": bytes(12) + B}))
    assert result.found == {"Data/offset 70.jpg": A, "Workbook/drawings/offset 0.jpg": large, "1/offset 12.jpg": B}


@pytest.mark.parametrize("kind", ["EML", "EMLX", "MSG"])
def test_mail_gives_its_attachments_and_those_of_attached_mail(walk, kind):
    make = outlook_message if kind == "MSG" else mail
    message = make({"Улика 证据.jpg": A, "notes.txt": b"words", "earlier": make({"b.jpg": B})})
    result = walk(compound_file(message) if kind == "MSG" else b"1234  \n" * (kind == "EMLX") + bytes(message))
    assert result.found == {"Улика 证据.jpg": A, "earlier/b.jpg": B}
    assert result.reasons == {"notes.txt": "not_an_image"}
    assert result.places[0].facts["subject"] == "Фото"


def test_a_name_in_an_encoded_word_and_a_picture_with_no_name_are_read(walk):
    word = base64.b64encode("写真.jpg".encode("iso-2022-jp"))
    parts = [b'image/jpeg; name="=?iso-2022-jp?B?' + word + b'?="', b"image/jpeg"]
    body = b"".join(
        b"--x\nContent-Type: %s\nContent-Transfer-Encoding: base64\n\n%s" % (each, base64.encodebytes(A))
        for each in parts
    )
    message = b"From: a@example.org\nContent-Type: multipart/mixed; boundary=x\n\n" + body
    assert walk(message + b"--x--\n").found == {"写真.jpg": A, "part 2.jpeg": A}
    assert walk(message[:-900]).reasons == {"": "damaged"}


def test_a_mailbox_gives_each_message(walk):
    result = walk(mbox_file([mail({"a.jpg": A}), mail({}), mail({"a.jpg": B})]))
    assert result.found == {"message 1.eml/a.jpg": A, "message 3.eml/a.jpg": B}
    assert result.reasons == {"message 2.eml": "no_pictures"}


def test_only_whole_pictures_are_carved_from_a_cache(walk, monkeypatch):
    monkeypatch.setattr(carving, "MAX_CARVED_BYTES", 20_000)
    outer = encoded(picture(4), exif=exif_with_thumbnail(picture(1, (24, 32))))
    progressive, png = encoded(picture(5), progressive=True), encoded(picture(6, (20, 20)), "PNG")
    slots = [A, B[:900], outer, jpeg(7, (99, 99))[:1500] + jpeg(8, (99, 99))[-300:], progressive, png, png[:-20]]
    cache = b"".join((b"\1" + bytes(12) + each).ljust(10_000, b"\0") for each in slots)
    expected = {"offset 13.jpg": A, "offset 20013.jpg": outer, "offset 40013.jpg": progressive, "offset 50013.png": png}
    assert walk(cache, ".thumbdata3--1967290299").found == expected
    assert walk(cache, "blob", named=True).found == expected
    assert (walk(cache, "chat.db").found, walk(cache, "chat.db").reasons) == (expected, {"": "unsupported"})
