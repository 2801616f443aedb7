"""E-mail (RFC 5322 and MIME), singly or in an MBOX mailbox."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.message import Message
from itertools import count
from typing import BinaryIO

from grainscope.intake.containers.member import CHUNK, Member, Opened
from grainscope.intake.left_out import Reason, Refused
from grainscope.intake.limits import MAX_DEPTH, MAX_PARSED_BYTES

_BEFORE_HEADERS = re.compile(rb"(\xef\xbb\xbf)?(\d+ *\n)?")
"""A byte-order mark, or the byte count of Apple Mail."""
_SEPARATOR = re.compile(rb"\nFrom [^\n]{0,998}\n(?=[!-9;-~]{1,76}:)")
"""A header must follow, since not every program escapes a line of text that starts with `From `."""
_LONGEST_SEPARATOR = 1100


def members(opened: Opened) -> Iterator[Member]:
    if opened.format == "MBOX":
        yield from _messages(opened.file)
        return
    if opened.allowance.size > MAX_PARSED_BYTES:
        raise Refused(Reason.OVER_LIMIT, f"One mail may have {MAX_PARSED_BYTES >> 20} MiB.")
    before = _BEFORE_HEADERS.match(opened.file.read(32))
    opened.file.seek(before.end() if before else 0)
    # The newer policy takes seconds for each thousand parts, and raises on headers that real programs write.
    yield from _attachments(email.message_from_binary_file(opened.file, policy=email.policy.compat32), "", 1)


def _attachments(message: Message, folder: str, depth: int) -> Iterator[Member]:
    facts = {key: _text(message, header) for key, header in (("subject",) * 2, ("sender", "from"), ("sent", "date"))}
    facts = {key: text for key, text in facts.items() if text}
    for number, part in enumerate(_leaves(message), 1):
        given = _file_name(part)
        name = folder + (given or f"part {number}.{part.get_content_subtype()[:8]}")
        if not part.is_multipart():
            data = part.get_payload(decode=True)
            is_text = part.get_content_maintype() == "text" and not given
            yield Member(name, [data if isinstance(data, bytes) else b""], facts=facts, structural=is_text)
        elif depth >= MAX_DEPTH:
            yield Member(name, refused=Refused(Reason.OVER_LIMIT, f"It lies inside {MAX_DEPTH} other messages."))
        else:
            for inner in part.get_payload():
                if isinstance(inner, Message):
                    yield from _attachments(inner, f"{folder}{given or f'message {number}'}/", depth + 1)
    if any(type(each).__name__.endswith("BoundaryNotFoundDefect") for each in message.defects):
        raise Refused(Reason.DAMAGED, "It is cut off, or its parts are not marked as its header says.")


def _leaves(part: Message) -> Iterator[Message]:
    """An attached message counts as one."""
    if part.is_multipart() and part.get_content_maintype() == "multipart":
        for inner in part.get_payload():
            if isinstance(inner, Message):
                yield from _leaves(inner)
    else:
        yield part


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
