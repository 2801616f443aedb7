"""Everything that the other side can check, for a case, an unpacked bag or a zipped one."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from grainscope.case.case import Case, bag_around, is_case
from grainscope.case.errors import Altered
from grainscope.case.exhibits.containers import ContainerCheck, check_container
from grainscope.case.handover.bag import check_bag
from grainscope.case.handover.replay import Replayed, replay
from grainscope.case.handover.verification import Verification, verify
from grainscope.case.storage.database import Database
from grainscope.case.storage.ledger import Ledger
from grainscope.case.storage.zipped import ZippedBag, ZippedStore
from grainscope.runtime.outputs import BAG_PAYLOAD, DATABASE
from grainscope.runtime.work import Progress, part, unwatched


@dataclass(frozen=True)
class Check:
    integrity: Verification
    replayed: list[Replayed] | None = None
    """None unless a replay was asked for and the case is intact."""
    containers: tuple[ContainerCheck, ...] = ()
    """One for each that was supplied, if the case is intact."""

    @property
    def holds(self) -> bool:
        return not (
            self.integrity.problems
            or any(each.contradicted for each in self.replayed or ())
            or any(each.problems for each in self.containers)
        )


def check_case(
    case: Case,
    with_replay: bool = False,
    progress: Progress = unwatched,
    jobs: int | None = None,
    log_hash: str = "",
    containers: Sequence[Path] = (),
) -> Check:
    total = 1 + len(containers) + 4 * with_replay
    hashing = 1 / total
    integrity = verify(case, part(progress, 0, hashing / 2), log_hash)
    store = case.ledger.store
    if bag := store.bag if isinstance(store, ZippedStore) else bag_around(case.folder):
        in_bag = check_bag(bag, part(progress, hashing / 2, hashing))
        integrity = replace(integrity, problems=(*integrity.problems, *in_bag))
    if integrity.problems:
        return Check(integrity)
    checked = tuple(
        check_container(case, path, part(progress, step / total, (step + 1) / total))
        for step, path in enumerate(containers, 1)
    )
    replayed = replay(case, part(progress, 1 - 4 / total, 1), jobs) if with_replay else None
    return Check(integrity, replayed, checked)


def check_path(
    path: Path,
    with_replay: bool = False,
    progress: Progress = unwatched,
    jobs: int | None = None,
    log_hash: str = "",
    containers: Sequence[Path] = (),
) -> Check:
    try:
        with opened_for_checking(path) as case:
            return check_case(case, with_replay, progress, jobs, log_hash, containers)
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
