"""What a trace is like on similar content elsewhere: the control that keeps the scene itself from being a finding."""

import numpy as np
from numpy.typing import NDArray

QUERIES = 150
CONTROLS = 4000
NEIGHBOURS = 12


def alike_elsewhere(
    content: NDArray[np.floating], trace: NDArray[np.floating], inside: NDArray[np.bool_], others: NDArray[np.bool_]
) -> tuple[float, float]:
    """The mean `trace` of the `others` whose content is nearest to that of the cells `inside`.

    `content` is (rows, columns, features), scaled so that cells within a distance of 1 are alike. Also returns the
    share of the cells inside that have such a like.
    """
    if others.sum() < NEIGHBOURS:
        return 0.0, 0.0
    queries, controls = _spread(inside, QUERIES), _spread(others, CONTROLS)
    features = content.reshape(-1, content.shape[-1]).astype(np.float32)
    asked, offered = features[queries], features[controls]
    distances = (asked**2).sum(axis=1)[:, None] + (offered**2).sum(axis=1) - 2 * asked @ offered.T
    nearest = np.argpartition(distances, NEIGHBOURS - 1, axis=1)[:, :NEIGHBOURS]
    alike = np.take_along_axis(distances, nearest, axis=1).mean(axis=1) < content.shape[-1]
    return float(trace.ravel()[controls][nearest].mean()), float(alike.mean())


def _spread(cells: NDArray[np.bool_], most: int) -> NDArray[np.intp]:
    places = np.flatnonzero(cells)
    return places[np.linspace(0, len(places) - 1, min(most, len(places))).astype(np.intp)]
