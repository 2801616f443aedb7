"""Small image files for tests of reading and metadata, and damage to do to them."""

import io
import struct
from datetime import UTC, datetime, timedelta
from functools import cache

import cv2
import numpy as np
import pillow_heif
import tifffile
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import strategies as st
from PIL import Image, PngImagePlugin
from PIL.ExifTags import GPS, IFD, Base


def picture(seed=0, shape=(120, 160)):
    """Smooth coloured blobs, with some noise."""
    rng = np.random.default_rng(seed)
    blobs = cv2.resize(rng.uniform(20, 235, (9, 12, 3)), shape[::-1], interpolation=cv2.INTER_CUBIC)
    return (blobs + rng.normal(0, 4, blobs.shape)).clip(0, 255).astype(np.uint8)


def encoded(pixels, format="JPEG", **options):
    file = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(pixels)).save(file, format, **options)
    return file.getvalue()


def tiff(samples, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, samples, **options)
    return file.getvalue()


def heic(pixels, mode="RGB", **options):
    file = io.BytesIO()
    pillow_heif.from_bytes(mode, pixels.shape[1::-1], pixels.tobytes()).save(file, **options)
    return file.getvalue()


def exif(photo=None, gps=None, **tags):
    """An EXIF block with tags by name."""
    block = Image.Exif()
    block.update({Base[name]: value for name, value in tags.items()})
    if photo:
        block[IFD.Exif] = {Base[name]: value for name, value in photo.items()}
    if gps:
        block[IFD.GPSInfo] = {GPS[name]: value for name, value in gps.items()}
    return block.tobytes()


CAMERA_EXIF = exif(
    Make="Acme",
    Model="Acme One",
    photo={"DateTimeOriginal": "2020:05:06 07:08:09", "OffsetTimeOriginal": "+02:00"},
    gps={
        "GPSLatitude": (33.0, 51.0, 36.0),
        "GPSLatitudeRef": "S",
        "GPSLongitude": (70.0, 30.0, 0.0),
        "GPSLongitudeRef": "W",
    },
)


def exif_with_thumbnail(thumbnail):
    """An empty first directory, and a second that points at a JPEG."""
    small = encoded(thumbnail, quality=80)
    entries = np.array([(0x0201, 4, 1, 44), (0x0202, 4, 1, len(small))], "<u2,<u2,<u4,<u4").tobytes()
    return b"Exif\0\0II*\0\x08\0\0\0" + b"\0\0\x0e\0\0\0" + b"\x02\0" + entries + bytes(4) + small


def xmp(attributes="", elements=""):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:dcterms="http://purl.org/dc/terms/" xmlns:a="urn:a" '
        f"{attributes}>{elements}</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def with_segment(jpeg, marker, body):
    return jpeg[:2] + bytes([0xFF, marker]) + (len(body) + 2).to_bytes(2) + body + jpeg[2:]


def with_mpf(jpeg, *pictures):
    """The JPEG, then each picture, listed under its type in a Multi-Picture index."""
    index = b"MPF\0II*\0\x08\0\0\0" + struct.pack("<HHHIII", 1, 0xB002, 7, 16 * (1 + len(pictures)), 26, 0)
    end = len(jpeg) + 4 + len(index) + 16 * (1 + len(pictures))
    index += struct.pack("<III4x", 0x030000, end, 0)
    for kind, data in pictures:
        index, end = index + struct.pack("<III4x", kind, len(data), end - 10), end + len(data)
    return with_segment(jpeg, 0xE2, index) + b"".join(data for _, data in pictures)


def samsung_trailer(**contents):
    records = [struct.pack("<HHI", 0, 1, len(name)) + name.encode() + content for name, content in contents.items()]
    index = b"SEFH" + struct.pack("<II", 107, len(records))
    for number, record in enumerate(records):
        index += struct.pack("<HHII", 0, 1, sum(map(len, records[number:])), len(record))
    return b"".join(records) + index + struct.pack("<I", len(index)) + b"SEFT"


def box(name, body):
    return (len(body) + 8).to_bytes(4) + name + body


CLIP = box(b"ftyp", b"mp42\0\0\0\0") + box(b"moov", b"") + box(b"mdat", np.random.default_rng(0).bytes(3000))


