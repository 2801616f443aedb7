"""Pictures that lie where a plain reader does not look; and what is said of a file that could not be looked into."""

import base64
import binascii
import gzip
import io
import json
import quopri
import sqlite3
import struct
import zlib

import compressed_rtf
import numpy as np
import pikepdf
import pytest
from asn1crypto import cms
from hypothesis import given
from hypothesis import strategies as st

from grainscope.photo import decode_photo
from tests.container_files import compound_file, jpeg, mail, outlook_message, zip_file
from tests.photo_files import encoded, picture

A, B = jpeg(1), jpeg(2)
NOISE = np.random.default_rng(1).bytes(9000)
PIXELS = picture(3, (20, 30))
BITMAP = encoded(PIXELS, "DIB")
HEADERS = b"From: a@example.org\nSubject: Outer\n"


def wrapped(text, width, between=b"\n"):
    return between.join(text[at : at + width] for at in range(0, len(text), width))


def uuencoded(data):
    lines = b"".join(binascii.b2a_uu(data[at : at + 45], backtick=True) for at in range(0, len(data), 45))
    return b"begin 644 a b.jpg\n" + lines + b"`\nend\n"


def part(kind, coding, body):
    return b"Content-Type: %s\nContent-Transfer-Encoding: %s\n\n%s\n" % (kind, coding, body)


def multipart(*parts, kind=b"mixed", mark=b"outer"):
    body = b"".join(b"--%s\n%s\n" % (mark, each) for each in parts)
    return b"Content-Type: multipart/%s; boundary=%s\n\n%s--%s--\n" % (kind, mark, body, mark)


def signed(content):
    inside = {"content_type": "data", **({"content": content} if content else {})}
    data = {"version": "v1", "digest_algorithms": [], "encap_content_info": inside, "signer_infos": []}
    return cms.ContentInfo({"content_type": "signed_data", "content": data}).dump()


def html(data):
    return b'<p>Look.</p><img src="data:image/jpeg;base64,%s" alt="x">' % base64.b64encode(data)


def rtf(data):
    return rb"{\rtf1{\pict\picscalex100\picscaley100\piccropl0\jpegblip" + b"\r\n%s}}" % wrapped(
        data.hex().encode(), 78
    )


def outlook(tag, body):
    return compound_file({**outlook_message({}), f"__substg1.0_{tag}": body})


def emf(*records):
    records = [(1, bytes(32) + b" EMF" + bytes(44)), *records, (14, bytes(12))]
    padded = [(kind, body + bytes(-len(body) % 4)) for kind, body in records]
    return b"".join(struct.pack("<II", kind, 8 + len(body)) + body for kind, body in padded)


def stretched(header, bits):
    return 81, bytes(40) + struct.pack("<4I16x", 80, len(header), 80 + len(header), len(bits)) + header + bits


def emf_plus(data, step=1000):
    image = struct.pack("<7I", 0xDBC01002, 1, 0, 0, 0, 0, 1) + data + bytes(-len(data) % 4)
    pieces = [struct.pack("<I", len(image)) + image[at : at + step] for at in range(0, len(image), step)]
    records = [b"EMF+" + struct.pack("<HHII", 0x4008, 0x8500, 12 + len(each), len(each)) + each for each in pieces]
    return emf(*((70, struct.pack("<I", len(each)) + each) for each in records))


