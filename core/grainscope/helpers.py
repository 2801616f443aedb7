"""Further processes that analyse small photos.

Much of a small photo's time is spent in Python, which runs only one of a process's threads at a time. A helper is sent
decoded photos through a pipe, and ends when that closes. It reads and writes no evidence.
"""

import os
import pickle
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from dataclasses import replace
from typing import IO, Self

import psutil

from grainscope.analysis import Analysis, Settings, analyze, check
from grainscope.detectors.sensor.contract import Compared, References
from grainscope.errors import Cancelled
from grainscope.model.settings import SENSOR
from grainscope.photo import Photo
from grainscope.runtime.process import load_numba_without_blas, tune_for_one_command
from grainscope.runtime.work import CORES, Progress

PHOTOS_A_HELPER = 32
"""Fewer would not repay its start."""
FREE_BYTES_A_HELPER = 3 << 29
"""It keeps about a fifth of this."""
MOST_PIXELS = 4_000_000
"""A larger photo's time is spent in compiled code, which threads do share."""
PROGRESS_SECONDS = 0.2


class Helpers:
    """For one batch of so many photos, which `jobs` threads work on. Any of them may call `analyze`."""

    def __init__(self, photos: int, jobs: int | None = None) -> None:
        room = psutil.virtual_memory().available // FREE_BYTES_A_HELPER
        self._all: list[_Helper] = []
        with suppress(OSError):
            for _ in range(min(min(jobs or CORES, CORES) - 1, photos // PHOTOS_A_HELPER, room)):
                self._all.append(_Helper())
        self._idle = deque(self._all)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for helper in self._all:
            helper.end()

    def analyze(
        self, photo: Photo, settings: Settings, progress: Progress, references: References | None = None
    ) -> Analysis:
        """As `analysis.analyze`. What a helper fails at is done here, so that every fault is reported in one way."""
        if photo.shape[0] * photo.shape[1] <= MOST_PIXELS and (helper := self._take()):
            try:
                compared = references(photo, progress) if references and SENSOR in settings.detectors else None
                analysis = helper.analyze(photo, settings, progress, compared)
            except Exception as error:
                helper.end()
                if isinstance(error, Cancelled):
                    raise
            else:
                self._idle.append(helper)
                return analysis
        return analyze(photo, settings, progress, references)

    def _take(self) -> "_Helper | None":
        try:
            return self._idle.popleft()
        except IndexError:
            return None


class _Helper:
    def __init__(self) -> None:
        # -P keeps the working folder, which may hold evidence, out of the search for modules.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def analyze(self, photo: Photo, settings: Settings, progress: Progress, compared: Compared | None) -> Analysis:
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        _send((replace(photo), settings, compared), self._process.stdin)  # Without what was measured on it.
        while isinstance(answer := pickle.load(self._process.stdout), float):
            progress(answer)
        progress(1)
        return answer

    def end(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


def serve() -> None:
    """Be a helper."""
    tune_for_one_command()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not get among the answers.
    told = time.monotonic()

    def tell(share: float) -> None:
        nonlocal told
        if time.monotonic() - told > PROGRESS_SECONDS:
            told = time.monotonic()
            _send(float(share), answers)

    def answer(photo: Photo, settings: Settings, compared: Compared | None) -> None:
        _send(analyze(photo, settings, tell, compared and (lambda *_: compared)), answers)

    load_numba_without_blas()
    check(Settings())  # Loads the tests while the first photo is being read.
    with suppress(EOFError), os.fdopen(0, "rb") as requests:
        while True:
            answer(*pickle.load(requests))


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


if __name__ == "__main__":
    serve()
