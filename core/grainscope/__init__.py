"""Grainscope finds where a photo's camera traces are inconsistent. Start at `grainscope.analysis`."""

from grainscope.runtime.native import preload as _preload
from grainscope.runtime.version import __version__

__all__ = ["__version__"]

_preload()
