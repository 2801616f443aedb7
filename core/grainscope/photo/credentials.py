"""Content Credentials (C2PA), checked without any network."""

import io
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import IO, Any

from grainscope.photo.certificates import expiry_words
from grainscope.photo.containers.jpeg import APP11, read_header
from grainscope.photo.formats import format_of
from grainscope.photo.manifests import actions, generated_sources, generator
from grainscope.photo.unsigned import unsigned_parts

OFFLINE = {
    "verify": {"remote_manifest_fetch": False, "ocsp_fetch": False},
    "core": {"decode_identity_assertions": False, "allowed_network_hosts": []},
}
"""By default the library fetches whatever address a file names, which would tell its author of the examination."""
_MANIFEST_STORE = b"jumdc2pa"
_UNTRUSTED = "signingCredential.untrusted"
_EXPIRED = "signingCredential.expired"
_CHANGED = re.compile(r"(assertion\.(\w+Hash|hashedURI)|hashedURI|claimSignature|ingredient\.\w+)\.mismatch")
_FILE_MATCHES = re.compile(r"assertion\.\w+Hash\.match")
_CERTIFICATE_FAULTS = {
    _EXPIRED: "The signer's certificate has expired, or was not valid when it was used",
    "claimSignature.outsideValidity": "The signer's certificate was not valid when it was used",
    "signingCredential.invalid": "The signer's certificate is of a kind unsuitable for Content Credentials",
    "signingCredential.ocsp.revoked": "The file itself records that the signer's certificate was revoked",
}
_MEDIA_TYPES = {"JPEG XL": "image/jxl", "RAW": "image/tiff", "": "video/mp4"}


class CredentialState(StrEnum):
    NONE = "none"
    REMOTE = "remote"
    INVALID = "invalid"
    CERTIFICATE = "certificate_not_accepted"
    UNKNOWN_SIGNER = "unknown_signer"
    TRUSTED = "trusted"

    @property
    def words(self) -> str:
        return _WORDS[self][0]

    @property
    def meaning(self) -> str:
        return _WORDS[self][1]


_WORDS = {
    CredentialState.NONE: ("no manifest", "The file carries no Content Credentials. Most photos carry none."),
    CredentialState.REMOTE: (
        "remote manifest not fetched",
        "The file names an address for its Content Credentials. Nothing was fetched, so they were not checked.",
    ),
    CredentialState.INVALID: (
        "invalid",
        "The file's Content Credentials are damaged, break a rule of their standard, or could not be checked. That "
        "does not show whether the picture was changed.",
    ),
    CredentialState.CERTIFICATE: (
        "unchanged, certificate not accepted",
        "The file is unchanged since it was signed: its hashes and its signature hold. The signer's certificate is "
        "not accepted, so it does not show who signed.",
    ),
    CredentialState.UNKNOWN_SIGNER: (
        "valid, unknown signer",
        "The file is unchanged since it was signed, but the signer is on no trust list that was supplied. "
        "Anyone can sign a file under any name.",
    ),
    CredentialState.TRUSTED: (
        "valid, trusted signer",
        "The file is unchanged since it was signed, and the signer's certificate leads to the trust list supplied. "
        "Revocation was not checked online, and a signature does not show that the scene was real.",
    ),
}
_CHANGED_MEANING = (
    "The file was changed since it was signed: a hash or a signature does not hold. Any later change, innocent or not, "
    "has this effect."
)


@dataclass(frozen=True)
class Credentials:
    """All text is as the manifest declares it."""

    state: CredentialState
    signer: str = ""
    signed: str = ""
    generator: str = ""
    actions: tuple[str, ...] = ()
    """Oldest first, including those of the files that this one was made from."""
    problems: tuple[str, ...] = ()
    address: str = ""
    """Of a remote manifest."""
    changed: bool = False
    """Whether a hash or a signature fails."""
    sources: tuple[tuple[str, bool], ...] = ()
    """Each declared use of generative AI, and whether it covers the whole picture."""
    unsigned: tuple[str, ...] = ()
    """The parts of the file that the signature leaves out, besides the credentials themselves."""

    @property
    def words(self) -> str:
        if self.changed:
            return "invalid, changed since signing"
        return self.state.words + "; part of the file is not signed" * bool(self.unsigned)

    @property
    def meaning(self) -> str:
        if self.changed:
            return _CHANGED_MEANING
        if not self.unsigned:
            return self.state.meaning
        rest = self.state.meaning.replace("The file is unchanged since it was signed", "The rest is as it was signed")
        return f"Outside the signature, so that a change there would not show: {', '.join(self.unsigned)}. {rest}"

    @property
    def facts(self) -> tuple[tuple[str, str], ...]:
        rows = {
            "Reason"
            if self.state in (CredentialState.INVALID, CredentialState.CERTIFICATE)
            else "Flaws": self.problems,
            "Not signed": self.unsigned,
            "Signer": [self.signer],
            "Signed": [self.signed],
            "Made with": [self.generator],
            "Declares": self.actions,
            "Address": [self.address],
        }
        return tuple((name, "\n".join(lines)) for name, lines in rows.items() if any(lines))


