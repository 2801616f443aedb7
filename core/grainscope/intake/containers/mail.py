"""E-mail (RFC 5322 and MIME), singly or in an MBOX mailbox."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.message import Message
from itertools import count
from typing import BinaryIO

from grainscope.intake.containers.member import CHUNK, Member, Opened, whole
from grainscope.intake.left_out import Reason, Refused
from grainscope.intake.limits import MAX_DEPTH

_BEFORE_HEADERS = re.compile(rb"(\xef\xbb\xbf)?(?:(\d{1,12}) *\n)?")
"""A byte-order mark, or the byte count of Apple Mail, which puts its own notes after the message."""
_SEPARATOR = re.compile(rb"\nFrom [^\n]{0,998}\n(?=[!-9;-~]{1,76}:)")
"""A header must follow, since not every program escapes a line of text that starts with `From `."""
_LONGEST_SEPARATOR = 1100


class _Part(Message):
    def get_content_type(self) -> str:
        """An attached message that is encoded, against the standard, must be decoded before it is parsed."""
        kind, coding = super().get_content_type(), str(self.get("content-transfer-encoding", "")).strip().lower()
        is_encoded = kind.startswith("message/") and coding in ("base64", "quoted-printable")
        return "application/eml" if is_encoded or kind == "message/partial" else kind


def members(opened: Opened) -> Iterator[Member]:
    if opened.format == "MBOX":
        yield from _messages(opened.file)
        return
    data = whole(opened)
    before = _BEFORE_HEADERS.match(data)
    assert before is not None
    end = before.end() + int(before[2] or 0)
    data = data[before.end() : end if before[2] and data.startswith(b"<?xml", end) else None]
    # The newer policy takes seconds for each thousand parts, and raises on headers that real programs write.
    message = email.message_from_bytes(data, _Part, policy=email.policy.compat32)
    del data, before
    yield from _attachments(message, "", 1)
    if any(type(each).__name__.endswith("BoundaryNotFoundDefect") for part in message.walk() for each in part.defects):
        raise Refused(Reason.DAMAGED, "It is cut off, or its parts are not marked as its header says.")


def _attachments(message: Message, folder: str, depth: int) -> Iterator[Member]:
    facts = {key: _text(message, header) for key, header in (("subject",) * 2, ("sender", "from"), ("sent", "date"))}
    facts = {key: text for key, text in facts.items() if text}
    for number, part in enumerate(_leaves(message), 1):
        given = _file_name(part)
        name = folder + (given or f"part {number}.{part.get_content_subtype()[:8]}")
        if Message.get_content_type(part) == "message/partial":
            yield Member(name, refused=Refused(Reason.UNSUPPORTED, "It is one piece of a mail that was split."))
        elif not part.is_multipart():
            data = part.get_payload(decode=True)
            data = data if isinstance(data, bytes) else b""
            if "x-apple-content-length" in part and not data.strip():
                apart = Refused(Reason.NOT_A_FILE, "Apple Mail keeps this attachment in its Attachments folder.")
                yield Member(name, refused=apart)
            else:
                yield Member(name, [data], facts=facts, structural=part.get_content_maintype() == "text" and not given)
        elif depth >= MAX_DEPTH:
            yield Member(name, refused=Refused(Reason.OVER_LIMIT, f"It lies inside {MAX_DEPTH} other messages."))
        else:
            for inner in part.get_payload():
                if isinstance(inner, Message):
                    yield from _attachments(inner, f"{folder}{given or f'message {number}'}/", depth + 1)
    if outside := "\n".join(_around_parts(message)):
        data = outside.encode("utf-8", "surrogateescape")
        yield Member(f"{folder}text around the parts", [data], facts=facts, structural=True)


def _leaves(part: Message) -> Iterator[Message]:
    """An attached message counts as one."""
    if part.is_multipart() and part.get_content_maintype() == "multipart":
        for inner in part.get_payload():
            if isinstance(inner, Message):
                yield from _leaves(inner)
    else:
        yield part


def _around_parts(part: Message) -> Iterator[str]:
    """Mail programs do not show this text."""
    if part.is_multipart() and part.get_content_maintype() == "multipart":
        yield from filter(None, (part.preamble, part.epilogue))
        for inner in part.get_payload():
            yield from _around_parts(inner) if isinstance(inner, Message) else ()


def _file_name(part: Message) -> str:
    headers = email.message.EmailMessage()
    for name, value in part.raw_items():
        if name.lower() in ("content-type", "content-disposition"):
            headers.set_raw(name, value)
    try:
        return headers.get_filename("")
    except Exception:  # A bad name must not cost the attachment.
        return ""


def _text(message: Message, header: str) -> str:
    raw = next((value for name, value in message.raw_items() if name.lower() == header), "")
    return str(email.policy.default.header_fetch_parse("subject", raw[:1000]))


def _messages(file: BinaryIO) -> Iterator[Member]:
    file.readline(_LONGEST_SEPARATOR)
    held: bytes | None = b""

    def message() -> Iterator[bytes]:
        nonlocal held
        assert held is not None
        while not (found := _SEPARATOR.search(held)):
            if not (more := file.read(CHUNK // 16)):
                last, held = held, None
                yield last
                return
            ready, held = held[:-_LONGEST_SEPARATOR], held[-_LONGEST_SEPARATOR:] + more
            yield ready
        ready, held = held[: found.start() + 1], held[found.end() :]
        yield ready

    for number in count(1):
        chunks = message()
        yield Member(f"message {number}.eml", chunks)
        for _ in chunks:
            pass
        if held is None:
            return
