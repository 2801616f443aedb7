"""What the `sensor` test is given. `camera.sorting` makes it from reference photos."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grainscope.photo import Photo
from grainscope.runtime.work import Progress

Floats = NDArray[np.float32]


class Agreement(NamedTuple):
    """How well a photo's noise agrees with a fingerprint, for each cell of the photo as stored."""

    cell: int
    fine: bool
    """Whether only the finest part of the noise was used."""
    usual: Floats
    """How well the references agree with each other there, as a share of their mean."""
    colours: Floats
    """Mean red, green and blue, in 8-bit levels."""
    contrast: Floats
    """The mean range of levels within its 8x8 blocks."""
    observed: Floats
    """The correlation, in deviations of chance: about 0 with a scatter of 1 where the fingerprint is absent."""
    noise: Floats
    """The root mean square of the photo's weighted noise."""


class Compared(NamedTuple):
    """What came of trying a photo against the cameras."""

    reason: str
    """Why there are no `agreements` and what would help; or else which fingerprint it carries."""
    agreements: tuple[Agreement, ...] = ()
    """For all of the noise, and for its finest part."""
    facts: Mapping[str, Any] = {}
    """The match and the references that it rests on, as JSON values."""


References = Callable[[Photo, Progress], Compared]
