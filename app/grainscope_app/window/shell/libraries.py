"""The slow imports. The window opens without them, and they are loaded behind it."""

import threading
from importlib import import_module

from grainscope.detectors.contract import Detector
from grainscope.registry import NAMES, detector
from grainscope.render.colours import colour_table
from grainscope.runtime.work import Progress, unwatched

# Two threads that import parts of one package at once can each see the other's half-made modules.
_loading = threading.Lock()


def load_libraries(progress: Progress = unwatched) -> dict[str, Detector]:
    """Load what analysing and drawing layers need, and return every detector by name. Never on the GUI thread."""
    while not _loading.acquire(timeout=0.1):
        progress(0)
    try:
        colour_table("viridis")
        for module in ("scipy.special", "grainscope.methods.paper.stages"):
            progress(0)
            import_module(module)
        detectors = {}
        for name in NAMES:
            progress(0)
            detectors[name] = detector(name)
        return detectors
    finally:
        _loading.release()
