"""What a trace is like on similar content elsewhere: the control that keeps the scene itself from being a finding."""

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.runtime.kernel import kernel

MAPPED = 600
CONTROLS = 2500
NEIGHBOURS = 12


def alike_elsewhere(
    content: NDArray[np.floating],
    trace: NDArray[np.floating],
    inside: NDArray[np.bool_],
    others: NDArray[np.bool_],
    queries: int = 150,
) -> tuple[NDArray[np.floating], float]:
    """For so many cells `inside`, evenly spread: the mean `trace` of the `others` whose content is nearest.

    `content` is (rows, columns, features), scaled so that cells within a distance of 1 are alike. Also returns the
    share of those cells that have such a like.
    """
    asking, controls = _spread(inside, queries), _spread(others, CONTROLS)
    if len(controls) < NEIGHBOURS:
        return np.zeros(len(asking)), 0.0
    features = content.reshape(-1, content.shape[-1])
    nearest, distances = _nearest(
        features[asking].astype(np.float32), features[controls].T.astype(np.float32, order="C")
    )
    return trace.ravel()[controls][nearest].mean(axis=1), float((distances.mean(axis=1) < content.shape[-1]).mean())


def expected_inside(
    content: NDArray[np.floating], trace: NDArray[np.floating], inside: NDArray[np.bool_], others: NDArray[np.bool_]
) -> NDArray[np.float32]:
    """The same as a map: every cell `inside` takes the value of the nearest one that was asked."""
    asked = np.zeros(inside.shape, np.bool_)
    asked.flat[_spread(inside, MAPPED)] = True
    values = alike_elsewhere(content, trace, asked, others, MAPPED)[0].astype(np.float32)
    _, labels = cv2.distanceTransformWithLabels((~asked).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    return values[labels - 1]


def _spread(cells: NDArray[np.bool_], most: int) -> NDArray[np.intp]:
    places = np.flatnonzero(cells)
    return places[np.linspace(0, len(places) - 1, min(most, len(places))).astype(np.intp)]


@kernel
def _nearest(asked: NDArray[np.float32], offered: NDArray[np.float32]) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """For (n, features) and (features, m): the indices and squared distances of each one's `NEIGHBOURS` nearest."""
    nearest, least = np.zeros((len(asked), NEIGHBOURS), np.intp), np.full((len(asked), NEIGHBOURS), 1e30, np.float32)
    distances = np.empty(offered.shape[1], np.float32)
    for row in range(len(asked)):
        distances[:] = 0
        for feature in range(len(offered)):
            for other in range(len(distances)):
                distances[other] += (asked[row, feature] - offered[feature, other]) ** 2
        for other in range(len(distances)):
            rank = NEIGHBOURS - 1
            if distances[other] < least[row, rank]:
                while rank and least[row, rank - 1] > distances[other]:
                    least[row, rank], nearest[row, rank] = least[row, rank - 1], nearest[row, rank - 1]
                    rank -= 1
                least[row, rank], nearest[row, rank] = distances[other], other
    return nearest, least
