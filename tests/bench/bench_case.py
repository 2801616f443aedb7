"""A case of 20,000 exhibits: writing in batches, opening, listing, what is open, and verification."""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from grainscope.case import Case, open_items
from grainscope.case.handover.verification import verify
from grainscope.case.runs.current_results import standings
from tests.cases import new_case, rectangle, scripted_run


def timed(title: str, work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    seconds = time.perf_counter() - start
    print(f"{title}: {seconds:.2f} s; {psutil.Process().memory_info().rss / 2**20:.0f} MiB in use")
    return seconds


def multiply(case: Case, exhibits: int) -> None:
    """Repeat the rows of the first exhibit, which has one run with a finding."""
    ledger = case.ledger

    def first(table: str, where: str = "1") -> dict[str, object]:
        row = dict(ledger.query(f"SELECT * FROM {table} WHERE {where}")[0])
        return {name: value for name, value in row.items() if name not in ("id", "time", "who")}

    exhibit, description, start, run = map(first, ("exhibits", "descriptions", "starts", "runs"))
    digest = first("revisions", "kind = 'result'")
    for begin in range(2, exhibits + 1, 500):
        with case.batch():
            for number in range(begin, min(begin + 500, exhibits + 1)):
                own = {"exhibit": ledger.append("exhibits", exhibit | {"label": f"E{number}"}, "exhibit", "Taken in")}
                ledger.append("descriptions", description | own, "description", "Read")
                begun = ledger.append("starts", start | own, "start", "Begun")
                ended = ledger.append("runs", run | own | {"start": begun}, "run", "Ended")
                ledger.append("revisions", digest | own | {"key": str(ended)}, "result", "Listed")


def main(exhibits: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, new_case(Path(scratch), ["one.png"]) as case:
        scripted_run(case, 1, rectangle(8, 8, 30, 30))
        alone = timed("200 entries, one by one", lambda: [case.log.event("export", "Alone") for _ in range(200)]) / 200
        batched = timed(f"{5 * exhibits:,} entries in batches", lambda: multiply(case, exhibits)) / (5 * exhibits)
        print(f"An entry in a batch takes {batched / alone:.3f} of the time of one alone.")
        timed("opening", lambda: Case.open(case.folder, read_only=True).close())
        timed("every exhibit's outcome", lambda: standings(case.ledger))
        timed("one exhibit's outcome", lambda: case.runs.standing(exhibits))
        timed("what is open", lambda: open_items(case))
        timed("verifying the records", lambda: print(verify(case, files=False).summary[:70]))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000)
