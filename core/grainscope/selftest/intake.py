"""The test card must come out of each kind of video and container that needs a library of its own."""

import io
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import numpy as np

from grainscope.intake.found import Found
from grainscope.intake.walk import Walk, offered
from grainscope.selftest.decoders import CARD, LOSSY, stored
from grainscope.selftest.record import Check

VIDEOS = {"H.264": "card-h264.mp4", "HEVC": "card-hevc.mp4"}
CONTAINERS = {"7z": "card.7z", "PDF": "card.pdf", "Outlook mail": "card.msg"}
"""Each holds `card.heic`."""


def checks() -> list[Check]:
    return [
        *(Check(f"play {codec}", partial(_plays, name)) for codec, name in VIDEOS.items()),
        *(Check(f"open {kind}", partial(_opens, name)) for kind, name in CONTAINERS.items()),
    ]


def _plays(name: str) -> tuple[bool, str]:
    from grainscope.video.reader import Video

    with Video(io.BytesIO(stored(name))) as video:
        error = np.abs(video.frame(video.count()).pixels - CARD.astype(float)).mean()
    return bool(error <= LOSSY), f"last frame: mean error {error:.2f} (at most {LOSSY:g})"


def _opens(name: str) -> tuple[bool, str]:
    with TemporaryDirectory(prefix="grainscope-selftest-") as folder:
        (path := Path(folder, name)).write_bytes(stored(name))
        found = [each.content.data for each in Walk(TemporaryFile).through(offered([path])) if isinstance(each, Found)]
    whole = found == [stored("card.heic")]
    return whole, f"its one picture comes out {'byte for byte' if whole else 'changed, or not at all'}"
