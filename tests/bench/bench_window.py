"""How the window holds up: python tests/bench/bench_window.py [stall] [cancel] [large-case] [pan-zoom].

stall       the longest that the GUI thread is held while 200 photos are added and analysed, and an examiner browses
cancel      from Cancel until every analysis has stopped
large-case  opening, scrolling, sorting and filtering a case of 5,000 exhibits
pan-zoom    a frame of pan and zoom on a 108-megapixel photo, against a 12-megapixel one

It draws off screen unless QT_QPA_PLATFORM says otherwise; the painting is the same.
"""

import argparse
import itertools
import os
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.insert(0, str(Path(__file__).parents[2]))

import cv2
import numpy as np
from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtGui import QPixmapCache

from grainscope.analysis import DEFAULTS, Analysis, analyze_file
from grainscope.case import Case, add_files
from grainscope.evaluation.generated import generate
from grainscope.model.blockmap import BlockMap
from grainscope.model.finding import Finding
from grainscope.model.outcome import Outcome
from grainscope.model.outline import Outline
from grainscope_app.window import launch
from grainscope_app.window.shell.libraries import load_libraries
from grainscope_app.window.shell.main_window import MainWindow
from grainscope_app.window.triage.columns import NAME
from grainscope_app.window.viewer.tiles import unhurried
from tests.app.window.driving import pause, until

HOUR = 3600
TICK = 5  # Milliseconds.


