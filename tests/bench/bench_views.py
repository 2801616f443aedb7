"""How long each view takes to appear in the window, from its choice to its last tile, on a 12-megapixel photo.

usage: python -m tests.bench.bench_views [--photo FILE]
"""

import argparse
import time
from pathlib import Path

from PIL import Image

from grainscope.evaluation.generated import generate
from grainscope.shadows import sun
from grainscope.shadows.geometry import solve
from grainscope.shadows.wording import Kind, statement
from grainscope.views import VIEWS
from grainscope_app.window.views.cells import PictureCell
from tests.app.window.driving import examine, settle, until
from tests.bench.windows import run_parts, timed
from tests.rendered_scenes import STREET, STREET_FOCAL, street, sunlit_posts

LIMIT = 1.0


def views(window, folder, options):
    if (path := options.photo) is None:
        Image.fromarray(generate((3000, 4000)).photo().pixels).save(path := folder / "photo.jpg", quality=92)
    window.open_paths([path])
    until(lambda: window.session.opened)
    settle(window)
    page = examine(window, path.name)
    panel, decoding = page.views, min(timed(lambda: Image.open(path).load()) for _ in range(3))
    print(
        f"{'view':30}{'seconds':>8}{'processor':>10}{'x decoding':>11}   (limit {LIMIT} s; decoding {decoding:.3f} s)"
    )

    def appear(index):
        panel.choice.setCurrentIndex(index)
        page.tabs.setCurrentWidget(panel)
        until(lambda: panel.sheet.shown)
        until(lambda: all(cell.pane.settled for cell in panel.sheet.cells if isinstance(cell, PictureCell)))

    def report(title, work):
        before, seconds = time.process_time(), timed(work)
        used = time.process_time() - before
        print(f"{title:30}{seconds:8.2f}{used:10.2f}{seconds / decoding:11.1f}{'   TOO SLOW' * (seconds > LIMIT)}")

    for index, view in enumerate(VIEWS.values()):
        report(view.title, lambda index=index: appear(index))
    report("Ruler and vanishing lines", lambda: statement(Kind.RULER, street(), solve(())))
    noon = sun.Sighting("2021-06-21 12:00Z", 51.5, 0, STREET_FOCAL, -10, heading=90)
    report("The sun against shadows", lambda: sun.compare(noon, tuple(sunlit_posts(62, 90)), STREET))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photo", type=Path)
    run_parts(parser, {"views": views})
