"""Content Credentials (C2PA), checked without any network."""

import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from grainscope.errors import GrainscopeError
from grainscope.photo.formats import format_of

OFFLINE = {
    "verify": {"remote_manifest_fetch": False, "ocsp_fetch": False},
    "core": {"decode_identity_assertions": False, "allowed_network_hosts": []},
}
"""By default the library fetches whatever address a file names, which would tell its author of the examination."""
MAX_TRUST_LIST_BYTES = 1 << 22
_MANIFEST_STORE = b"jumdc2pa"
_UNTRUSTED = "signingCredential.untrusted"


class CredentialState(StrEnum):
    NONE = "none"
    REMOTE = "remote"
    INVALID = "invalid"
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
        "The file carries Content Credentials that do not pass their checks. Any later change to the file, "
        "innocent or not, has this effect.",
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


def read_trust_list(path: Path) -> str:
    """The certificates of a PEM file, for `read_credentials`."""
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding

    try:
        with path.open("rb") as stream:
            certificates = x509.load_pem_x509_certificates(stream.read(MAX_TRUST_LIST_BYTES))
    except OSError as error:
        raise GrainscopeError(f"The trust list {path.name} cannot be read ({error.strerror}).") from error
    except ValueError as error:
        raise GrainscopeError(f"{path.name} is no trust list: it holds no certificates in PEM form.") from error
    return "".join(certificate.public_bytes(Encoding.PEM).decode() for certificate in certificates)


def read_credentials(data: bytes, address: str = "", trust_list: str = "") -> Credentials:
    """`address` is the provenance link of the file's XMP. The library is loaded only for a file with a manifest."""
    if _MANIFEST_STORE not in data:
        remote = bool(address) and not address.startswith("self#")
        return Credentials(CredentialState.REMOTE, address=address) if remote else Credentials(CredentialState.NONE)
    import c2pa

    settings = {**OFFLINE, "trust": {"trust_anchors": trust_list}} if trust_list else OFFLINE
    media_type = f"image/{(format_of(data) or '').lower()}"
    try:
        with (
            c2pa.Context.from_dict(settings) as context,
            c2pa.Reader(media_type, io.BytesIO(data), context=context) as reader,
        ):
            return _from_store(json.loads(reader.json()))
    except c2pa.C2paError as error:
        if isinstance(error, c2pa.C2paError.ManifestNotFound):  # It belongs to a picture embedded in this one.
            return Credentials(CredentialState.NONE)
        if address and address in str(error):
            return Credentials(CredentialState.REMOTE, address=address)
        return Credentials(CredentialState.INVALID, problems=(str(error),))


def _from_store(store: Mapping[str, Any]) -> Credentials:
    states = {"Trusted": CredentialState.TRUSTED, "Valid": CredentialState.UNKNOWN_SIGNER}
    manifests = store.get("manifests", {})
    active = manifests.get(store.get("active_manifest"), {})
    signature = active.get("signature_info", {})
    generators = (_named(each) for each in active.get("claim_generator_info", ()))
    failures = (each for each in store.get("validation_status", ()) if each.get("code") != _UNTRUSTED)
    return Credentials(
        states.get(store.get("validation_state", ""), CredentialState.INVALID),
        signer=", ".join(dict.fromkeys(filter(None, (signature.get("common_name"), signature.get("issuer"))))),
        signed=signature.get("time", ""),
        generator=", ".join(generators) or active.get("claim_generator", ""),
        actions=tuple(_actions(dict(manifests), store.get("active_manifest"))),
        problems=tuple(dict.fromkeys(f"{each.get('explanation', '')} ({each.get('code')})" for each in failures)),
    )


def _actions(unread: dict[str, Any], label: str | None) -> Iterator[str]:
    manifest = unread.pop(label or "", {})
    for ingredient in manifest.get("ingredients", ()):
        yield from _actions(unread, ingredient.get("active_manifest"))
    for assertion in manifest.get("assertions", ()):
        if assertion.get("label", "").startswith("c2pa.actions"):
            for action in assertion.get("data", {}).get("actions", ()):
                words = str(action.get("action", "")).removeprefix("c2pa.").replace("_", " ")
                agent = _named(action.get("softwareAgent", ""))
                source = str(action.get("digitalSourceType", "")).rpartition("/")[2]
                yield words + (f" with {agent}" if agent else "") + (f" (source: {source})" if source else "")


def _named(program: Any) -> str:
    return f"{program.get('name', '')} {program.get('version', '')}".strip() if isinstance(program, dict) else program
