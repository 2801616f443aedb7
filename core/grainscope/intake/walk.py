"""From files and folders to every picture and video in them, and every file that is neither."""

import hashlib
import os
import stat
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO, TypeVar

from grainscope.errors import Cancelled
from grainscope.intake.containers import reader
from grainscope.intake.containers.member import CHUNK, Member, Opened, chunks_of
from grainscope.intake.containers.zip_directory import find_directory
from grainscope.intake.content import Content, Scratch
from grainscope.intake.found import Container, Found, Place
from grainscope.intake.left_out import LeftOut, Reason, Refused, reading
from grainscope.intake.limits import MAX_DEPTH, Allowance, LimitPassed
from grainscope.intake.recognition import HEAD_BYTES, SOUND, Nature, recognise
from grainscope.photo.carried import Kind, carried
from grainscope.photo.folders import files_under, is_folder
from grainscope.photo.formats import MAX_BYTES
from grainscope.runtime.paths import reachable
from grainscope.runtime.pools import started_pool
from grainscope.runtime.work import Progress, unwatched

Item = TypeVar("Item")
Event = Found | LeftOut | Container

DEFAULT_CODE_PAGE = "cp437"
"""What the ZIP format prescribes for names that are not Unicode."""
PULSE_SECONDS = 0.02
HASHED_FIRST = 1 << 27
"""A container up to this size is hashed before it is opened. A larger one would hold up its first pictures."""
_IF_EMPTY = {Nature.CONTAINER: Reason.NO_PICTURES, Nature.OTHER: Reason.NOT_AN_IMAGE}
_OF_A_MAIL = {"subject", "sender", "sent"}
"""Facts that hold for whatever lies in an attachment, too."""


@dataclass(frozen=True)
class Offered:
    """A file on a disk."""

    file: Path
    path: str
    named: bool
    """Named outright, and not met in a folder."""


def offered(sources: Iterable[Path], walked: set[str] | None = None) -> list[Offered]:
    """Each file once. `walked` gathers the real paths of the folders."""
    files: dict[Path, Offered] = {}
    walked = set() if walked is None else walked
    for source in (Path(each).absolute() for each in sources):
        if not is_folder(source):
            files.setdefault(source, Offered(source, source.name, True))
            continue
        top = Path(os.path.normpath(source)).name
        for file in files_under(source, walked):
            parts = file.parts[len(source.parts) :]
            files.setdefault(file, Offered(file, "/".join(filter(None, (top, *parts))), False))
    return list(files.values())


