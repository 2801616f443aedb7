"""What a signature of the Cryptographic Message Syntax (RFC 5652) wraps: a mail signed opaquely, or a `.p7m` file."""

from collections.abc import Iterator

from asn1crypto.cms import ContentInfo

from grainscope.intake.containers.member import Member, Opened, whole


def members(opened: Opened) -> Iterator[Member]:
    """The signature is not checked. One that stands beside what it signs holds nothing."""
    content = ContentInfo.load(whole(opened))["content"]["encap_content_info"]["content"]
    if data := content.native:
        stem = opened.name.rpartition(".")[0]
        yield Member(stem if "." in stem else "signed content", [data], structural=True)
