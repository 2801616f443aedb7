"""Views that take the pixels apart: by colour channel, by bit, and by range of brightness."""

from dataclasses import replace
from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import LayerSpec
from grainscope.model.orientation import upright
from grainscope.runtime.work import Progress
from grainscope.views.contract import Option, View
from grainscope.views.selection import Selection
from grainscope.views.sheet import Picture, Sheet

_COLOURS = "red", "green", "blue"
CHANNEL = Option("channel", "Channel", "brightness", ("brightness", *_COLOURS))
_GREY = LayerSpec("view-channel", "", "", "levels", (0, 255), "gray")
_DIFFERENCE = replace(_GREY, limits=(-64, 64), colours="coolwarm")
_LUMA = np.array([0.299, 0.587, 0.114])
_MIXES = {
    "Red": (_GREY, (1, 0, 0)),
    "Green": (_GREY, (0, 1, 0)),
    "Blue": (_GREY, (0, 0, 1)),
    "Brightness (Y)": (_GREY, _LUMA),
    "Red difference (Cr)": (_DIFFERENCE, ((1, 0, 0) - _LUMA) / 1.402),
    "Blue difference (Cb)": (_DIFFERENCE, ((0, 0, 1) - _LUMA) / 1.772),
}
_BY_HUE = (
    replace(_GREY, title="Hue", unit="degrees", limits=(0, 360), colours="hsv"),
    replace(_GREY, title="Saturation", unit="", limits=(0, 1)),
    replace(_GREY, title="Value"),
)


def plane_of(selection: Selection, channel: str) -> NDArray[Any]:
    """One of `CHANNEL`'s choices, as stored and at the photo's own depth. All of a grey photo's are the same."""
    pixels = selection.pixels
    if pixels.shape[2] == 1:
        return pixels[..., 0]
    if channel != CHANNEL.default:
        return pixels[..., _COLOURS.index(channel)]
    return selection.luma if pixels.dtype == np.uint8 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def channels(selection: Selection, progress: Progress) -> Sheet:
    blocks = _seen(selection, selection.pixels)
    if selection.pixels.shape[2] == 1:
        return _sheet([Picture(replace(_GREY, title="Grey", kind="picture"), blocks, _in_levels)], "One channel only.")
    pictures = [
        Picture(replace(spec, title=title), blocks, partial(_mix, mix)) for title, (spec, mix) in _MIXES.items()
    ]
    pictures += [Picture(spec, blocks, partial(_by_hue, index)) for index, spec in enumerate(_BY_HUE)]
    return _sheet(pictures, "The same pixels as red, green and blue; as a JPEG stores them; and by hue.")


def bit_planes(selection: Selection, progress: Progress, channel: str) -> Sheet:
    blocks = _seen(selection, plane_of(selection, channel))
    depth = 8 * blocks.values.itemsize
    names = {0: ", the lowest", depth - 1: ", the highest"}
    spec = replace(_GREY, unit="", limits=(0, 1))
    pictures = [
        Picture(replace(spec, title=f"Bit {bit}{names.get(bit, '')}"), blocks, partial(_bit, bit), smooth=False)
        for bit in reversed(range(depth))
    ]
    return _sheet(pictures, "White where the bit is set. From afar these are samples of single pixels, not averages.")


def level_sweep(selection: Selection, progress: Progress, lowest: int, width: int) -> Sheet:
    blocks = _seen(selection, selection.pixels)
    ranges = [(low, min(low + width, 256)) for low in range(lowest, 256, width)][:8]
    pictures = [
        Picture(replace(_GREY, title=f"{low} to {high - 1}", limits=(low, high), kind="picture"), blocks, _in_levels)
        for low, high in ranges
    ]
    return _sheet(pictures, "Each range of levels is stretched from black to white, in each colour.")


def _seen(selection: Selection, stored: NDArray[Any]) -> BlockMap:
    return BlockMap(upright(stored, selection.photo.orientation))


def _sheet(pictures: list[Picture], words: str) -> Sheet:
    rows, columns = pictures[0].blocks.values.shape[:2]
    return Sheet(tuple(pictures), words, (rows, columns))


def _in_levels(pixels: NDArray[Any]) -> NDArray[np.float32]:
    return pixels / np.float32(np.iinfo(pixels.dtype).max / 255)


def _mix(weights: Any, pixels: NDArray[Any]) -> NDArray[np.float32]:
    return _in_levels(pixels) @ np.asarray(weights, np.float32)


def _by_hue(index: int, pixels: NDArray[Any]) -> NDArray[Any]:
    return cv2.cvtColor(np.ascontiguousarray(_in_levels(pixels)), cv2.COLOR_RGB2HSV)[..., index]


def _bit(bit: int, plane: NDArray[Any]) -> NDArray[Any]:
    return (plane >> bit) & 1


CHANNELS = View(
    "channels",
    "Colour channels",
    "Look for an edge or a patch that shows in one channel only, such as paint of a slightly wrong hue.",
    "Coloured light, reflections and compression give such patches too. Hue is random where a photo is grey or dark.",
    channels,
)
BIT_PLANES = View(
    "bits",
    "Bit planes",
    "Look for shapes in the lowest bits, which are like noise in a photo: a painted or filled area is flat or banded.",
    "Clipped, smooth and strongly compressed areas are flat too, and so is most of a screenshot.",
    bit_planes,
    (CHANNEL,),
)
LEVELS = View(
    "levels",
    "Sweep of levels",
    "Look for a seam, a brush stroke or hidden detail that shows only when a narrow range of brightness is stretched.",
    "Stretching also shows the blocks and bands that every compression leaves.",
    level_sweep,
    (Option("lowest", "From level", 0, range(256)), Option("width", "Levels in a range", 32, range(2, 129))),
)
