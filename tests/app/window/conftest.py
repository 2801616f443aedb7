import gc
from dataclasses import replace
from importlib import import_module

import pytest
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog

from grainscope import registry
from grainscope.analysis import DEFAULTS
from grainscope.case import Case, Details
from grainscope.model.outcome import Outcome
from grainscope.model.result import Result
from grainscope_app.window.controllers.worker import stop_all_work
from grainscope_app.window.widgets.theme import DARK, apply_theme
from tests.app.window.driving import PATCH, StandIn, dialogs, settle, until, write_photo


@pytest.fixture(autouse=True)
def _themed_and_private(qapp, tmp_path_factory):
    """Each test starts in the dark theme with no remembered settings, and leaves no thread behind."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path_factory.mktemp("settings")))
    apply_theme(DARK)
    gc.disable()  # As in the application: no worker may be the one to destroy Qt's objects.
    yield
    stop_all_work()
    gc.collect(1)
    gc.enable()


@pytest.fixture
def stand_in(monkeypatch):
    """The first default detector finds what is green, and the others do not apply."""
    finder = StandIn()
    for index, name in enumerate(DEFAULTS.detectors):
        module = import_module(f"grainscope.{registry._MODULES[name]}")
        run = (lambda *_: Result(Outcome.NOT_TESTABLE, "Left out.")) if index else finder
        monkeypatch.setattr(module, "DETECTOR", replace(module.DETECTOR, run=run))
    return finder


@pytest.fixture
def window(qtbot):
    from grainscope_app.window.shell.main_window import MainWindow

    made = MainWindow()
    qtbot.addWidget(made, before_close_func=lambda _: [made.session.switch(None), *(d.close() for d in dialogs())])
    made.resize(1366, 700)
    made.show()
    qtbot.waitExposed(made)
    return made


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "phone"
    write_photo(folder / "IMG_10.png", PATCH, seed=1)
    write_photo(folder / "IMG_9.png", seed=2)
    write_photo(folder / "sent" / "=1+1.png", seed=3, shape=(48, 72))
    (folder / "sent" / "broken.jpg").write_bytes(b"not a photo")
    return folder


@pytest.fixture
def empty_case(window, stand_in, tmp_path):
    """The window, on a new case."""
    Case.create(tmp_path / "case", Details(number="17", examiner="Test examiner")).close()
    window.open_paths([tmp_path / "case"])
    until(lambda: window.session.opened)
    return window


@pytest.fixture
def analysed(empty_case, photos):
    """The window, on a case in which `photos` have been analysed."""
    empty_case.open_paths([photos])
    settle(empty_case)
    return empty_case


@pytest.fixture
def choose_file(monkeypatch):
    """Sets what every file dialog answers."""

    def choose(path):
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_, **__: str(path))
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: ([str(path)] if path else [], ""))
        for name in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_, **__: (str(path), ""))
        return path

    choose("")
    return choose