def wmf(bitmap):
    record = struct.pack("<IH22x", 14 + len(bitmap) // 2, 0x0F43) + bitmap
    return b"\xd7\xcd\xc6\x9a" + bytes(18) + b"\1\0\x09\0\0\3" + bytes(12) + record + struct.pack("<IH", 3, 0)


def document(name, data):
    return zip_file({"[Content_Types].xml": b"<a/>", f"word/media/{name}": data})


def pdf_form(data):
    pdf, file = pikepdf.new(), io.BytesIO()
    fields = pdf.make_stream(b"<photo>%s</photo>" % base64.encodebytes(data))
    pdf.Root.AcroForm = pikepdf.Dictionary(XFA=["template", pdf.make_stream(b"<a/>"), "datasets", fields])
    pdf.save(file)
    return file.getvalue()


def entity(data):
    return multipart(part(b"image/jpeg; name=a.jpg", b"base64", base64.encodebytes(data)), mark=b"inner")


HIDING = {
    "attached in base64": lambda data: (
        HEADERS + multipart(part(b"message/rfc822", b"base64", base64.encodebytes(bytes(mail({"a.jpg": data})))))
    ),
    "attached as quoted-printable": lambda data: (
        HEADERS + multipart(part(b"message/rfc822", b"quoted-printable", quopri.encodestring(HEADERS + entity(data))))
    ),
    "signed opaquely": lambda data: (
        HEADERS + part(b"application/pkcs7-mime; name=smime.p7m", b"base64", base64.encodebytes(signed(entity(data))))
    ),
    "signed file": signed,
    "uuencoded": lambda data: HEADERS + b"\nIt follows.\n" + uuencoded(data) + b"Thanks\n",
    "uuencoded on Windows": lambda data: (HEADERS + b"\n" + uuencoded(data)).replace(b"\n", b"\r\n"),
    "after the last part": lambda data: HEADERS + multipart(b"\nWords") + uuencoded(data),
    "in a mail's HTML": lambda data: HEADERS + part(b"text/html", b"quoted-printable", quopri.encodestring(html(data))),
    "pasted source": lambda data: HEADERS + b"\nThe source:\n\n" + base64.encodebytes(data) + b"\nThanks\n",
    "clear-signed MSG": lambda data: compound_file(
        outlook_message({"smime.p7m": multipart(entity(data), b"\nsignature", kind=b"signed")})
    ),
    "opaque-signed MSG": lambda data: compound_file(outlook_message({"smime.p7m": signed(entity(data))})),
    "MSG in HTML": lambda data: outlook("10130102", html(data)),
    "MSG in text": lambda data: outlook("1000001F", uuencoded(data).decode().encode("utf-16-le")),
    "MSG in RTF": lambda data: outlook("10090102", compressed_rtf.compress(rtf(data))),
    "PDF form": pdf_form,
    "web page": html,
    "UTF-16": lambda data: html(data).decode().encode("utf-16"),
    "JSON": lambda data: json.dumps([base64.encodebytes(data).decode()]).replace("/", "\\/").encode(),
    "vCard": lambda data: wrapped(b"PHOTO;ENCODING=b;JPEG:" + base64.b64encode(data), 74, b"\r\n ") + b"\r\nEND:VCARD",
    "RTF": rtf,
    "SVG": lambda data: document(
        "1.svg", b'<image href="data:;base64,%s"/>' % wrapped(base64.b64encode(data), 76, b"&#10;")
    ),
    "EMF": lambda data: document("1.emf", emf(stretched(struct.pack("<I12xII16x", 40, 4, len(data)), data))),
    "EMF+": lambda data: document("1.emz", gzip.compress(emf_plus(data))),
    "EMF in DOC": lambda data: compound_file({"Data": bytes(90) + zlib.compress(emf_plus(data)) + bytes(9)}),
    "unknown file": lambda data: b"\7\1what" + data + b"ever",
}


@pytest.mark.parametrize("way", HIDING)
def test_a_hidden_picture_comes_out_with_its_own_bytes(walk, way):
    for padding in range(3):
        data = A[:2] + b"\xff\xfe\0" + bytes([2 + padding]) + bytes(padding) + A[2:]
        result = walk(HIDING[way](data))
        assert (list(result.found.values()), result.reasons) == ([data], {})


def test_what_lies_deep_in_a_mail_keeps_the_mail_s_subject(walk):
    subjects = [walk(HIDING[way](A)).places[0].facts["subject"] for way in ("signed opaquely", "attached in base64")]
    assert subjects == ["Outer", "Фото"]


@given(
    st.integers(32, 200), st.sampled_from([b"\n", b"\r\n", b" ", b"\n\t\t", b"&#13;&#10;", b"\\r\\n"]), st.booleans()
)
def test_digits_are_read_however_they_are_wrapped(walk, width, between, hexadecimal):
    texts = [wrapped(each.hex().encode() if hexadecimal else base64.b64encode(each), width, between) for each in (A, B)]
    assert list(walk(b"<a>%s</a><a>%s</a>" % tuple(texts)).found.values()) == [A, B]


@pytest.mark.parametrize("metafile", [emf(stretched(BITMAP[:40], BITMAP[40:])), wmf(BITMAP)], ids=["EMF", "WMF"])
def test_a_metafile_s_bitmap_is_rebuilt_without_loss(walk, metafile):
    result = walk(document("drawing", metafile))
    [png] = result.found.values()
    assert ((decode_photo(png).pixels == PIXELS).all(), result.reasons) == (True, {})
    assert "metafile" in result.places[0].facts["rebuilt"]
    assert walk(metafile[:-40]).reasons == {"": "damaged"}


def database(*values):
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE TABLE t (a)")
    connection.executemany("INSERT INTO t VALUES (?)", [[each] for each in values])
    data = connection.serialize()
    connection.close()
    return data


UNSEEN = {
    "encrypted volume": NOISE,
    "armoured": b"-----BEGIN AGE-----\n" + base64.encodebytes(NOISE) + b"-----END AGE-----\n",
    "encrypted text": b"Dear all,\n-----BEGIN PGP MESSAGE-----\n",
    "cut data URI": html(A[:900]),
    "quoted": b"> " + wrapped(base64.b64encode(A), 76, b"\n> "),
    "cut uuencoding": uuencoded(A)[:900],
    "yEnc": b"=ybegin line=128 size=9 name=a.jpg\n",
    "GIF inside": bytes(9) + encoded(PIXELS, "GIF"),
    "bitmap inside": bytes(9) + BITMAP,
    "pages of a database": database(jpeg(3, (300, 400))),
    "Netpbm": encoded(PIXELS, "PPM"),
    "icon": encoded(picture(1, (32, 32)), "ICO"),
    "bare cache": b"CMMM" + bytes(range(9)) * 900,
    "split mail": HEADERS + part(b"message/partial; number=2", b"7bit", b"more"),
    "bitmap in DOC": compound_file({"Data": bytes(9) + BITMAP}),
}
BARE = {
    "hashes": wrapped(NOISE.hex().encode(), 64),
    "words": b"GIF89a and %PDF-1.4 are signatures. x^2 + y^2\n".rjust(1100) * 9,
    "drawing": b'<svg><path d="M 0 0 L 9 9"/></svg>',
    "sound": b"ID3\4\0" + NOISE,
    "database": database("words", NOISE[:32].hex()),
    "zeros": bytes(9000),
}


@pytest.mark.parametrize("kind", UNSEEN)
def test_what_could_not_be_looked_into_says_that_it_may_hide_pictures(walk, kind):
    for data in (UNSEEN[kind], zip_file({"file": UNSEEN[kind]})):
        result = walk(data)
        assert (result.found, set(result.reasons.values())) == ({}, {"unsupported"})


@pytest.mark.parametrize("kind", BARE)
def test_what_was_searched_in_vain_is_not_an_image(walk, kind):
    assert walk(BARE[kind]).reasons == {"": "not_an_image"}


def test_a_signature_alone_holds_nothing_and_aes_gcm_is_encrypted(walk):
    assert walk(signed(None)).reasons == {"": "no_pictures"}
    kind = cms.ContentType("authenticated_enveloped_data").dump()
    assert walk(b"\x30\x82\x10\0" + kind + NOISE).reasons == {"": "encrypted"}


def test_an_attachment_that_apple_mail_keeps_apart_is_no_exhibit(walk):
    stub = b"X-Apple-Content-Length: 900\n" + part(b"image/jpeg; name=a.jpg", b"base64", b"")
    messages = HEADERS + multipart(stub), HEADERS + part(b"image/jpeg", b"base64", base64.encodebytes(B))
    files = {f"{at}.emlx": b"%d\n%s<?xml ?><plist/>" % (len(each), each) for at, each in enumerate(messages)}
    result = walk(zip_file({**files, "Attachments/a.jpg": A}))
    assert list(result.found.values()) == [B, A]
    assert result.reasons == {"0.emlx/a.jpg": "not_a_file", "0.emlx": "no_pictures"}
