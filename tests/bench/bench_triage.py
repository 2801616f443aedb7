"""Triage of a whole phone: python tests/bench/bench_triage.py [intake] [filters].

intake   a ZIP of 20,000 files is dropped on the window, while an examiner scrolls, filters and turns to the gallery;
         then the case is opened again
filters  20,000 made-up exhibits, with a value for every facet, are listed, filtered, sorted and scrolled
"""

import argparse
import itertools
import resource
import sys
import time
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).parents[2]))

import numpy as np
from PySide6.QtCore import QTimer

from grainscope.case import Case
from grainscope_app.window.triage import facets, feed
from grainscope_app.window.triage.columns import EXHIBIT, NUMBERS, RARITY
from tests.app.window.driving import pause, until
from tests.app.window.triage.rows import made_up
from tests.bench.processes import measure
from tests.bench.windows import HOUR, Heartbeat, run_parts, spread, timed


def intake(window, scratch, options):
    archive = options.zip or scratch / "phone.zip"
    if not options.zip:  # In a process of its own, whose memory does not count.
        assert not measure(sys.executable, "-m", "tests.bench.extraction", archive).status
    exhibits, triage = window.workspace.exhibits, window.workspace.triage
    window.session.switch(Case.create(scratch / "case"))
    shown, ended = [], []
    exhibits.thumbnails.loaded.connect(lambda: shown.append(time.perf_counter()))
    window.batch.taken_in.connect(lambda _: (ended.append(time.perf_counter()), window.batch.cancel()))

    def scroll():
        bar = getattr(triage, triage.arrangement).verticalScrollBar()
        bar.setValue(bar.value() + bar.maximum() // 3)

    typing = lambda: triage.filter.setText("whatsapp")  # noqa: E731
    gallery, table = window.commands["gallery"].trigger, window.commands["table"].trigger
    moves = itertools.cycle([scroll, typing, gallery, triage.filter.clear, scroll, table])
    examiner = QTimer(interval=2500)
    examiner.timeout.connect(lambda: next(moves)())
    examiner.start()
    with Heartbeat() as heartbeat:
        start = time.perf_counter()
        window.open_paths([archive])
        until(lambda: ended and not exhibits.busy, HOUR)
    examiner.stop()
    print(f"intake: {len(exhibits.rows):,} exhibits in {ended[0] - start:.0f} s")
    print(f"        the first thumbnails after {shown[0] - start:.1f} s (the limit: 5 s)")
    print(f"        {heartbeat}")
    print(f"        peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GiB (the limit: 1.5)")
    window.session.switch(None)
    listing(window, lambda: window.open_paths([scratch / "case"]))


def filters(window, scratch, options):
    rows = {number: made_up(number) for number in range(1, 20_001)}
    exhibits, triage, commands = window.workspace.exhibits, window.workspace.triage, window.commands
    with mock.patch.multiple(feed, listed_exhibits=lambda _: list(rows), triage_rows=lambda _, ids: map(rows.get, ids)):
        print("filters:")
        listing(window, lambda: window.session.switch(Case.create(scratch / "case")))
    steps = {
        "hiding icons": commands["hide-icons"].trigger,
        "typing": lambda: triage.filter.setText("img 7"),
        "clearing": triage.filter.clear,
        "a folder": lambda: exhibits.only(facets.FOLDER, "/phone.zip/DCIM"),
        "a facet too": lambda: exhibits.toggle((facets.RARITY, facets.LEAD)),
        "a period too": lambda: exhibits.narrow(period=(np.datetime64("2023"), np.datetime64("2024"))),
        "clearing all": exhibits.clear,
        "stacking": commands["stack"].trigger,
        "sorting by path": lambda: exhibits.sort(NUMBERS["Path"]),
        "sorting by number": lambda: exhibits.sort(EXHIBIT),
        "selecting all": triage.table.selectAll,
        "sorting them by rarity": lambda: exhibits.sort(RARITY),
        "half of them": lambda: exhibits.only(facets.FOLDER, "/phone.zip/Android"),
        "clearing, so that the selection is scattered": exhibits.clear,
        "selecting one": lambda: exhibits.select([1]),
    }
    for arrangement in ("table", "gallery"):
        commands[arrangement].trigger()
        pause(0.2)
        costs = {name: timed(lambda step=step: (step(), pause(0), pause(0))) for name, step in steps.items()}
        slowest = max(costs, key=costs.get)
        print(f"        {arrangement}, until drawn: {spread(list(costs.values()))}, for {slowest} (the limit: 200 ms)")
        if options.verbose:
            print({name: round(1000 * cost) for name, cost in costs.items()})
        view = getattr(triage, arrangement)
        bar, frames = view.verticalScrollBar(), []
        for place in np.linspace(0, bar.maximum(), 60).astype(int).tolist():
            frames.append(timed(lambda place=place, bar=bar: (bar.setValue(place), pause(0))))
        print(f"        {arrangement}, a frame of scrolling with every row new: {spread(frames)}")


def listing(window, open_case):
    exhibits = window.workspace.exhibits
    with Heartbeat() as heartbeat:
        first = timed(lambda: (open_case(), until(lambda: exhibits.rows, HOUR)))
        rest = timed(lambda: until(lambda: not exhibits.busy, HOUR))
    print(f"        opening: the first rows after {first:.1f} s, all {len(exhibits.rows):,} after {first + rest:.1f} s")
    print(f"        {heartbeat}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--zip", type=Path, help="an extraction, in place of a generated one")
    parser.add_argument("--verbose", action="store_true", help="print each step's time")
    run_parts(parser, {"intake": intake, "filters": filters})
