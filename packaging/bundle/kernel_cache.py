"""Where the bundle keeps its compiled kernels.

A frozen module's file name is relative, and numba makes it absolute with the working directory: left alone, it would
compile everything again in each folder that the program is started from. It checks the cache against the
executable's hash, so a new version never loads an old one's code.
"""

import tempfile
from functools import cache
from pathlib import Path

from numba.core.caching import UserWideCacheLocator

from grainscope import __version__


class UserCache(UserWideCacheLocator):  # type: ignore[misc]
    """In the user's cache folder, by version and package."""

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return str(Path(f"grainscope-{__version__}", Path(py_file).parent.name))


class TemporaryCache(UserCache):
    """For a user without a writable home, such as on a live system. It lasts for one run."""

    def get_cache_path(self) -> str:
        return str(Path(_private_folder().name, Path(self._py_file).parent.name))


@cache
def _private_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="grainscope-kernels-")
