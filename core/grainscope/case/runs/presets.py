"""A run's settings, set against the defaults of the release that made it and not against today's."""

from collections.abc import Mapping
from typing import Any

from grainscope.case.storage import format_1
from grainscope.model.settings import Settings


def with_preset(settings: Settings) -> dict[str, Any]:
    """What a run stores: its settings, and the defaults from which they were chosen."""
    return settings.to_json() | {"preset": Settings().to_json()}


def preset_of(stored: Mapping[str, Any]) -> Settings:
    return Settings.from_json(stored.get("preset", format_1.PRESET))


def describe_settings(settings: Settings, in_full: bool = False, preset: Settings | None = None) -> str:
    """`default settings`, or those that differ from the preset (today's, if none is given); or, `in_full`, all."""
    defaults = (preset or Settings()).to_json()
    changed = [
        f"{name.replace('_', ' ')} {', '.join(value) if isinstance(value, list) else value}"
        for name, value in settings.to_json().items()
        if in_full or value != defaults[name]
    ]
    return "; ".join(changed) or "default settings"