class Walk:
    def __init__(self, scratch: Scratch, code_page: str = DEFAULT_CODE_PAGE, progress: Progress = unwatched) -> None:
        """`scratch` holds what is too large for memory. Nothing else is written."""
        self._scratch, self._code_page, self._progress = scratch, code_page, progress
        self._start, self._span, self._next_pulse = 0.0, 1.0, 0.0
        self._share: Callable[[], float] = float
        self._reached = 0

    def through(self, files: Sequence[Offered]) -> Generator[Event, None, None]:
        with started_pool(1, "hashing") as self._hasher:
            for index, each in enumerate(files):
                self._start, self._span, self._share = index / len(files), 1 / len(files), float
                self._pulse()
                yield from self._file(each)

    def _pulse(self) -> None:
        if (now := time.monotonic()) >= self._next_pulse:
            self._next_pulse = now + PULSE_SECONDS
            self._progress(self._start + self._span * min(1, self._share()))

    def _file(self, each: Offered) -> Iterator[Event]:
        place, size = Place(str(each.file), each.path), None
        try:
            with reading():
                before = _ordinary(each.file)
                size = before.st_size
                file = reachable(each.file).open("rb")
            created = before.st_ctime if os.name == "nt" else getattr(before, "st_birthtime", None)
            place = replace(place, modified=before.st_mtime, accessed=before.st_atime, created=created)
            with file:
                yield from self._opened(each, place, file, before)
        except Refused as refusal:
            yield place.left_out(refusal.reason, refusal.detail, size)

    def _opened(self, each: Offered, place: Place, file: BinaryIO, before: os.stat_result) -> Iterator[Event]:
        def chunks() -> Iterator[bytes]:
            file.seek(0)
            yield from chunks_of(file)
            _require_unchanged(file, before)

        self._share = lambda: file.tell() / max(1, before.st_size)
        with reading():
            nature, format = recognise(place.name, file.read(HEAD_BYTES))
            if nature is Nature.OTHER and _ends_as_zip(file):
                nature, format = Nature.CONTAINER, "ZIP"
        if nature is Nature.OTHER and each.named and not self._holds_anything(file, format, before.st_size):
            nature = Nature.PICTURE  # The examiner had a reason to name it, so it fails in the open.
        if nature not in (Nature.CONTAINER, Nature.OTHER):
            yield from self._plain(place, nature, format, self._watched(chunks()), before.st_size)
            return
        self._reached, self._share = 0, lambda: self._reached / max(1, before.st_size)
        with self._hashing(each.file, before.st_size) as sha256:
            container = Container(place, format, before.st_size, sha256)
            yield from self._unfold(container, file, Allowance(before.st_size), 1, _IF_EMPTY[nature])
        with reading():
            _require_unchanged(file, before)

    def _holds_anything(self, file: BinaryIO, format: str, size: int) -> bool:
        file.seek(0)
        with suppress(Refused, LimitPassed):
            return any(self._watched(reader(format)(Opened(file, "", format, Allowance(size), "", self._pulse))))
        return False

    def _plain(
        self, place: Place, nature: Nature, format: str, chunks: Iterable[bytes], size: int | None
    ) -> Iterator[Found | LeftOut]:
        too_large = nature is Nature.PICTURE and (size or 0) > MAX_BYTES
        wanted = nature in (Nature.PICTURE, Nature.VIDEO) and not too_large
        content = Content.gather(chunks, self._scratch if wanted else None)
        if wanted and (nature is Nature.PICTURE or _shows_pictures(content)):
            yield (found := Found(place, content, nature is Nature.VIDEO))
            yield from _clips(found) if nature is Nature.PICTURE else ()
            return
        try:
            if nature is Nature.VIDEO and self._holds_anything(content.stream(), SOUND, content.size):
                nature, format = Nature.UNOPENED, "a sound recording with a cover picture"
        finally:
            content.discard()
        reason, detail = {
            Nature.PICTURE: (Reason.OVER_LIMIT, f"A picture may have {MAX_BYTES >> 30} GiB."),
            Nature.VIDEO: (Reason.NOT_AN_IMAGE, "It holds only sound."),
            Nature.UNOPENED: (Reason.UNSUPPORTED, f"It is {format}, which Grainscope does not open."),
            Nature.ENCRYPTED: (Reason.ENCRYPTED, f"It is a message encrypted with {format}."),
            Nature.LITTER: (Reason.LITTER, ""),
        }[nature]
        yield place.left_out(reason, detail, content.size, content.sha256)

    def _unfold(
        self, container: Container, file: BinaryIO, allowance: Allowance, depth: int, if_empty: Reason | None
    ) -> Iterator[Event]:
        """`if_empty` is what is said of it if all of it could be looked into, and it holds no picture."""
        place, refusal = container.place, None
        opened = Opened(file, place.name, container.format, allowance, self._code_page, self._pulse)
        try:
            if depth > MAX_DEPTH + (if_empty is not Reason.NO_PICTURES):
                raise Refused(Reason.OVER_LIMIT, f"It lies inside {MAX_DEPTH} other containers.")
            file.seek(0)
            with closing(self._watched(reader(container.format)(opened))) as members:
                for member in members:
                    allowance.spend(members=1)
                    followed = replace(member, chunks=self._followed(member.chunks, file)) if depth == 1 else member
                    for event in self._member(container, followed, allowance, depth):
                        container.matters |= not isinstance(event, LeftOut) or event.reason.may_hide_pictures
                        yield event
        except Refused as error:
            refusal = error
        except LimitPassed as error:
            if error.allowance is not allowance:
                raise
            refusal = Refused(Reason.OVER_LIMIT, f"{error} {'The rest' if allowance.members else 'It'} was not read.")
        sha256 = container.sha256(True)
        if container.matters:
            yield container
        if refusal:
            yield place.left_out(refusal.reason, refusal.detail, container.size, sha256)
        elif if_empty and not container.matters:
            yield place.left_out(if_empty, "", container.size, sha256)

    def _followed(self, chunks: Iterable[bytes], file: BinaryIO) -> Iterator[bytes]:
        """Only members count as progress: an archive's index lies at its end, and is read first."""
        for chunk in chunks:
            self._reached = file.tell()
            yield chunk

    def _member(self, container: Container, member: Member, allowance: Allowance, depth: int) -> Iterator[Event]:
        outer, name = container.place, member.name or "unnamed"
        facts, times = member.facts, (member.modified, member.accessed, member.created)
        if outer.facts and _OF_A_MAIL.isdisjoint(facts):
            facts = {key: text for key, text in outer.facts.items() if key in _OF_A_MAIL} | dict(facts)
        place = Place(f"{outer.source}/{name}", f"{outer.path}/{name}", container, name, facts, *times)
        try:
            if member.refused:
                raise member.refused
            if (member.size or 0) > allowance.most_bytes:
                raise Refused(Reason.OVER_LIMIT, f"Its container may expand to {allowance.most_bytes:,} bytes.")
            chunks, head = _metered(self._watched(member.chunks), allowance), b""
            while len(head) < HEAD_BYTES and (chunk := next(chunks, None)) is not None:
                head += chunk
            nature, format = recognise(place.name, head[:HEAD_BYTES])
            if nature in (Nature.CONTAINER, Nature.OTHER):
                content = Content.gather(chain([head], chunks), self._scratch)
                try:
                    if nature is Nature.OTHER and _ends_as_zip(content.stream()):
                        nature, format = Nature.CONTAINER, "ZIP"
                    inner = Container(place, format, content.size, lambda _: content.sha256)
                    own, if_empty = Allowance(content.size, allowance), None if member.structural else _IF_EMPTY[nature]
                    yield from self._unfold(inner, content.stream(), own, depth + 1, if_empty)
                finally:
                    content.discard()
            else:
                yield from self._plain(place, nature, format, chain([head], chunks), member.size)
        except Refused as refusal:
            yield place.left_out(refusal.reason, refusal.detail, member.size)

    def _watched(self, items: Iterable[Item]) -> Generator[Item, None, None]:
        """What goes wrong while an item is fetched is the source's fault. What goes wrong afterwards is not."""
        remaining = iter(items)
        while True:
            with reading():
                item = next(remaining, None)
            if item is None:
                return
            self._pulse()
            yield item

    @contextmanager
    def _hashing(self, path: Path, size: int) -> Iterator[Callable[[bool], str]]:
        if size <= HASHED_FIRST:
            known = hash_file(path, lambda _: self._pulse())
            yield lambda _: known
            return
        stopped = threading.Event()

        def watch(_: float) -> None:
            if stopped.is_set():
                raise Cancelled

        def sha256(waiting: bool) -> str:
            while waiting and not wait([digest], 0.1).done:
                self._pulse()
            return digest.result() if digest.done() and (waiting or not digest.exception()) else ""

        digest = self._hasher.submit(hash_file, path, watch)
        try:
            yield sha256
        finally:
            stopped.set()


