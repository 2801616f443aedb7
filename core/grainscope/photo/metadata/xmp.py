"""The properties of an XMP packet."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_DEPTH = 24
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"


class Property(NamedTuple):
    namespace: str
    name: str
    """Its path, such as `History[2]/softwareAgent`."""
    value: str


def xmp_properties(packet: bytes) -> list[Property]:
    """Raises if the XML is broken or defines entities."""
    from defusedxml.ElementTree import fromstring

    if b"x\0" in packet[:16]:  # The standard allows UTF-16 too.
        packet = packet.decode("utf-16-be" if packet.startswith((b"\0", b"\xfe")) else "utf-16-le", "ignore").encode()
    return list(_properties(fromstring(packet[packet.find(b"<") : packet.rfind(b">") + 1]), "", "", 0))


def _properties(element: "Element", namespace: str, path: str, depth: int) -> Iterator[Property]:
    for name, value in element.attrib.items():
        if name == f"{_RDF}resource":
            yield Property(namespace, path, value)
        elif not name.startswith((_RDF, "{http://www.w3.org/XML/")):
            yield Property(*_joined(path, name), value)
    if text := (element.text or "").strip():
        yield Property(namespace, path, text)
    for number, child in enumerate(element if depth < MAX_DEPTH else (), 1):
        if child.tag == f"{_RDF}li" and len(element) > 1:
            yield from _properties(child, namespace, f"{path}[{number}]", depth + 1)
        elif child.tag.startswith(_RDF):
            yield from _properties(child, namespace, path, depth + 1)
        else:
            yield from _properties(child, *_joined(path, child.tag), depth + 1)


def _joined(path: str, tag: str) -> tuple[str, str]:
    namespace, _, name = tag.rpartition("}")
    return namespace[1:], f"{path}/{name}" if path else name
