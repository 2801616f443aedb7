"""A simulated camera: a scene is sampled through a colour mosaic, gets photon noise, and is demosaiced."""

import io

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
Rng = np.random.Generator

GAMMA = 2.2
WHITE_LEVEL = 16383
READ_NOISE = 3  # Electrons.
FULL_WELLS = (2000, 25000)  # Electrons at white: from a phone to a large sensor.
DEMOSAICERS = ("AHD", "VNG", "PPG", "DCB", "DHT")
BAYER_LAYOUTS = ((0, 1, 1, 2), (2, 1, 1, 0), (1, 0, 2, 1), (1, 2, 0, 1))
MOSAICS = {
    2: ("RG", "GB"),  # Bayer
    3: ("RGB", "GBR", "BRG"),  # diagonal stripes
    4: ("RRGG", "RRGG", "GGBB", "GGBB"),  # quad Bayer
    6: ("GGRGGB", "GGBGGR", "BRGRBG", "GGBGGR", "GGRGGB", "RBGBRG"),  # X-Trans
}
"""By period."""


def sensitivity(shape: tuple[int, int], seed: int, strength: float = 0.01) -> NDArray[np.float64]:
    """One sensor's fingerprint: how far each pixel's gain is from 1 (the K of Eq. 1)."""
    return np.random.default_rng([seed, *shape]).normal(0, strength, shape)


def develop(scene: Picture, rng: Rng, prnu: NDArray[np.float64] | None = None) -> Picture:
    """Shoot a scene, at least 22 pixels a side, on a Bayer sensor, and let one of LibRaw's demosaicers develop it."""
    import rawpy

    layout = BAYER_LAYOUTS[rng.integers(4)]
    exposed = _expose(scene, _tiled(np.reshape(layout, (2, 2)), scene.shape), rng, prnu)
    with rawpy.imread(io.BytesIO(raw_file(exposed, layout))) as raw:
        return raw.postprocess(
            demosaic_algorithm=rawpy.DemosaicAlgorithm[rng.choice(DEMOSAICERS)],
            output_color=rawpy.ColorSpace.raw,
            user_wb=[1, 1, 1, 1],
            no_auto_bright=True,
        )


def raw_file(exposed: NDArray[np.float64], layout: tuple[int, ...] = BAYER_LAYOUTS[0]) -> bytes:
    """A DNG of what each pixel of a Bayer sensor recorded, with white at 1."""
    import tifffile

    dng = io.BytesIO()
    tifffile.imwrite(
        dng,
        np.clip(exposed * WHITE_LEVEL, 0, WHITE_LEVEL).round().astype(np.uint16),
        photometric="cfa",
        extratags=[
            (33421, "H", 2, (2, 2)),  # CFARepeatPatternDim
            (33422, "B", 4, layout),  # CFAPattern
            (50706, "B", 4, (1, 4, 0, 0)),  # DNGVersion
            (50717, "H", 1, WHITE_LEVEL),  # WhiteLevel
        ],
    )
    return dng.getvalue()


def develop_bilinear(scene: Picture, rng: Rng, period: int = 2, prnu: NDArray[np.float64] | None = None) -> Picture:
    """Shoot a scene through the mosaic of that period, and fill each colour in from its nearest samples."""
    filters = _tiled(np.array([["RGB".index(colour) for colour in row] for row in MOSAICS[period]]), scene.shape)
    exposed = _expose(scene, filters, rng, prnu).astype(np.float32)
    tent = np.array([1, 2, 1], np.float32)
    light = np.empty(scene.shape, np.float32)
    for channel in range(3):
        sensed = (filters == channel).astype(np.float32)
        total, weight = (cv2.sepFilter2D(plane, -1, tent, tent) for plane in (exposed * sensed, sensed))
        # On the border, a wide mosaic can leave a pixel with no neighbour of this colour.
        light[..., channel] = np.divide(total, weight, out=exposed.copy(), where=(sensed == 0) & (weight > 0))
    return (255 * light.clip(0, 1) ** (1 / GAMMA)).round().astype(np.uint8)


def _tiled(mosaic: NDArray[np.integer], shape: tuple[int, ...]) -> NDArray[np.uint8]:
    repeats = shape[0] // len(mosaic) + 1, shape[1] // len(mosaic) + 1
    return np.tile(mosaic.astype(np.uint8), repeats)[: shape[0], : shape[1]]


def _expose(
    scene: Picture, filters: NDArray[np.uint8], rng: Rng, prnu: NDArray[np.float64] | None
) -> NDArray[np.float64]:
    """What each pixel records, with white at 1."""
    light = ((np.arange(256) / 255.0) ** GAMMA)[np.take_along_axis(scene, filters[..., None], axis=2)[..., 0]]
    if prnu is not None:
        light *= 1 + prnu
    full_well = rng.uniform(*FULL_WELLS)
    return (rng.poisson(light * full_well) + rng.normal(0, READ_NOISE, light.shape)) / full_well
