"""Keeps Windows from hanging when a library is imported on one thread while another thread starts."""

import sys
from collections.abc import Sequence

_SEARCH_AS_PYTHON_DOES = 0x1100  # LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
_TAKE_THE_GIL_WHILE_LOADING = ("matplotlib.ft2font", "matplotlib._image")


class _Preloader:
    """Loads two of matplotlib's DLLs with the GIL held, just before the ordinary finders import them.

    Python lets go of the GIL to load a DLL. These two take it again in their initialisers, under the system's loader
    lock. A thread that has the GIL by then and needs that lock, as starting a thread can, waits for ever.
    They cannot simply be loaded at the start: one that is loaded and never imported crashes the program's exit.
    """

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        if sys.platform == "win32" and name in _TAKE_THE_GIL_WHILE_LOADING:
            import ctypes
            from importlib.machinery import PathFinder

            if module := PathFinder.find_spec(name, path):
                ctypes.PyDLL("kernel32").LoadLibraryExW(module.origin, None, _SEARCH_AS_PYTHON_DOES)


def guard_imports() -> None:
    if sys.platform == "win32":
        sys.meta_path.insert(0, _Preloader())