def jpeg(shape):
    """A generated scene, enlarged and given fresh noise: it costs the detectors what a phone's photo does."""
    scene = cv2.resize(generate((768, 1024), edit="splice").pixels, shape[::-1], interpolation=cv2.INTER_CUBIC)
    noise = np.empty(scene.shape, np.int8)
    cv2.randn(noise, (0, 0, 0), (3, 3, 3))
    return cv2.imencode(".jpg", cv2.add(scene, noise, dtype=cv2.CV_8U), [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()


def photos(folder, count, source):
    """`count` files that differ in their last bytes, from a folder of real photos or from a generated one."""
    originals = [path.read_bytes() for path in sorted(source.rglob("*.jpg"))] if source else [jpeg((3000, 4000))]
    folder.mkdir()
    for number, data in zip(range(count), itertools.cycle(originals)):
        (folder / f"IMG_{number}.jpg").write_bytes(data + number.to_bytes(4))
    return folder


def spread(seconds):
    median, most, worst = 1000 * np.percentile(seconds, (50, 99, 100))
    return f"median {median:.1f} ms, 99th percentile {most:.1f} ms, longest {worst:.1f} ms"


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def stall(window, scratch, options):
    folder = photos(scratch / "phone", options.count, options.photos)
    window.session.switch(Case.create(scratch / "case"))
    pause(0.3)
    ticks = [time.perf_counter()]
    heartbeat, examiner = QTimer(interval=TICK, timerType=Qt.TimerType.PreciseTimer), QTimer(interval=1500)
    heartbeat.timeout.connect(lambda: ticks.append(time.perf_counter()))
    moves = itertools.cycle(["next", "examine", "zoom-in", "next", "next-finding", "flagged", "next", "triage"])
    examiner.timeout.connect(lambda: window.commands[next(moves)].trigger())
    heartbeat.start()
    examiner.start()
    window.open_paths([folder])
    until(lambda: not window.batch.busy, HOUR)
    held = np.maximum(np.diff(ticks) - TICK / 1000, 0)
    print(f"stall: {options.count} photos in {ticks[-1] - ticks[0]:.0f} s; GUI thread held for {spread(held)}")
    print(f"       over 100 ms (the limit): {np.count_nonzero(held > 0.1)} of {len(held)} ticks")


def cancel(window, scratch, options):
    with Case.create(scratch / "case") as case:
        add_files(case, [photos(scratch / "phone", 12, options.photos)])
    window.session.switch(Case.open(scratch / "case"))
    analyze_file(scratch / "phone" / "IMG_0.jpg")  # Compiling a kernel, once after installing, cannot be stopped.
    waits = []
    for delay in np.linspace(0.1, 2.5, 13):
        window.batch.analyse(window.workspace.exhibits.rows)
        pause(delay)
        waits.append(timed(lambda: (window.commands["cancel"].trigger(), until(lambda: not window.batch.busy))))
    print(f"cancel: at {len(waits)} moments, all work had stopped after {spread(waits)} (the limit: 1,000 ms)")


def large_case(window, scratch, options):
    small = generate((96, 128)).save(scratch / "small.jpg", quality=90)
    analysis, data = analyze_file(small), small.read_bytes()
    (scratch / "phone").mkdir()
    for number in range(options.exhibits):
        (scratch / "phone" / f"IMG_{number * 7919 % 10007}.jpg").write_bytes(data + number.to_bytes(4))
    with Case.create(scratch / "case") as case, mock.patch("os.fsync"):
        for exhibit in add_files(case, [scratch / "phone"]).added:
            case.runs.finish(case.runs.begin(exhibit.id, DEFAULTS, {}, alone=False), analysis)
    triage = window.workspace.triage

    def open_case():
        window.open_paths([scratch / "case"])
        until(lambda: len(window.workspace.exhibits.rows) == options.exhibits)
        window.repaint()

    print(f"large-case: {options.exhibits:,} exhibits open in {timed(open_case):.2f} s (the limit: 3 s)")
    frames, bar = [], triage.table.verticalScrollBar()
    for place in np.linspace(0, bar.maximum(), 400).astype(int).tolist():
        frames.append(timed(lambda place=place: (bar.setValue(place), triage.table.viewport().repaint())))
        pause(0.005)
    print(f"            a frame of scrolling, with every row new: {spread(frames)}")
    for name, work in {
        "sorting by name": lambda: triage.table.sortByColumn(NAME, Qt.SortOrder.AscendingOrder),
        "filtering": lambda: triage.filter.setText("img 7"),
        "clearing the filter": triage.filter.clear,
        "turning to Examine": window.commands["examine"].trigger,
    }.items():
        print(f"            {name}: {1000 * timed(lambda work=work: (work(), pause(0), window.repaint())):.0f} ms")


def pan_zoom(window, scratch, options):
    window.session.switch(case := Case.create(scratch / "case"))
    window.commands["examine"].trigger()
    page, costs = window.workspace.examine, []
    for shape in ((3000, 4000), (9000, 12000)):
        (path := scratch / f"{shape[0]}.jpg").write_bytes(jpeg(shape))
        (exhibit,) = add_files(case, [path]).added
        case.runs.finish(case.runs.begin(exhibit.id, DEFAULTS, {}, alone=False), scripted(shape, exhibit.sha256))
        window.session.choose(exhibit.id)
        until(lambda: page.examination.ready and page.examination.analysis, HOUR)
        for layer in page.examination.stack:
            page.viewing.looks.change(layer.spec, visible=layer.spec.key in ("photo", "score", "mask"))
        rounds = [tour(page, shape) for _ in range(3)]
        costs.append(frames := np.median(rounds, axis=0))
        print(f"pan-zoom: {shape[0] * shape[1] // 10**6} MP, a whole frame of three layers: {spread(frames)}")
    print(f"          108 MP costs {costs[1].mean() / costs[0].mean():.2f} times what 12 MP does (the limit: 2)")


def scripted(shape, sha256):
    """A result with a finding and a block map. Drawing it costs the same as drawing a real one."""
    height, width = shape
    ring = cv2.ellipse2Poly((width // 2, height // 2), (width // 6, height // 6), 20, 0, 360, 1)
    finding = Finding(Outline((ring,)), "scripted", "Scripted.", 2, "score", (), label="A")
    score = BlockMap(np.random.default_rng(0).random((height // 8, width // 8)).astype(np.float16), 8)
    return Analysis(Outcome.INCONSISTENT, "", DEFAULTS, {}, sha256, width, height, findings=(finding,), score=score)


def tour(page, shape):
    """From fit to 400%, and a pan at three zooms; with no tile made beforehand, and none left for later."""
    QPixmapCache.clear()
    viewpoint, (height, width) = page.viewing.viewpoint, shape
    viewpoint.fit()
    fitted = page.leading.pane.magnification
    stops = [(width / 2, height / 2, zoom) for zoom in np.geomspace(fitted, 4, 40)]
    for zoom in (4 * fitted, 1, 4):
        stops += [(width / 3 + 20 * step / zoom, height / 3 + 10 * step / zoom, zoom) for step in range(40)]
    with unhurried():
        return [timed(lambda stop=stop: (viewpoint.look_at(*stop, shape), page.canvas.repaint())) for stop in stops]


def main():
    parts = {"stall": stall, "cancel": cancel, "large-case": large_case, "pan-zoom": pan_zoom}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--photos", type=Path, help="a folder of JPEGs, in place of a generated 12-megapixel photo")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--exhibits", type=int, default=5000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        launch.application()
        window = MainWindow()
        window.resize(1920, 1080)
        window.show()
        load_libraries()
        launch.keep_responsive(window)
        pause(0.3)
        for name in options.parts:
            (folder := Path(scratch) / name).mkdir()
            parts[name](window, folder, options)
            window.session.switch(None)
        window.close()


if __name__ == "__main__":
    main()
