import os
import subprocess
import sys

import pytest

from grainscope_app.cli import main

WATCHED = """
import sys
from PySide6.QtCore import QTimer
from grainscope_app.cli import main
from grainscope_app.window.shell.main_window import MainWindow

def shown(window, _):
    slow = ("numba", "matplotlib", "scipy", "skimage", "typst", "pyhanko", "c2pa", "grainscope.detectors.cfa")
    print([name for name in slow if name in sys.modules])
    QTimer.singleShot(0, window.close)

MainWindow.showEvent = shown
sys.exit(main([]))
"""


def test_the_window_appears_before_the_detectors_have_loaded(tmp_path):
    private = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    ended = subprocess.run([sys.executable, "-c", WATCHED], capture_output=True, text=True, env=private, timeout=120)
    assert (ended.returncode, ended.stdout.strip()) == (0, "[]"), ended.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="there Qt says so in a message box, and waits")
def test_a_display_that_qt_cannot_use_is_said_in_one_line(tmp_path):
    broken = os.environ | {"XDG_CONFIG_HOME": str(tmp_path), "QT_QPA_PLATFORM": "no-such-platform"}
    ended = subprocess.run([sys.executable, "-c", WATCHED], capture_output=True, text=True, env=broken, timeout=120)
    (line,) = ended.stderr.splitlines()
    assert ended.returncode == 1
    assert line.startswith("grainscope: The window cannot open.")


def test_a_path_that_does_not_exist_is_a_wrong_call(capsys, tmp_path):
    assert main([str(tmp_path / "missing.jpg")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "missing.jpg is not a file, a folder or a command" in line


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_is_said_in_one_line(capsys, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert main([]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "no display" in line
