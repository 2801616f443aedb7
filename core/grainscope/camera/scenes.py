"""Whether two photos show one scene from one place. Its detail then leaks into the noise of both, as a fingerprint."""

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.camera.noise import turned
from grainscope.photo import Photo
from grainscope.traces import planes

SKETCH = (128, 96)
FAINT_CONTRAST = 2.0
"""Levels. Less than this is shading, dust or noise, which flat fields share without sharing a scene."""
LEVEL = 32
BLANK_ENERGY = 0.05
"""Added to a sketch's mean square, so that two nearly empty ones are not alike by their few marks."""
SAME_SCENE = 0.25
"""The correlation of two sketches. Unrelated scenes stay under 0.1, and a version with a large paste over 0.6."""

Sketch = NDArray[np.int8]


def sketch(photo: Photo) -> Sketch:
    """The scene's edges, small, with faint and strong ones made alike. It lies with its long side across."""
    means = planes.cell_means(photo.shared(planes.luma))
    small = cv2.resize(turned(means, lying(photo.shape)).astype(np.float32), SKETCH, interpolation=cv2.INTER_AREA)
    edges = small - cv2.blur(small, (3, 3))
    return np.rint(LEVEL * edges / np.sqrt(cv2.blur(edges**2, (5, 5)) + FAINT_CONTRAST**2)).clip(-127, 127).astype("i1")


def lying(shape: tuple[int, ...]) -> int:
    """The EXIF orientation that lays a photo's long side across: a quarter turn anticlockwise, or none."""
    return 8 if shape[0] > shape[1] else 1


def same_scenes(one: Sketch, others: Sketch) -> list[int]:
    """The places of those in a stack of sketches that show this one's scene, in any turn or mirror image."""
    own = np.array([turned(one, turn).ravel() for turn in (1, 2, 3, 4)], np.float32)
    flat = np.reshape(others, (-1, one.size)).astype(np.float32)
    norms = [np.sqrt(np.square(each).sum(axis=-1) + BLANK_ENERGY * LEVEL**2 * one.size) for each in (own[0], flat)]
    return np.flatnonzero((flat @ own.T).max(axis=1) > SAME_SCENE * norms[0] * norms[1]).tolist()
