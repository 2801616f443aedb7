"""Settings for a process that runs one command and ends."""

import atexit
import ctypes
import gc
import sys

_MALLOC = {-1: 128 * 2**20, -2: 64 * 2**20, -3: 32 * 2**20}
"""glibc's M_TRIM_THRESHOLD, M_TOP_PAD and M_MMAP_THRESHOLD."""


def tune_for_one_command() -> None:
    """Keep freed memory for the next photo, and end without a search for garbage.

    Memory that goes back to the system is cleared again page by page, which can take a quarter of an analysis. The
    search goes through every object of the libraries, and takes as long as a phone photo.
    """
    atexit.register(gc.freeze)
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for setting in _MALLOC.items():
            mallopt(*setting)
