import pytest
from PySide6.QtWidgets import QWidget

from grainscope_app.window.controllers.worker import stop_all_work
from tests.cases import new_case, rectangle, scripted_run


@pytest.fixture
def case(tmp_path):
    with new_case(tmp_path, ("one.png", "&amp;\u202e.png")) as opened:
        scripted_run(opened, 1, rectangle(16, 16, 40, 40))
        yield opened
        stop_all_work()


@pytest.fixture
def parent(qtbot):
    widget = QWidget()
    qtbot.addWidget(widget)
    return widget
