"""A case: one folder that holds the originals, every result and the log."""

import shutil
import stat
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from filelock import BaseFileLock, FileLock, Timeout

from grainscope.case.cameras.register import Cameras
from grainscope.case.errors import CaseError, CaseInUse, writing_to
from grainscope.case.exhibits.register import Exhibits
from grainscope.case.reporting import Reporting
from grainscope.case.review.notes import Notes
from grainscope.case.review.own_findings import OwnFindings
from grainscope.case.review.people import People, Role
from grainscope.case.review.second_review import Reviews
from grainscope.case.review.verdicts import Verdicts
from grainscope.case.runs.register import Runs
from grainscope.case.storage.database import Database, check_format, create_database, is_writable
from grainscope.case.storage.files import FOLDERS, Store
from grainscope.case.storage.ledger import DETAILS, Change, Ledger
from grainscope.case.storage.log import Log
from grainscope.case.storage.records import Records
from grainscope.runtime.disk import flush_folder
from grainscope.runtime.outputs import BAG_MARKER, BAG_PAYLOAD, DATABASE, LOCK, whole_or_nothing
from grainscope.runtime.paths import reachable, real_path
from grainscope.runtime.version import __version__

if TYPE_CHECKING:
    from grainscope.case.triage import TriageRow

UNSAVED = "grainscope-unsaved-"


@dataclass(frozen=True)
class Details:
    number: str = ""
    title: str = ""
    organisation: str = ""
    examiner: str = ""


class Case:
    """Get one from `create`, `open` or `temporary`. It may be used from several threads at once."""

    def __init__(self, ledger: Ledger, lock: BaseFileLock | None) -> None:
        self.ledger = ledger
        self.log = Log(self.ledger)
        self.records = Records(self.ledger)
        self.exhibits = Exhibits(self.ledger)
        self.runs = Runs(self.ledger, self.exhibits)
        self.people = People(self.ledger)
        self.notes = Notes(self.ledger, self.exhibits, self.runs, self.people)
        self.own_findings = OwnFindings(self.ledger, self.exhibits, self.runs, self.notes, self.people)
        self.verdicts = Verdicts(self.ledger, self.exhibits, self.people)
        self.reviews = Reviews(self.ledger, self.exhibits, self.runs, self.people)
        self.cameras = Cameras(self.ledger, self.exhibits)
        self.reporting = Reporting(self.ledger, self.exhibits, self.people)
        self.is_temporary = False
        self._lock = lock
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    @classmethod
    def create(cls, folder: Path | str, details: Details | None = None) -> Self:
        folder = make_empty(Path(folder))
        create_database(folder)
        case = cls.open(folder)
        summary = f"Case created with Grainscope {__version__}"
        try:
            case.ledger.person = details.examiner if details else ""
            case.ledger.revise(DETAILS, "", asdict(details or Details()), summary, action="create")
            case.ledger.person = ""
        except BaseException:
            case.close()
            raise
        return case

    @classmethod
    def open(cls, folder: Path | str, read_only: bool = False) -> Self:
        """Only one program at a time can write to a case; any number can open it `read_only`."""
        folder = _case_folder(Path(folder))
        check_format(folder)
        if reason := _why_read_only(folder) or ("The case was opened only for reading." if read_only else ""):
            return cls(Ledger(Database(folder), Store(folder), reason), None)
        lock = _acquire(folder)
        try:
            case = cls(Ledger(Database(folder), Store(folder), ""), lock)
            case.ledger.sweep()
            case.runs.close_interrupted()
        except BaseException:
            lock.release()
            raise
        return case

    @classmethod
    def temporary(cls) -> Self:
        """A case that is deleted when it is closed, unless `save_as` gives it a folder."""
        _remove_abandoned()
        scratch = tempfile.TemporaryDirectory(prefix=UNSAVED, ignore_cleanup_errors=True)
        case = cls.create(scratch.name)
        case.is_temporary, case._scratch = True, scratch
        return case

    @property
    def folder(self) -> Path:
        return self.ledger.store.folder

    @property
    def read_only(self) -> str:
        """Why the case cannot be changed; empty if it can."""
        return self.ledger.read_only

    def details(self) -> Details:
        return Details(**self.ledger.latest(DETAILS))

    def set_details(self, details: Details) -> None:
        before = asdict(self.details())
        if changed := [name for name, text in asdict(details).items() if text != before[name]]:
            self.people.require(Role.EXAMINER)
            if (named := self.people.named(details.examiner)) and named.role is Role.REVIEWER:
                raise CaseError(f"{named.name} reviews this case, and cannot also be its examiner.")
            self.ledger.revise(DETAILS, "", asdict(details), f"Case details changed: {', '.join(changed)}")

    def triage(self, exhibit: int | None = None) -> "list[TriageRow]":
        """A row for each exhibit, or for this one, with its answers."""
        from grainscope.case.triage import triage_rows  # The examinations are built on this module.

        return triage_rows(self, exhibit)

    def batch(self) -> AbstractContextManager[None]:
        """Whatever is recorded inside is written in one commit at the end, or not at all. Other writers wait."""
        return self.ledger.batch()

    def subscribe(self, listener: Callable[[Change], None]) -> Callable[[], None]:
        """Call `listener` after every write, on the thread that wrote. Returns what ends the subscription."""
        self.ledger.listeners.append(listener)
        return lambda: self.ledger.listeners.remove(listener)

    def save_as(self, folder: Path | str) -> None:
        """Copy the case to a new folder and carry on there. Analyses that are running need not stop."""
        if real_path(folder).is_relative_to(real_path(self.folder)):
            raise CaseError("A case cannot be saved inside itself.")
        folder = make_empty(Path(folder))
        lock = _acquire(folder)
        try:
            self._copy_files(folder)  # The long part, while others can still write.
            with self.ledger.lock, self.ledger.store.lock:
                self._copy_files(folder)
                with writing_to(folder), whole_or_nothing(folder / DATABASE) as file:
                    file.write(self.ledger.database.snapshot())  # The file may hold half of a commit.
                flush_folder(folder)
                self.ledger.store.folder = self.ledger.database.folder = folder
                self.ledger.read_only, self.is_temporary = "", False
        except BaseException:
            lock.release()
            raise
        if self._lock:
            self._lock.release()
        self._lock = lock
        self.log.event("save", f"Case saved in a new folder, {folder.name}")

    def close(self) -> None:
        with self.ledger.lock, self.ledger.store.lock:
            if not self.ledger.read_only:
                with suppress(CaseError, OSError):  # The next to open it sweeps too.
                    self.ledger.sweep()
            self.ledger.read_only = "The case has been closed."
            if self._lock:
                self._lock.release()
            if self._scratch:
                self._scratch.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _copy_files(self, folder: Path) -> None:
        with writing_to(folder):
            abandoned = self.ledger.unlogged(self.ledger.store.announced()) if self.read_only else ()
            for kind in FOLDERS:
                (folder / kind).mkdir(exist_ok=True)
                for path in self.ledger.store.listed(kind):
                    target = reachable(folder / kind / path.name)
                    if path.is_file() and f"{kind}/{path.name}" not in abandoned and not target.exists():
                        _copy(path, target)
                        target.chmod(stat.S_IRUSR | stat.S_IRGRP | stat.S_IROTH)
                flush_folder(folder / kind)