def png_with(pixels, **texts):
    info = PngImagePlugin.PngInfo()
    for keyword, text in texts.items():
        info.add_text(keyword, text, zip=True)
    return encoded(pixels, "PNG", pnginfo=info)


def observed(data, **known):
    """A file's observations, by key."""
    from grainscope.photo import decode_photo
    from grainscope.photo.summary import describe

    return {each.key: each for each in describe(decode_photo(data), **known).summary.observations}


@st.composite
def mutations(draw, data, reach=None):
    """`data` with a few bytes changed within `reach`, and perhaps cut short."""
    changed = bytearray(data)
    places = st.integers(0, min(len(data), reach or len(data)) - 1)
    for place, value in draw(st.lists(st.tuples(places, st.sampled_from([0, 1, 8, 127, 255])), max_size=8)):
        changed[place] = value
    return bytes(changed[: draw(st.sampled_from([None, None, draw(st.integers(0, len(data)))]))])


def _certificate(subject, key, issuer, issuer_key, extensions, life=timedelta(days=1)):
    def name(text):
        return x509.Name(
            [x509.NameAttribute(oid, text) for oid in (x509.NameOID.ORGANIZATION_NAME, x509.NameOID.COMMON_NAME)]
        )

    now, day = datetime.now(UTC), timedelta(days=1)
    builder = x509.CertificateBuilder(name(issuer), name(subject), key.public_key(), 7, now - day, now + life)
    identifiers = [
        x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()),
    ]
    for extension in (*extensions, *identifiers):
        builder = builder.add_extension(extension, isinstance(extension, x509.BasicConstraints | x509.KeyUsage))
    return builder.sign(issuer_key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()


@cache
def authority(name="Test authority"):
    """A root certificate as PEM, and its key."""
    key = ec.generate_private_key(ec.SECP256R1())
    usage = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    return _certificate(name, key, name, key, [x509.BasicConstraints(True, None), usage]), key


def source_type(term):
    return {"digitalSourceType": f"http://cv.iptc.org/newscodes/digitalsourcetype/{term}"}


def signed(data, media_type="image/jpeg", source="digitalCapture", remote_only_at=None, ocsp_at=None, **more):
    """The file with Content Credentials from a signer under `authority()`.

    `more` may hold the certificate's `life`, the `actions` assertion, and an `ingredient` as relationship and JPEG.
    """
    import c2pa

    from grainscope.photo.credentials import OFFLINE

    key = ec.generate_private_key(ec.SECP256R1())
    extensions = [
        x509.BasicConstraints(False, None),
        x509.KeyUsage(True, False, False, False, False, False, False, False, False),
        x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.EMAIL_PROTECTION]),
    ]
    if ocsp_at:
        responder = x509.AuthorityInformationAccessOID.OCSP, x509.UniformResourceIdentifier(ocsp_at)
        extensions.append(x509.AuthorityInformationAccess([x509.AccessDescription(*responder)]))
    chain = _certificate(
        "Test signer", key, "Test authority", authority()[1], extensions, more.get("life", timedelta(1))
    )
    actions = more.get("actions", {"actions": [{"action": "c2pa.created", **source_type(source)}]})
    manifest = {
        "claim_generator_info": [{"name": "Test camera", "version": "1"}],
        "assertions": [{"label": "c2pa.actions", "data": actions}],
    }
    out = io.BytesIO()
    with (
        c2pa.Context.from_dict(OFFLINE) as context,
        c2pa.Builder(manifest, context=context) as builder,
        c2pa.Signer.from_callback(
            lambda message: key.sign(message, ec.ECDSA(hashes.SHA256())), c2pa.C2paSigningAlg.ES256, chain
        ) as signer,
    ):
        if "ingredient" in more:
            relationship, ingredient = more["ingredient"]
            builder.add_ingredient(
                {"title": "part", "relationship": relationship}, "image/jpeg", io.BytesIO(ingredient)
            )
        if remote_only_at:
            builder.set_no_embed()
            builder.set_remote_url(remote_only_at)
        builder.sign(signer, media_type, io.BytesIO(data), out)
    return out.getvalue()
