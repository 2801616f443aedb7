"""High dynamic range on an ordinary screen."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

HDR = {16: "PQ", 18: "HLG"}
"""By the transfer function's number in ITU-T H.273."""
WHITE = 203.0
"""Candelas a square metre: diffuse white in HDR (ITU-R BT.2408)."""
KNEE = 0.5
"""Light up to this share of white is shown as it is, and all above it is pressed into the rest."""
_BT2020 = 9
_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32)
_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)


def tone_mapped(pixels: NDArray[Any], primaries: int, transfer: int) -> NDArray[np.uint8]:
    """Turn 16-bit HDR values into sRGB for an ordinary screen (ITU-R BT.2100 and BT.2087)."""
    light = _light(transfer)[pixels]
    if HDR[transfer] == "HLG":  # It holds the scene's light, which a screen of 1,000 candelas raises to the power 1.2.
        light *= (light @ _LUMINANCE)[..., None] ** 0.2 * (1000 / WHITE)
    if primaries == _BT2020:
        light = np.maximum(light @ _TO_BT709.T, 0)
    peak = np.maximum(np.maximum(light[..., 0], light[..., 1]), np.maximum(light[..., 2], KNEE))
    light *= ((1 - (1 - KNEE) ** 2 / (peak + 1 - 2 * KNEE)) / peak)[..., None]
    levels: NDArray[np.uint8] = _srgb()[(light * 4095).astype(np.uint16)]
    return levels


@cache
def _light(transfer: int) -> NDArray[np.float32]:
    signal = np.linspace(0, 1, 1 << 16)
    if HDR[transfer] == "HLG":
        light = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    else:
        root = signal ** (1 / 78.84375)
        light = (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125) * 1e4 / WHITE
    return light.astype(np.float32)


@cache
def _srgb() -> NDArray[np.uint8]:
    light = np.linspace(0, 1, 4096)
    return np.round(255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)).astype("u1")
