"""A photo's noise against a fingerprint, cell by cell (after Chen, Fridrich, Goljan and Lukáš 2008)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.camera.correlation import CELL, Plane, Products
from grainscope.camera.noise import Noise
from grainscope.detectors.sensor.contract import Agreement
from grainscope.detectors.sensor.expectation import expectation, lack_layer
from grainscope.model.layer import Layer
from grainscope.photo import Photo
from grainscope.traces import planes

LARGE_PHOTO = 2_000_000
"""Pixels from which four cells are taken as one: no smaller region could be told."""
USUAL_ERROR = 0.3
"""The references' agreement is smoothed over this many cells over its mean, which leaves a tenth of noise."""
LEAST_COLOUR = 0.5
COARSE = np.array([-0.028, -0.069, 0.288, 0.618, 0.288, -0.069, -0.028], np.float32)
"""Passes up to 0.3 cycles a pixel. A region that was blurred or redrawn from a smaller copy keeps that much."""


def agreements(
    photo: Photo, noise: Noise, pattern: NDArray[Any], own_energy: Plane | None = None
) -> Iterator[Agreement]:
    """Lay a fingerprint, as the photo is stored, under its noise: all of that, and then its finest part alone.

    `own_energy` is the sum of the references' separate energies. What the fingerprint has beyond it, they agree on.
    """
    side = CELL * (1 + (noise.size >= LARGE_PHOTO))

    def pooled(cells: NDArray[Any], cell: int = CELL) -> Plane:
        return planes.cell_means(cells.astype(np.float32), side // cell)

    def measured(products: Products) -> dict[str, Plane]:
        white = products.white_variance + np.float32(1)
        # Neighbouring pixels are not independent, above all in smooth places. A shift at which nothing lines up tells.
        colour = cv2.GaussianBlur(pooled(np.square(products.shifted) / white), (0, 0), 5).clip(LEAST_COLOUR)
        observed = pooled(products.aligned / np.sqrt(white)) * (side // CELL) / np.sqrt(colour)
        return {"observed": observed, "noise": np.sqrt(pooled(products.first_energy)) / CELL}

    products = Products.of(noise, pattern)
    together = products.second_energy
    usual = (pooled(together) > 0).astype(np.float32)
    if own_energy is not None:
        shared = (together - own_energy) / np.sqrt(own_energy * together + 1)
        mean = max(float(shared.mean()), 1e-3)
        width = np.clip(USUAL_ERROR / mean, 2, 32) * CELL / side
        usual *= (cv2.GaussianBlur(pooled(shared), (0, 0), width) / mean).clip(0.05, 4)
    colours = np.broadcast_to(np.atleast_3d(pooled(photo.shared(planes.colours), planes.CELL)), (*usual.shape, 3))
    contrast = pooled(photo.shared(planes.contrast), planes.CELL)
    yield Agreement(side, False, usual, colours, contrast, **measured(products))
    fine = noise.astype(np.int16)
    fine -= cv2.sepFilter2D(fine, -1, COARSE, COARSE)
    yield Agreement(side, True, usual, colours, contrast, **measured(Products.of(fine, pattern)))


def missing_layer(photo: Photo, noise: Noise, pattern: NDArray[Any]) -> Layer | None:
    """Map where a matching photo lacks a fingerprint, upright. None if the match is too weak to map."""
    measured = next(agreements(photo, noise, pattern))
    if (layer := lack_layer(measured, expectation(measured))) is None:
        return None
    spec = replace(layer.spec, key="camera-missing", caption=f"{layer.spec.caption} It is no finding.")
    return Layer(
        spec, replace(layer.map, values=layer.map.values.astype(np.float16)).upright(photo.shape, photo.orientation)
    )
