"""A decoded photo."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from grainscope.model import orientation as turns

Value = TypeVar("Value")


@dataclass(frozen=True)
class JpegCoding:
    """How a JPEG file's own last compression was set."""

    tables: tuple[NDArray[np.int32], ...]
    """One 8x8 table of quantiser steps for each component, in natural order; luminance first."""
    subsampling: tuple[int, int]
    """Pixels for each chroma sample, down and across: (2, 2) is 4:2:0."""
    progressive: bool
    colour_model: str
    """`YCbCr`, `grey`, `RGB` or `CMYK`."""

    @property
    def subsampling_words(self) -> str:
        names = {(1, 1): "4:4:4", (1, 2): "4:2:2", (2, 2): "4:2:0", (2, 1): "4:4:0", (1, 4): "4:1:1"}
        down, across = self.subsampling
        return "none (grey)" if self.colour_model == "grey" else names.get(self.subsampling, f"{across} x {down}")


@dataclass(frozen=True, eq=False)
class Photo:
    """Pixels as stored: never turned, resized or cut to fewer bits."""

    pixels: NDArray[Any]
    """(rows, columns, 1 or 3), C-contiguous, uint8 or uint16, with white at the type's maximum."""
    bit_depth: int = 8
    """Bits for each sample in the file."""
    orientation: int = 1
    format: str = "PNG"
    """The true format, told by content."""
    lossy: bool = False
    """Whether the file's own coding loses detail."""
    jpeg: JpegCoding | None = None
    missing: NDArray[np.bool_] | None = None
    """(rows, columns): True where the file shows nothing, because it is cut off or transparent."""
    remarks: tuple[str, ...] = ()
    """What the examiner must know about the reading, such as which frame was taken."""
    sha256: str = ""
    data: bytes = field(default=b"", repr=False)
    """The file."""
    opacity: NDArray[np.uint8] | None = field(default=None, repr=False)
    """(rows, columns); None if it is opaque throughout. `appearance.flattened` applies it."""
    _shared: dict[object, Any] = field(default_factory=dict, init=False, repr=False)
    _locks: dict[object, threading.Lock] = field(default_factory=dict, init=False, repr=False)

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns, as stored."""
        return self.pixels.shape[0], self.pixels.shape[1]

    @property
    def upright_shape(self) -> tuple[int, int]:
        return turns.upright_shape(self.shape, self.orientation)

    @property
    def white(self) -> int:
        return int(np.iinfo(self.pixels.dtype).max)

    def upright(self) -> NDArray[Any]:
        """A view of the pixels, turned as the photo is seen."""
        return turns.upright(self.pixels, self.orientation)

    def shared(self, measure: Callable[["Photo"], Value]) -> Value:
        """`measure(self)`, computed once however many detectors and threads ask. Do not change what it returns."""
        with self._locks.setdefault(measure, threading.Lock()):
            if measure not in self._shared:
                self._shared[measure] = measure(self)
            return self._shared[measure]
