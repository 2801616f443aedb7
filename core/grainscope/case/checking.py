"""Everything that the other side can check, for a case, an unpacked bag or a zipped one."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from grainscope.case.bag import check_bag
from grainscope.case.case import Case, bag_around, is_case
from grainscope.case.database import Database
from grainscope.case.errors import Altered
from grainscope.case.ledger import Ledger
from grainscope.case.replay import Replayed, replay
from grainscope.case.verification import Verification, verify
from grainscope.case.zipped import ZippedBag, ZippedStore
from grainscope.runtime.outputs import BAG_PAYLOAD, DATABASE
from grainscope.runtime.work import Progress, part, unwatched


@dataclass(frozen=True)
class Check:
    integrity: Verification
    replayed: list[Replayed] | None = None
    """None unless a replay was asked for and the case is intact."""

    @property
    def holds(self) -> bool:
        return not self.integrity.problems and not any(each.contradicted for each in self.replayed or ())


def check_case(
    case: Case, with_replay: bool = False, progress: Progress = unwatched, jobs: int | None = None, log_hash: str = ""
) -> Check:
    hashing = 0.2 if with_replay else 1
    integrity = verify(case, part(progress, 0, hashing / 2), log_hash)
    store = case.ledger.store
    if bag := store.bag if isinstance(store, ZippedStore) else bag_around(case.folder):
        in_bag = check_bag(bag, part(progress, hashing / 2, hashing))
        integrity = replace(integrity, problems=(*integrity.problems, *in_bag))
    if with_replay and not integrity.problems:
        return Check(integrity, replay(case, part(progress, hashing, 1), jobs))
    return Check(integrity)


def check_path(
    path: Path, with_replay: bool = False, progress: Progress = unwatched, jobs: int | None = None, log_hash: str = ""
) -> Check:
    try:
        with opened_for_checking(path) as case:
            return check_case(case, with_replay, progress, jobs, log_hash)
    except Altered as error:
        return Check(Verification((str(error),)))


@contextmanager
def opened_for_checking(path: Path) -> Iterator[Case]:
    """Read-only. A zipped bag is not unpacked: its originals can be read, but no path leads to them."""
    if not path.is_file() or is_case(path):
        with Case.open(path, read_only=True) as case:
            yield case
        return
    with closing(ZippedBag(path)) as bag:
        database = Database(path, bag.read(f"{BAG_PAYLOAD}/{DATABASE}"))
        with Case(Ledger(database, ZippedStore(bag), "A zipped bag is read-only."), None) as case:
            yield case
