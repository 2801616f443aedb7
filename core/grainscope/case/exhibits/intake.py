"""Taking files into a case. The sources are only ever read."""

import codecs
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import asdict, dataclass, field
from pathlib import Path

from grainscope.case.case import Case
from grainscope.case.errors import writing_to
from grainscope.case.exhibits.decoding_pool import Describer
from grainscope.case.exhibits.entrance import Entrance, key_of
from grainscope.case.exhibits.left_out import LeftOutRecorder
from grainscope.case.exhibits.register import Exhibit
from grainscope.case.exhibits.sources import INTAKE, Request, Sources
from grainscope.errors import Cancelled, SettingsError
from grainscope.intake.found import Container, Found
from grainscope.intake.left_out import LeftOut, Reason
from grainscope.intake.walk import DEFAULT_CODE_PAGE, Event, Offered, Walk, offered
from grainscope.runtime.paths import real_path
from grainscope.runtime.priority import step_aside
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, unwatched

MOST_NAMED = 50
"""An extraction has hundreds of thousands of files that are no pictures."""
COMMIT_SECONDS, COMMIT_FILES, COMMIT_BYTES = 0.5, 500, 1 << 26
"""What has been found is written to the case when any of these is reached."""


@dataclass
class Intake:
    added: list[Exhibit] = field(default_factory=list)
    known: list[Exhibit] = field(default_factory=list)
    """Taken in before, from the same path and with the same bytes. So an intake that was cut short can be repeated."""
    undecodable: list[tuple[Exhibit, str]] = field(default_factory=list)
    """Those among the added that cannot be decoded, and why."""
    left_out: Counter[Reason] = field(default_factory=Counter)
    """How many files for each reason. `Sources.left_out` lists them."""
    problems: list[LeftOut] = field(default_factory=list)
    """Those among them that could not be looked into, and paths at which there is nothing."""
    passed_over: list[LeftOut] = field(default_factory=list)
    """The first `MOST_NAMED` of the others."""
    guessed_names: int = 0
    """How many names in ZIP files are in a code page that the file does not state."""

    @property
    def summary(self) -> str:
        counts = [f"{counted(len(self.added), 'exhibit')} added"]
        counts += [f"{len(self.known):,} already in the case"] if self.known else []
        counts += [f"{counted(self.left_out.total(), 'file')} left out"] if self.left_out else []
        return ", ".join(counts) + "."


def add_files(
    case: Case,
    sources: Iterable[Path],
    received_from: str = "",
    reference: str = "",
    progress: Progress = unwatched,
    added: Callable[[Exhibit], None] | None = None,
    code_page: str = DEFAULT_CODE_PAGE,
) -> Intake:
    """Copy in the pictures and videos among files, folders and containers, and record every other file.

    `added` is told of each exhibit once it is safely in the case, with its thumbnail. With `reference`, the name of a
    camera, the pictures become its reference photos and not exhibits. `code_page` is for old names in ZIP files.
    """
    case.ledger.require_writable()
    try:
        b"\x80".decode(code_page, "backslashreplace")
    except LookupError:
        raise SettingsError(f"{code_page} is no code page. Give one such as cp866, cp932 or gbk.") from None
    sources = [Path(each).absolute() for each in sources]
    with writing_to(case.folder), closing(Describer(case, added)) as describer:
        request = Request(tuple(sources), received_from, codecs.lookup(code_page).name)
        return _Taking(case, request, reference, describer, progress).run()


