"""Timing the window. It draws off screen unless QT_QPA_PLATFORM says otherwise; the painting is the same."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSettings, Qt, QTimer

from grainscope_app.window import launch
from grainscope_app.window.shell.libraries import load_libraries
from grainscope_app.window.shell.main_window import MainWindow
from tests.app.window.driving import pause

HOUR = 3600
TICK = 5  # Milliseconds.


class Heartbeat:
    """Measures how long the GUI thread is held, by how late a quick timer comes."""

    def __enter__(self):
        self._ticks = [time.perf_counter()]
        self._timer = QTimer(interval=TICK, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(lambda: self._ticks.append(time.perf_counter()))
        self._timer.start()
        return self

    def __exit__(self, *_):
        self._timer.stop()
        self._ticks.append(time.perf_counter())

    def __str__(self):
        held = np.maximum(np.diff(self._ticks) - TICK / 1000, 0)
        return (
            f"GUI thread held for {spread(held)}; over 100 ms, the limit, {np.sum(held > 0.1)} of {len(held):,} times"
        )


def spread(seconds):
    median, most, worst = 1000 * np.percentile(seconds, (50, 99, 100))
    return f"median {median:.1f} ms, 99th percentile {most:.1f} ms, longest {worst:.1f} ms"


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run_parts(parser, parts):
    """Give each part that the command line names the same window, and a folder of its own."""
    parser.add_argument("parts", nargs="*", default=list(parts))
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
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