def hash_file(path: Path, progress: Progress = unwatched) -> str:
    """Raises `Refused` if it cannot be read."""
    with reading():
        size, digest = _ordinary(path).st_size, hashlib.sha256()
        with reachable(path).open("rb") as file:
            for chunk in chunks_of(file, 4 * CHUNK):
                digest.update(chunk)
                progress(min(1, file.tell() / max(1, size)))
    return digest.hexdigest()


def _ordinary(path: Path) -> os.stat_result:
    """Opening a pipe or a device could wait for ever."""
    path = reachable(path)
    try:
        facts = path.stat()
    except OSError as error:
        if os.path.islink(path) and not isinstance(error, PermissionError):  # noqa: PTH114  Path's would raise.
            raise Refused(Reason.UNREADABLE, "It is a link that leads to no file.") from error
        raise
    if stat.S_ISDIR(facts.st_mode):
        raise Refused(Reason.UNREADABLE, "The folder cannot be listed, so nothing in it was seen.")
    if not stat.S_ISREG(facts.st_mode):
        raise Refused(Reason.NOT_A_FILE, "It is a pipe, a socket or a device.")
    return facts


def _ends_as_zip(file: BinaryIO) -> bool:
    """Whether it is a ZIP file after some other bytes, such as a program that unpacks it."""
    try:
        return bool((directory := find_directory(file)) and directory.count)
    except Refused:
        return True


def _require_unchanged(file: BinaryIO, before: os.stat_result) -> None:
    after = os.fstat(file.fileno())
    if (after.st_size, after.st_mtime_ns) != (before.st_size, before.st_mtime_ns):
        raise Refused(Reason.UNREADABLE, "The file changed while it was being read.")


def _metered(chunks: Iterable[bytes], allowance: Allowance) -> Iterator[bytes]:
    for chunk in chunks:
        allowance.spend(size=len(chunk))
        yield chunk


def _shows_pictures(content: Content) -> bool:
    from grainscope.video.formats import UnreadableVideo
    from grainscope.video.reader import Video

    try:
        with Video(content.stream()) as video:
            return video.has_pictures
    except UnreadableVideo:
        return True  # A damaged video is an exhibit, like a damaged photo.


def _clips(photo: Found) -> Iterator[Found]:
    """The video of a motion photo."""
    data, place = photo.content.data, photo.place
    if data.find(b"ftyp", 8) < 0:
        return
    try:
        clips = [each for each in carried(data) if each.kind is Kind.CLIP and each.span]
    except Exception:  # The photo's description will say that its structure cannot be read.
        return
    for number, clip in enumerate(clips, 1):
        name = f"{place.name.rsplit('.', 1)[0]} clip{f' {number}' if number > 1 else ''}{clip.suffix}"
        facts = {"taken_as": "the video of a motion photo"}
        yield Found(
            Place(f"{place.source}/{name}", f"{place.path}/{name}", facts=facts), Content.of(clip.read()), True, photo
        )