class _Taking:
    def __init__(
        self,
        case: Case,
        request: Request,
        reference: str,
        describer: Describer,
        progress: Progress,
    ) -> None:
        self._case, self._request, self._reference = case, request, reference
        self._describer, self._progress = describer, progress
        self._entrance = Entrance(case, request.received_from, reference, request.code_page)
        self._entrance.expect_many()
        self._recorder = LeftOutRecorder(case.ledger)
        self._intake = Intake(undecodable=describer.undecodable)
        self._found: list[Found] = []
        self._read: list[Container] = []
        self._held = 0
        self._due = time.monotonic() + COMMIT_SECONDS / 2
        self._share = 0.0

    def run(self) -> Intake:
        walked: set[str] = set()
        walk = Walk(self._case.ledger.store.scratch, self._request.code_page, self._advance)
        try:
            with closing(walk.through(self._offered(walked))) as events:
                for event in events:
                    step_aside()
                    self._take(event)
                    self._commit_if_due()
            for source in self._recorder.failures:
                if str(real_path(source)) in walked:
                    self._recorder.was_read(source)
            self._commit(finished=True)
        except Cancelled:
            self._commit(finished=False, cancelled=True)
            raise
        finally:
            for found in self._found:
                found.content.discard()
        # Last, since one of these may be the file that ended the earlier intake by bringing a decoder down.
        for exhibit in self._intake.known:
            if self._case.exhibits.description(exhibit.id) is None:
                self._describer.add(exhibit, is_new=False)
        self._describer.catch_up(lambda: self._progress(self._share))
        self._progress(1)
        return self._intake

    def _advance(self, share: float) -> None:
        """The walk calls it within a large file too, which must not hold back the pictures before it."""
        self._share = max(self._share, share)
        self._progress(self._share)
        self._commit_if_due()

    def _commit_if_due(self) -> None:
        waiting = len(self._found) + len(self._recorder.waiting)
        if waiting >= COMMIT_FILES or self._held >= COMMIT_BYTES or time.monotonic() > self._due:
            with writing_to(self._case.folder):
                self._describer.catch_up(lambda: self._progress(self._share), leaving=COMMIT_FILES)
                self._commit(finished=False)

    def _offered(self, walked: set[str]) -> list[Offered]:
        files = []
        for each in offered(self._request.sources, walked):
            own = self._case.ledger.store.holds(each.file)
            if each.named and (own or _is_absent(each.file)):
                detail = "It is one of the case's own files." if own else "The file cannot be opened: it is not there."
                self._report(LeftOut(str(each.file), each.path, Reason.UNREADABLE, detail))
            elif not own:
                files.append(each)
        return files

    def _take(self, event: Event) -> None:
        if isinstance(event, LeftOut):
            self._recorder.add(event)
            self._intake.left_out[event.reason] += 1
            self._report(event)
            return
        self._recorder.was_read(event.place.source)
        self._intake.guessed_names += "code_page" in event.place.facts
        if isinstance(event, Container):
            self._entrance.key(event)
            self._read.append(event)
        elif self._reference and event.is_video:
            event.content.discard()
            if not event.parent:
                self._take(
                    event.place.left_out(
                        Reason.NOT_AN_IMAGE, "It is a video.", event.content.size, event.content.sha256
                    )
                )
        elif known := self._entrance.known(event):
            event.content.discard()
            self._intake.known.append(known)
        else:
            if event.place.container:
                self._entrance.key(event.place.container)
            self._found.append(event)
            self._held += event.content.size

    def _report(self, file: LeftOut) -> None:
        if file.reason.may_hide_pictures:
            self._intake.problems.append(file)
        elif len(self._intake.passed_over) < MOST_NAMED:
            self._intake.passed_over.append(file)

    def _commit(self, finished: bool, cancelled: bool = False) -> None:
        found, read = self._found, self._read
        self._found, self._read, self._held = [], [], 0
        stored = self._entrance.store(found)
        with self._case.batch():
            if not finished and (found or self._recorder.waiting or cancelled):
                self._mark(finished=False)
            exhibits = self._entrance.enter(found, stored)
            for container in read:
                self._entrance.note(container)
            self._recorder.write(finished)
            if finished:
                self._mark(finished=True)
        self._intake.added += exhibits
        # Decoding comes after the commit: a file that brings a decoder down is then still on record.
        for exhibit, each in zip(exhibits, found, strict=True):
            if not cancelled:
                self._describer.add(exhibit, data=each.content.data)
        self._due = time.monotonic() + COMMIT_SECONDS

    def _mark(self, finished: bool) -> None:
        """An intake of more than one commit is on record as unfinished, until one that covers its sources ends."""
        own, unfinished = self._request, Sources(self._case.ledger).unfinished()
        if finished:
            places = set(own.sources)
            changed = [each for each in unfinished if all(places & {one, *one.parents} for one in each.sources)]
        else:
            changed = [] if any(each.sources == own.sources for each in unfinished) else [own]
        for each in [] if self._reference else changed:
            facts = {**asdict(each), "sources": list(map(str, each.sources)), "finished": finished}
            summary = f"Intake of {counted(len(each.sources), 'source')} {'finished' if finished else 'begun'}"
            self._case.ledger.revise(INTAKE, key_of(facts["sources"]), facts, summary)


def _is_absent(path: Path) -> bool:
    """A mistyped name is no file that was offered, so it goes on no record."""
    try:
        path.lstat()
    except OSError as error:
        return not isinstance(error, PermissionError)
    return False
