"""Grainscope finds where a photo's camera traces are inconsistent. Start at `grainscope.analysis`."""

from grainscope.runtime.native import guard_imports as _guard_imports
from grainscope.runtime.version import __version__

__all__ = ["__version__"]

_guard_imports()
