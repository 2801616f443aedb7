"""The terms of IPTC's Digital Source Type vocabulary that mean generative AI. XMP and C2PA both use it."""

import re

_GENERATIVE = re.compile(r"(composite(?:d?With)?)?trainedAlgorithmic(?:Media|Data)|(compositeSynthetic)", re.IGNORECASE)


def generative_source(text: str) -> tuple[str, bool] | None:
    """The term, and whether it covers the whole picture."""
    found = _GENERATIVE.search(text)
    return (found[0], not found.lastindex) if found else None
