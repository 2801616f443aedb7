import pytest
from PySide6.QtCore import QSettings

from grainscope_app.window.theme import DARK, apply_theme
from grainscope_app.window.worker import stop_all_work


@pytest.fixture(autouse=True)
def _themed_and_private(qapp, tmp_path_factory):
    """Each test starts in the dark theme with no remembered settings, and leaves no thread behind."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path_factory.mktemp("settings")))
    apply_theme(DARK)
    yield
    stop_all_work()
