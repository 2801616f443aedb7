"""The certificates behind Content Credentials: the examiner's trust list, and the signer's dates."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path

from grainscope.errors import GrainscopeError
from grainscope.runtime.text import read_text

MAX_TRUST_LIST_BYTES = 1 << 22
MAX_CERTIFICATES = 200
_CERTIFICATE = re.compile(rb"\x30\x82(..)\x30\x82..\xa0\x03\x02\x01\x02", re.DOTALL)  # X.509 version 3, in DER.


def read_trust_list(path: Path) -> str:
    """The certificates of a PEM file, for `read_credentials`."""
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding

    if path.is_file() and path.stat().st_size > MAX_TRUST_LIST_BYTES:
        raise GrainscopeError(f"{path.name} is no trust list: it is larger than {MAX_TRUST_LIST_BYTES >> 20} MiB.")
    try:
        certificates = x509.load_pem_x509_certificates(read_text(path).encode())
    except ValueError as error:
        raise GrainscopeError(f"{path.name} is no trust list: it holds no certificates in PEM form.") from error
    return "".join(certificate.public_bytes(Encoding.PEM).decode() for certificate in certificates)


def expiry_words(data: bytes, signature: Mapping[str, str]) -> str:
    """How the signer's certificate stood when it was used. The library gives its number, and not its dates."""
    from cryptography import x509

    for found in islice(_CERTIFICATE.finditer(data), MAX_CERTIFICATES):
        with suppress(ValueError, TypeError):
            der = data[found.start() : found.end(1) + int.from_bytes(found[1])]
            certificate = x509.load_der_x509_certificate(der)
            if str(certificate.serial_number) != signature.get("cert_serial_number"):
                continue
            first, last = certificate.not_valid_before_utc, certificate.not_valid_after_utc
            period = f"The signer's certificate was for {first:%Y-%m-%d} to {last:%Y-%m-%d}"
            if not signature.get("time"):
                return f"{period}, and is not valid now. The signature has no time stamp to show that it was then."
            if first <= datetime.fromisoformat(signature["time"]) <= last:
                return f"{period}. It was valid at the time stamp of the signature, and has since expired."
            return f"{period}, and was not valid at the time stamp of the signature."
    return ""