def is_case(path: Path | str) -> bool:
    """Whether this is a case's folder or database, or an unpacked hand-over bag."""
    return (_case_folder(Path(path)) / DATABASE).is_file()


def _case_folder(path: Path) -> Path:
    path = path.absolute()
    if path.name == DATABASE and path.is_file():
        return path.parent
    return path / BAG_PAYLOAD if (path / BAG_MARKER).is_file() else path


def bag_around(folder: Path) -> Path | None:
    """The unpacked bag whose payload this case's folder is."""
    return folder.parent if folder.name == BAG_PAYLOAD and (folder.parent / BAG_MARKER).is_file() else None


def _why_read_only(folder: Path) -> str:
    if bag_around(folder):
        return (
            "This case is in a hand-over bag, which is read-only. To work on it, copy its data folder out of the bag."
        )
    if is_writable(folder):
        return ""
    return f"The case {folder} is read-only. To work on it, copy it to a place where you can write."


def _acquire(folder: Path) -> BaseFileLock:
    """The system frees the lock when its program ends, however it ends."""
    lock = FileLock(folder / LOCK, thread_local=False)
    with writing_to(folder):
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise CaseInUse(f"The case {folder} is in use by another program. Close it there first.") from None
    return lock


def _remove_abandoned() -> None:
    """A program that was killed leaves its temporary case behind, with copies of the evidence."""
    for folder in Path(tempfile.gettempdir()).glob(f"{UNSAVED}*"):
        with suppress(CaseError, OSError):
            # One with no originals may be another program's that is just being made, and has no lock yet.
            if not folder.is_symlink() and any(folder.glob("originals/*")):
                _acquire(folder).release()
                with tempfile.TemporaryDirectory() as doomed:  # Unlike rmtree, it removes read-only files on Windows.
                    folder.rename(Path(doomed, folder.name))


def make_empty(folder: Path) -> Path:
    if is_case(folder):
        raise CaseError(f"{folder} is already a case.")
    with writing_to(folder):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise CaseError(f"{folder} exists, and is not an empty folder. A case needs a folder of its own.")
        folder.mkdir(parents=True, exist_ok=True)
    return folder.absolute()


def _copy(source: Path, target: Path) -> None:
    with writing_to(target), source.open("rb") as reading, whole_or_nothing(target) as writing:
        shutil.copyfileobj(reading, writing)
