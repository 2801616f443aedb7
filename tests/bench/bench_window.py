"""How the window holds up: python tests/bench/bench_window.py [stall] [cancel] [pan-zoom].

stall       the longest that the GUI thread is held while 200 photos are added and analysed, and an examiner browses
cancel      from Cancel until every analysis has stopped
pan-zoom    a frame of pan and zoom on a 108-megapixel photo, against a 12-megapixel one
"""

import argparse
import itertools
import os
import sys
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.insert(0, str(Path(__file__).parents[2]))

import cv2
import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QPixmapCache

from grainscope.analysis import DEFAULTS, Analysis, analyze_file
from grainscope.case import Case, add_files
from grainscope.evaluation.generated import generate
from grainscope.model.blockmap import BlockMap
from grainscope.model.finding import Finding
from grainscope.model.outcome import Outcome
from grainscope.model.outline import Outline
from grainscope_app.window.viewer.tiles import unhurried
from tests.app.window.driving import pause, until
from tests.bench.windows import HOUR, Heartbeat, run_parts, spread, timed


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


def stall(window, scratch, options):
    folder = photos(scratch / "phone", options.count, options.photos)
    window.session.switch(Case.create(scratch / "case"))
    pause(0.3)
    examiner = QTimer(interval=1500)
    moves = itertools.cycle(["next", "examine", "zoom-in", "next", "next-finding", "flagged", "next", "triage"])
    examiner.timeout.connect(lambda: window.commands[next(moves)].trigger())
    examiner.start()
    with Heartbeat() as heartbeat:
        seconds = timed(lambda: (window.open_paths([folder]), until(lambda: not window.batch.busy, HOUR)))
    print(f"stall: {options.count} photos in {seconds:.0f} s; {heartbeat}")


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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--photos", type=Path, help="a folder of JPEGs, in place of a generated 12-megapixel photo")
    parser.add_argument("--count", type=int, default=200)
    run_parts(parser, {"stall": stall, "cancel": cancel, "pan-zoom": pan_zoom})
