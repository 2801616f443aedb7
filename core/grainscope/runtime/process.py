"""Settings for a process that runs one command and ends."""

import atexit
import ctypes
import gc
import sys
from importlib import import_module

_MALLOC = {-1: 128 * 2**20, -2: 64 * 2**20, -3: 32 * 2**20, -8: 1}
"""glibc's M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD and M_ARENA_MAX."""
_BLAS = "scipy.linalg.cython_blas"


def tune_for_one_command() -> None:
    """Keep freed memory for the next photo, and end without a search for garbage.

    Memory that goes back to the system is cleared again page by page, which can take a quarter of an analysis. The
    search goes through every object of the libraries, and takes as long as a phone photo, so it is also made rarer.
    """
    gc.set_threshold(2000, 10, 200)
    atexit.register(gc.freeze)
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for setting in _MALLOC.items():
            mallopt(*setting)


def load_numba_without_blas() -> None:
    """numba looks for SciPy's BLAS, which no kernel uses, for a sixth of the start. Call it before threads start."""
    if _BLAS not in sys.modules:
        sys.modules[_BLAS] = None  # type: ignore[assignment]
        try:
            import_module("numba.np.arraymath")
        finally:
            del sys.modules[_BLAS]
