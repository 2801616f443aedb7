"""The detectors. To add one, write a module that has a `DETECTOR`, and list it here."""

from importlib import import_module
from typing import TYPE_CHECKING

from grainscope.errors import SettingsError

if TYPE_CHECKING:
    from grainscope.detectors.contract import Detector

# Modules, not objects: they are slow to import, and a window or `--help` needs only the names.
_MODULES = {
    "cfa": "detectors.cfa.detector",
    "jpeg": "detectors.jpeg.detector",
    "clone": "detectors.clone.detector",
    "noise": "detectors.noise.detector",
    "generator": "detectors.generator.detector",
    "text": "detectors.text.detector",
    "sensor": "detectors.sensor.detector",
    "published": "methods.comparison.published",
    "ferrara": "methods.comparison.ferrara",
    "gonzalez": "methods.comparison.gonzalez",
    "park": "methods.comparison.park",
}
NAMES = tuple(_MODULES)


def detector(name: str) -> "Detector":
    if name not in _MODULES:
        raise SettingsError(f"There is no detector called {name!r}. Choose from {', '.join(NAMES)}.")
    return import_module(f"grainscope.{_MODULES[name]}").DETECTOR
