"""Tracing a still picture to the frame of a video that it shows."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from grainscope.runtime.work import Progress, bands, unwatched
from grainscope.video.formats import UnreadableVideo
from grainscope.video.placing import errors, features
from grainscope.video.timeline import LIKENESS, Timeline, between_bars

if TYPE_CHECKING:
    from grainscope.video.reader import Video

NEAR = 0.08
"""The error between likenesses up to which the frames themselves are compared."""
TRIED, SIDE = 12, 384
"""How many of the nearest frames are decoded, and how large they are compared."""
SAME_DETAIL = 0.9
"""The correlation of fine detail. A photo taken beside the video camera does not reach it."""


def likeness_of(grey: NDArray[np.uint8]) -> NDArray[Any]:
    """Reduce a picture as a timeline's frames are: as it is, and without bars."""
    import cv2

    return np.stack(
        [cv2.resize(each, (LIKENESS,) * 2, interpolation=cv2.INTER_AREA) for each in (grey, grey[between_bars(grey)])]
    )


def nearness(timeline: Timeline, likenesses: NDArray[Any]) -> NDArray[np.float32]:
    """Give each likeness's least error against the frames, of which a few a second are enough."""
    sought, frames = features(likenesses), timeline.likeness[:: max(1, len(timeline) // 20_000)]
    least: NDArray[np.float32] = np.min(
        [errors(sought, features(frames[start:stop])).min(axis=1) for start, stop in bands(len(frames), 512)], axis=0
    )
    return least


def trace(
    grey: NDArray[np.uint8], video: "Video", timeline: Timeline, progress: Progress = unwatched
) -> tuple[int, float] | None:
    """Find the number of the frame that an upright grey picture shows, and how alike their detail is."""
    import cv2

    sought = features(likeness_of(grey))
    found = np.hstack([errors(sought, features(timeline.likeness[a:b])) for a, b in bands(len(timeline), 4096)])
    form = int(found.min(axis=1).argmin())
    picture, scores = grey[between_bars(grey)] if form else grey, []
    for at in sorted(
        each for each in np.argsort(found[form], kind="stable")[:TRIED].tolist() if found[form, each] < NEAR
    ):
        with suppress(UnreadableVideo):
            pixels = video.frame(at + 1, min(SIDE, max(grey.shape)), progress).pixels
            frame = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
            for theirs in frame, frame[between_bars(frame)]:
                ours = cv2.resize(picture, theirs.shape[::-1], interpolation=cv2.INTER_AREA)
                scores.append((_correlation(_detail(ours), _detail(theirs)), -(at + 1)))
    score, number = max(scores, default=(0, 0))
    return (-number, round(score, 3)) if score >= SAME_DETAIL else None


def _detail(grey: NDArray[Any]) -> NDArray[Any]:
    import cv2

    levels = grey.astype(np.float32)
    detail: NDArray[Any] = np.subtract(cv2.GaussianBlur(levels, (0, 0), 0.7), cv2.GaussianBlur(levels, (0, 0), 2))
    return detail


def _correlation(first: NDArray[Any], second: NDArray[Any]) -> float:
    """The constant keeps two blank pictures from being alike."""
    return float((first * second).mean() / np.sqrt(((first**2).mean() + 0.05) * ((second**2).mean() + 0.05)))
