"""Keeps Windows from hanging when a library is imported on one thread while another thread starts."""

import sys

_SEARCH_AS_PYTHON_DOES = 0x1100  # LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
_TAKE_THE_GIL_WHILE_LOADING = ("ft2font", "_image")


def preload() -> None:
    """Load two of matplotlib's DLLs with the GIL held, without importing them.

    Python lets go of the GIL to load a DLL. These two take it again in their initialisers, under the system's loader
    lock. A thread that has the GIL by then and needs that lock, as starting a thread can, waits for ever.
    """
    if sys.platform == "win32":
        import ctypes
        from importlib.machinery import PathFinder
        from importlib.util import find_spec

        package = find_spec("matplotlib")
        load = ctypes.PyDLL("kernel32").LoadLibraryExW
        for name in _TAKE_THE_GIL_WHILE_LOADING:
            if module := package and PathFinder.find_spec(name, package.submodule_search_locations):
                load(module.origin, None, _SEARCH_AS_PYTHON_DOES)