def manifest_bytes(data: bytes) -> bytes:
    """Bytes in which the file's manifests lie in one piece; empty if it has none."""
    if _MANIFEST_STORE not in data:
        return b""
    if format_of(data) != "JPEG":
        return data
    # Each segment repeats the box's number, length and type before its share of the content.
    return b"".join(part[14:] for part in read_header(data).payloads(APP11, b"JP"))


def read_credentials(data: bytes, address: str = "", trust_list: str = "") -> Credentials:
    """`address` is the provenance link of the file's XMP. The library is loaded only for a file with a manifest."""
    if _MANIFEST_STORE not in data:
        remote = bool(address) and not address.startswith("self#")
        return Credentials(CredentialState.REMOTE, address=address) if remote else Credentials(CredentialState.NONE)
    name = format_of(data) or ""
    media_type = _MEDIA_TYPES.get(name, f"image/{name.lower()}")
    return check_manifest(io.BytesIO(data), media_type, manifest_bytes(data), address, trust_list, data)


def check_manifest(
    file: IO[bytes], media_type: str, manifest: bytes, address: str = "", trust_list: str = "", picture: bytes = b""
) -> Credentials:
    """Check a file that is known to hold a manifest, whose bytes lie in one piece in `manifest`.

    `picture` is the whole file, if it is a still one.
    """
    import c2pa

    settings = {**OFFLINE, "trust": {"trust_anchors": trust_list}} if trust_list else OFFLINE
    try:
        with (
            c2pa.Context.from_dict(settings) as context,
            c2pa.Reader(media_type, file, context=context) as reader,
        ):
            store = json.loads(reader.json())
            found = _from_store(store, manifest)
            if found.state is CredentialState.INVALID:
                return found
            return replace(found, unsigned=unsigned_parts(store, json.loads(reader.detailed_json()), picture))
    except c2pa.C2paError as error:
        if isinstance(error, c2pa.C2paError.ManifestNotFound):  # It belongs to a picture embedded in this one.
            return Credentials(CredentialState.NONE)
        if address and address in str(error):
            return Credentials(CredentialState.REMOTE, address=address)
        return Credentials(CredentialState.INVALID, problems=(str(error),))


def _from_store(store: Mapping[str, Any], data: bytes) -> Credentials:
    """The library has one word, Invalid, for a forged file and for a lapsed certificate. Its codes tell them apart."""
    results = store.get("validation_results", {})
    own = results.get("activeManifest", {})
    earlier = [each for delta in results.get("ingredientDeltas", ()) for each in delta["validationDeltas"]["failure"]]
    passed = {each["code"] for each in own.get("success", ())}
    rejected = store.get("validation_state") == "Invalid"
    failures = [*own.get("failure", ()), *(each for each in earlier if rejected or _CHANGED.fullmatch(each["code"]))]
    failures.sort(key=lambda each: (not _CHANGED.fullmatch(each["code"]), each["code"] not in _CERTIFICATE_FAULTS))
    codes = {each["code"] for each in failures}
    changed = any(map(_CHANGED.fullmatch, codes))
    holds = "claimSignature.validated" in passed and any(map(_FILE_MATCHES.fullmatch, passed))
    faults = codes - {_UNTRUSTED}
    if changed or not holds or (rejected and not (faults and faults <= _CERTIFICATE_FAULTS.keys())):
        state = CredentialState.INVALID
    elif codes & _CERTIFICATE_FAULTS.keys():
        state = CredentialState.CERTIFICATE
    else:
        state = CredentialState.TRUSTED if "signingCredential.trusted" in passed else CredentialState.UNKNOWN_SIGNER
    manifests, label = store.get("manifests", {}), store.get("active_manifest", "")
    signature = manifests.get(label, {}).get("signature_info", {})
    return Credentials(
        state,
        signer=", ".join(dict.fromkeys(filter(None, (signature.get("common_name"), signature.get("issuer"))))),
        signed=signature.get("time", ""),
        generator=generator(manifests.get(label, {})),
        actions=tuple(actions(dict(manifests), label)),
        problems=tuple(
            dict.fromkeys(_problem(each, signature, data) for each in failures if each["code"] != _UNTRUSTED)
        ),
        changed=changed,
        sources=tuple(dict.fromkeys(generated_sources(dict(manifests), label))),
    )


def _problem(failure: Mapping[str, str], signature: Mapping[str, str], data: bytes) -> str:
    code, explanation = failure["code"], failure.get("explanation", "")
    if code == _EXPIRED and (words := expiry_words(data, signature)):
        return words
    if code in _CERTIFICATE_FAULTS:
        return f"{_CERTIFICATE_FAULTS[code]} ({code}: {explanation})."
    return f"{explanation} ({code})"
