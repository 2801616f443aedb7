"""Modules that a library imports at its start, and then uses only for what Grainscope never asks of it.

The bundle leaves them out. A placeholder lets the import through, and fails at any use.
"""

import sys
from types import ModuleType
from typing import NoReturn

MODULES = (
    *("scipy.stats", "skimage.color", "skimage.color.colorconv"),  # Beside scikit-image's bilateral filter.
    *("scipy.cluster.vq", "scipy.spatial", "scipy.spatial.distance"),  # Beside SciPy's DisjointSet.
    *("PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets"),  # pyqtgraph draws without OpenGL unless it is told to.
)


class _Placeholder(ModuleType):
    def __getattr__(self, name: str) -> object:
        """A class, since that can be both inherited from and called."""
        if name.startswith("__"):
            raise AttributeError(name)

        def refuse(*_: object, **__: object) -> NoReturn:
            raise ImportError(f"{self.__name__}.{name} is not in the bundle.")

        return sys.modules.get(f"{self.__name__}.{name}") or type(name, (), {"__new__": refuse})


def install() -> None:
    sys.modules.update({name: _Placeholder(name) for name in MODULES})
