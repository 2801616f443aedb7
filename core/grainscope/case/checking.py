"""Everything that the other side can check, for a case, an unpacked bag or a zipped one."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from grainscope.case.bag import check_bag, unpack
from grainscope.case.case import BAG_MARKER, BAG_PAYLOAD, Case, is_case
from grainscope.case.errors import Altered
from grainscope.case.replay import Replayed, replay
from grainscope.case.verification import Verification, verify
from grainscope.runtime.work import Progress, part, unwatched


@dataclass(frozen=True)
class Check:
    integrity: Verification
    replayed: list[Replayed] | None = None
    """None unless a replay was asked for and the case is intact."""

    @property
    def holds(self) -> bool:
        return not self.integrity.problems and not any(each.differences for each in self.replayed or ())


def check_case(
    case: Case, with_replay: bool = False, progress: Progress = unwatched, jobs: int | None = None, log_hash: str = ""
) -> Check:
    hashing = 0.2 if with_replay else 1
    integrity = verify(case, part(progress, 0, hashing / 2), log_hash)
    if case.folder.name == BAG_PAYLOAD and (case.folder.parent / BAG_MARKER).is_file():
        in_bag = check_bag(case.folder.parent, part(progress, hashing / 2, hashing))
        integrity = replace(integrity, problems=(*integrity.problems, *in_bag))
    if with_replay and not integrity.problems:
        return Check(integrity, replay(case, part(progress, hashing, 1), jobs))
    return Check(integrity)


def check_path(
    path: Path, with_replay: bool = False, progress: Progress = unwatched, jobs: int | None = None, log_hash: str = ""
) -> Check:
    unpacking = 0 if is_case(path) else 0.1
    try:
        with opened_for_checking(path, part(progress, 0, unpacking)) as case:
            return check_case(case, with_replay, part(progress, unpacking, 1), jobs, log_hash)
    except Altered as error:
        return Check(Verification((str(error),)))


@contextmanager
def opened_for_checking(path: Path, progress: Progress = unwatched) -> Iterator[Case]:
    """A zipped bag is unpacked into a temporary folder of its own, which is removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="grainscope-") as scratch:
        if path.is_file() and not is_case(path):
            path = unpack(path, Path(scratch), progress)
        with Case.open(path, read_only=True) as case:
            yield case
