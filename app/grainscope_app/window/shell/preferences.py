"""What the window remembers between sessions. Nothing of a case but its place is kept outside it."""

import json
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

MOST_RECENT = 8


def _store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "Grainscope", "window")


def recall(key: str, default: Any = None) -> Any:
    """The stored value, as the type of `default`."""
    return _store().value(key) if default is None else _store().value(key, default, type(default))


def remember(key: str, value: Any) -> None:
    _store().setValue(key, value)


def recent_cases() -> list[Path]:
    """The latest first."""
    return [Path(folder) for folder in json.loads(recall("recent", "[]"))]


def add_recent_case(folder: Path) -> None:
    folders = list(dict.fromkeys([folder, *recent_cases()]))[:MOST_RECENT]
    remember("recent", json.dumps([str(each) for each in folders]))  # JSON also holds names that are not Unicode.


def forget_recent_cases() -> None:
    remember("recent", "[]")
