"""PAdES signatures from a PKCS#12 file. No time-stamp or revocation service is asked, so it works offline."""

import io
import warnings
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from grainscope.errors import GrainscopeError

if TYPE_CHECKING:
    from pyhanko.sign.signers import SimpleSigner

# pyHanko's imports warn of an algorithm that is not used here, which would only alarm an examiner.
warnings.filterwarnings("ignore", "DSA is deprecated", module="pyhanko")


@dataclass(frozen=True)
class SigningKey:
    """It lives only in memory, and does not hold the password."""

    subject: str
    fingerprint: str
    """The SHA-256 of the certificate."""
    signer: "SimpleSigner" = field(repr=False)


def load_key(path: Path, password: str) -> SigningKey:
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.serialization import pkcs12
    from pyhanko.sign.signers import SimpleSigner

    try:
        data = path.read_bytes()
    except OSError as error:
        raise GrainscopeError(f"The key file {path} cannot be read ({error.strerror}).") from error
    secret = password.encode("utf-8", "surrogateescape") or None
    try:
        key, certificate, _ = pkcs12.load_key_and_certificates(data, secret)
    except ValueError:
        raise GrainscopeError(f"The password is wrong, or {path} is not a PKCS#12 file.") from None
    if key is None or certificate is None:
        raise GrainscopeError(f"{path} does not hold both a private key and its certificate.")
    start, end = certificate.not_valid_before_utc, certificate.not_valid_after_utc
    if not start <= datetime.now(UTC) <= end:
        raise GrainscopeError(f"The certificate in {path} is valid only from {start.date()} to {end.date()}.")
    signer = SimpleSigner.load_pkcs12_data(data, other_certs=(), passphrase=secret)
    return SigningKey(certificate.subject.rfc4514_string(), certificate.fingerprint(SHA256()).hex(), signer)


def sign(pdf: bytes, key: SigningKey) -> bytes:
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.sign import PdfSignatureMetadata, sign_pdf
    from pyhanko.sign.fields import SigSeedSubFilter

    metadata = PdfSignatureMetadata(field_name="Examiner", subfilter=SigSeedSubFilter.PADES)
    signed = io.BytesIO()
    sign_pdf(IncrementalPdfFileWriter(io.BytesIO(pdf)), metadata, key.signer, output=signed)
    return signed.getvalue()
