"""The version of Grainscope, and of the libraries that a result depends on."""

from functools import cache

__version__ = "0.3.1"

# Those that decode pixels or do the arithmetic: another version of one may round differently.
_LIBRARIES = (
    "numpy",
    "scipy",
    "numba",
    "opencv-python-headless",
    "scikit-image",
    "pillow",
    "pillow-heif",
    "PyWavelets",
    "av",
    "simplejpeg",
    "imagecodecs",
    "tifffile",
    "rawpy",
)


@cache
def versions() -> dict[str, str]:
    """Name and version of everything that a result depends on."""
    import platform
    from importlib.metadata import version

    return {"grainscope": __version__, "python": platform.python_version()} | {
        name: version(name) for name in _LIBRARIES
    }
