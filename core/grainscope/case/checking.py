"""Everything that the other side can check, for a case, an unpacked bag or a zipped one."""

import tempfile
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
    """A zipped bag is unpacked into a temporary folder of its own, which is removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="grainscope-") as scratch:
        try:
            if path.is_file() and not is_case(path):
                path, progress = unpack(path, Path(scratch), part(progress, 0, 0.1)), part(progress, 0.1, 1)
            with Case.open(path, read_only=True) as case:
                return check_case(case, with_replay, progress, jobs, log_hash)
        except Altered as error:
            return Check(Verification((str(error),)))
