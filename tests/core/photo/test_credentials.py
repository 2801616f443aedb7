import json
import socket
import time
from dataclasses import replace
from datetime import timedelta

import pytest

from grainscope.errors import GrainscopeError
from grainscope.photo import decode_photo
from grainscope.photo.carried import Kind, carried
from grainscope.photo.certificates import read_trust_list
from grainscope.photo.credentials import CredentialState
from grainscope.photo.manifests import generated_sources
from grainscope.photo.structure import read_structure
from grainscope.photo.summary import describe
from grainscope.photo.unsigned import unsigned_parts
from tests.photo_files import authority, encoded, exif, observed, picture, signed, source_type

PLAIN = encoded(picture())


def credentials(data, trust_list=""):
    return describe(decode_photo(data), trust_list).credentials


@pytest.fixture
def server():
    """An address on this machine. The test fails if anything connected to it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/manifest"
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_no_manifest():
    assert credentials(PLAIN).state is CredentialState.NONE


@pytest.mark.parametrize("name", ["jpeg", "png", "webp", "avif", "tiff", "gif"])
def test_a_signer_is_unknown_until_the_trust_list_vouches(name):
    data = signed(encoded(picture(), name), f"image/{name}")
    found = credentials(data)
    assert (found.state, found.signer, found.generator) == ("unknown_signer", "Test signer", "Test camera 1")
    assert (found.actions, found.problems, found.unsigned) == (("created (source: digitalCapture)",), (), ())
    assert credentials(data, authority()[0]).state is CredentialState.TRUSTED
    assert credentials(data, authority("Another")[0]).state is CredentialState.UNKNOWN_SIGNER
    assert credentials(data).state is CredentialState.UNKNOWN_SIGNER


def test_a_changed_file_is_invalid_even_from_a_trusted_signer():
    data = bytearray(signed(PLAIN))
    data[data.rindex(b"\xff\xdb") + 9] += 1
    found = credentials(bytes(data), authority()[0])
    assert found.state is CredentialState.INVALID
    assert "dataHash.mismatch" in found.problems[0]


def test_a_garbled_manifest_is_invalid():
    assert credentials(signed(PLAIN).replace(b"c2pa.signature", b"c2pa.xxxxxxxxx")).state is CredentialState.INVALID


def test_a_declaration_of_generation_is_observed():
    summary = describe(decode_photo(signed(PLAIN, source="trainedAlgorithmicMedia"))).summary
    assert summary.observations[0].title == "Declares itself AI-generated"


@pytest.mark.parametrize("trailer", [b"", b"jumdc2pa"], ids=["without the library", "through the library"])
def test_a_remote_manifest_is_not_fetched(server, trailer):
    found = credentials(signed(PLAIN, remote_only_at=server) + trailer)
    assert (found.state, found.address) == (CredentialState.REMOTE, server)


def test_revocation_is_not_asked_online(server):
    assert credentials(signed(PLAIN, ocsp_at=server), authority()[0]).state is CredentialState.TRUSTED


def test_a_trust_list_must_hold_certificates(tmp_path):
    path = tmp_path / "list.pem"
    with pytest.raises(GrainscopeError, match="cannot be read"):
        read_trust_list(path)
    path.write_text("no certificate")
    with pytest.raises(GrainscopeError, match="no trust list"):
        read_trust_list(path)
    path.write_text(f"# A comment\n{authority()[0]}")
    assert read_trust_list(path) == authority()[0]


def test_an_expired_certificate_is_not_a_change():
    data = signed(PLAIN, life=timedelta(seconds=3))
    found = credentials(data)
    for _ in range(50):
        if found.state is not CredentialState.UNKNOWN_SIGNER:
            break
        time.sleep(0.2)
        found = credentials(data)
    assert (found.state, found.changed) == (CredentialState.CERTIFICATE, False)
    assert "is unchanged since it was signed" in found.meaning
    assert "is not valid now" in dict(found.facts)["Reason"]
    assert "credentials" not in observed(data)

    altered = bytearray(data)
    altered[altered.rindex(b"\xff\xdb") + 9] += 1
    assert observed(bytes(altered))["credentials"].title == "Changed since signing"


def test_a_manifest_that_cannot_be_read_is_not_called_a_change():
    found = credentials(signed(PLAIN).replace(b"jumdc2cl", b"jumdxxxx"))
    assert found.state is CredentialState.INVALID
    assert (found.changed, "was changed since" in found.meaning) == (False, False)


def test_what_the_library_rejects_is_not_valid(monkeypatch):
    import c2pa

    def rejecting(reader, report=c2pa.Reader.json):
        store = json.loads(report(reader)) | {"validation_state": "Invalid"}
        store["validation_results"]["activeManifest"]["failure"].append({"code": "assertion.action.malformed"})
        return json.dumps(store)

    data = signed(PLAIN)
    monkeypatch.setattr(c2pa.Reader, "json", rejecting)
    found = credentials(data, authority()[0])
    assert (found.state, found.changed) == (CredentialState.INVALID, False)
    assert "assertion.action.malformed" in dict(found.facts)["Reason"]


def test_the_parts_that_a_signature_leaves_out_are_named():
    data = signed(encoded(picture(), exif=exif(Make="Test")))
    parts = {part.name: part for part in read_structure(data).parts}
    own, metadata = ({"start": parts[name].start, "length": parts[name].size} for name in ("APP11", "APP1"))

    def unsigned(label, binding, file=data):
        store = {"active_manifest": "m", "manifests": {"m": {"assertion_store": {label: binding}}}}
        return unsigned_parts(store, store, file)

    named = (f"EXIF ({metadata['length']} bytes from offset {metadata['start']:,})",)
    both = {"start": min(own["start"], metadata["start"]), "length": own["length"] + metadata["length"]}
    assert unsigned("c2pa.hash.data", {"exclusions": [own]}) == ()
    assert unsigned("c2pa.hash.data", {"exclusions": [own, metadata]}) == named
    assert unsigned("c2pa.hash.data", {"exclusions": [both]}) == named
    boxes = [{"xpath": "/uuid", "data": [{}]}, {"xpath": "/ftyp"}, {"xpath": "/moov/udta"}]
    assert unsigned("c2pa.hash.bmff.v3", {"exclusions": boxes}, b"") == ("the box /moov/udta",)
    boxes = [{"names": ["C2PA"]}, {"names": ["APP1"], "excluded": True}]
    assert unsigned("c2pa.hash.boxes", {"boxes": boxes}) == ("the part APP1",)
    meaning = replace(credentials(data), unsigned=named).meaning
    assert (named[0] in meaning, "unchanged" in meaning) == (True, False)


CAPTURED = {"action": "c2pa.created", **source_type("digitalCapture")}
EDITED = {"action": "c2pa.edited"}


@pytest.mark.parametrize(
    "actions",
    [
        {"actions": [CAPTURED, EDITED | source_type("trainedAlgorithmicMedia")]},
        {"actions": [CAPTURED, EDITED], "templates": [EDITED | source_type("compositeSynthetic")]},
        {"actions": [CAPTURED, EDITED], "templates": [{"action": "*"} | source_type("trainedAlgorithmicMedia")]},
    ],
    ids=["action", "template", "template for all"],
)
def test_a_generative_edit_of_a_photo_is_partial(actions):
    assert "partly" in observed(signed(PLAIN, actions=actions))["generated"].title


def test_a_generated_ingredient_is_partial_and_its_thumbnail_is_carried():
    data = signed(PLAIN, ingredient=("componentOf", signed(PLAIN, source="trainedAlgorithmicMedia")))
    assert "partly" in observed(data)["generated"].title
    pictures = carried(data)
    assert {each.kind for each in pictures} == {Kind.THUMBNAIL, Kind.INGREDIENT}
    assert all(decode_photo(each.read()).missing is None for each in pictures)


@pytest.mark.parametrize(
    ("relationship", "own", "whole"),
    [("parentOf", [EDITED], True), ("componentOf", [], True), ("componentOf", [CAPTURED], False)],
)
def test_only_a_generated_parent_makes_the_whole_generated(relationship, own, whole):
    def manifest(actions, *ingredients):
        return {"assertions": [{"label": "c2pa.actions", "data": {"actions": actions}}], "ingredients": ingredients}

    manifests = {
        "own": manifest(own, {"relationship": relationship, "active_manifest": "part"}),
        "part": manifest([CAPTURED | source_type("trainedAlgorithmicMedia")], {"active_manifest": "own"}),
    }
    assert list(generated_sources(manifests, "own")) == [("trainedAlgorithmicMedia", whole)]
