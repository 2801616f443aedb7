"""What a detector is, and what it returns. A detector works on the pixels as stored; `analysis` turns its result."""

from collections.abc import Callable
from dataclasses import dataclass

from grainscope.model.result import Result
from grainscope.model.settings import Settings
from grainscope.photo import Photo
from grainscope.runtime.work import Progress


@dataclass(frozen=True)
class Detector:
    name: str
    title: str
    method: str
    """How it works, in plain words for a juror. The help and the report print it."""
    limits: str
    """When it does not apply, and what it misses."""
    references: tuple[str, ...]
    run: Callable[[Photo, Settings, Progress], Result]
    calibrated: bool = True
    """False for a comparison method, whose outcome is `uncalibrated`."""
