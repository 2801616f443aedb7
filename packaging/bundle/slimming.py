"""What PyInstaller finds and the bundle does without. The self-test of the built program shows that enough is left."""

import re
import subprocess
import sys
from collections.abc import Iterator
from os.path import normpath
from pathlib import Path

import placeholders
from blas import shared_blas
from icu import lighter_icu
from stand_ins import stand_in

Entry = tuple[str, str, str]
"""PyInstaller's: the place in the bundle, the source, and the kind."""

# Codecs for scientific arrays, and second codecs for formats that already have one. No TIFF file needs them.
_CODECS = """aec apng bcn bitshuffle blosc blosc2 bmp brunsli gif h5checksum htj2k jpegls lz4 lz4f lzf lzfse lzham lzo
meshopt pcodec pglz qoi quantize rcomp rgbe snappy sperr spng sz3 szip tiff ultrahdr zfp zopfli"""
_SKIMAGE = "draw feature filters future graph io measure metrics morphology registration segmentation transform"
_SCIPY = """constants datasets differentiate fftpack integrate interpolate io linalg odr optimize signal sparse
special.cython_special"""
_FONT_TOOLS = "colorLib cu2qu designspaceLib feaLib merge mtiLib otlLib qu2cu subset svgPath ufoLib varLib voltLib"
"""The parts that make fonts. Grainscope only reads which characters a font has."""
UNUSED_MODULES = [
    *placeholders.MODULES,
    "grainscope.evaluation.studies",  # They are run from a clone, and need scikit-learn.
    "readline",  # Under the GPL.
    *("tkinter", "curses", "networkx", "imageio", "setuptools", "pygments"),
    *("lxml.objectify", "lxml.html", "lxml.isoschematron"),
    *("pyqtgraph.examples", "pyqtgraph.opengl", "PySide6.QtNetwork", "PySide6.QtQml", "PySide6.QtQuick"),
    *("PySide6.QtTest", "contourpy", "matplotlib._qhull", "matplotlib._tri", "skimage.util._remap"),
    *("numba.np.ufunc.omppool", "numba.np.ufunc.tbbpool"),  # Every kernel is serial.
    *(f"imagecodecs._{name}" for name in _CODECS.split()),
    *(f"scipy.{name}" for name in _SCIPY.split()),
    *(f"fontTools.{name}" for name in _FONT_TOOLS.split()),
    *(f"skimage.{name}" for name in _SKIMAGE.split()),
]
SAMPLE_PICTURES = ["rocket.jpg", "coffee.png", "chelsea.png"]
"""Those of scikit-image that the demo uses."""

_FONTS = "DejaVuSans DejaVuSans-Bold LastResortHE-Regular DejaVuSansMono DejaVuSerif STIXGeneral cmss10 cmtt10"
"""Those of matplotlib that the figures use, and the self-test's scripted text."""

_UNUSED_FILES = re.compile(
    "|".join(
        (
            r"/translations/|/sample_data/|\.(c|h|cpp|pyx|pxd|lib|a|rlib)$",
            rf"/mpl-data/(images/|fonts/(?!ttf/(LICENSE|({'|'.join(_FONTS.split())})\.)))",
            r"/peegee/|\.dist-info/RECORD$",
            r"^skimage/restoration/_(inpaint|nl_means|rolling_ball|unwrap)",
            r"/imageformats/(lib)?q(icns|tga|tiff|wbmp|webp)",
            # Qt's plugins for the network, embedded boards and GTK each bring a train of system libraries.
            r"/plugins/(tls|networkinformation|egldeviceintegrations|generic|wayland-graphics[^/]*)/",
            r"/plugins/.*q(gtk3|vnc|eglfs|linuxfb|minimalegl|vkkhrdisplay|direct2d|tvirtualkeyboardplugin)\.",
            r"(^|/)(opengl32sw|opencv_videoio_ffmpeg\w*|Qt6(Qml|Quick|VirtualKeyboard)\w*)\.dll$",
            # Of the libraries in OpenCV's wheel for macOS, it links to these. The rest, some under the GPL, serve its
            # FFmpeg, which gives way to stand-ins.
            r"^cv2/\.dylibs/(?!lib(av(codec|format|util|device|if)|swscale|aom|OpenEXR|IlmThread|Iex|Imath|deflate))",
            r"^libmvec",  # A part of glibc, which works only with its own version of the rest.
            r"^scipy\.libs/lib(gfortran|quadmath)",  # Only its BLAS needed them. They are namesakes of numpy's.
        )
    )
)
_ONLY_LINKED = re.compile(r"(^|\.libs/|/Qt/lib/)lib(?!python)[^/]*$")
"""On Linux, the libraries that nothing opens by name."""


def slimmed(binaries: list[Entry], datas: list[Entry], work: Path) -> tuple[list[Entry], list[Entry]]:
    """Changed copies go to `work`."""
    binaries = [
        (name, str(_lighter(Path(source), work)) if kind == "BINARY" else source, kind)
        for name, source, kind in binaries
        if _wanted(name)
    ]
    if sys.platform == "linux":
        binaries = [_stripped(entry, work / "stripped") for entry in _linked(binaries)]
    datas = [entry for entry in datas if _wanted(entry[0])]
    present = {Path(name) for name, _, _ in binaries + datas}

    namesakes = {Path(name).name: name for name, _, kind in binaries if kind == "BINARY"}

    def whole(entries: list[Entry]) -> Iterator[Entry]:
        """A link to a library that is gone goes too. On macOS another wheel's copy may be found by the same link."""
        for name, source, kind in entries:
            target = Path(normpath(Path(name).parent / source))
            if kind != "SYMLINK" or target in present or (sys.platform != "linux" and _wanted(target.as_posix())):
                yield name, source, kind
            elif sys.platform == "darwin" and name in namesakes:
                yield name, namesakes[name], kind

    return list(whole(binaries)), list(whole(datas))


def is_unused(module: str) -> bool:
    return any(f"{module}.".startswith(f"{name}.") for name in UNUSED_MODULES)


def _lighter(library: Path, work: Path) -> Path:
    return stand_in(library, work) or shared_blas(library, work) or lighter_icu(library, work) or library


def _wanted(name: str) -> bool:
    path = Path(name)
    if path.parent == Path("skimage/data"):
        return path.suffix == ".pyi" or path.name in SAMPLE_PICTURES
    return not _UNUSED_FILES.search(path.as_posix())


def _linked(binaries: list[Entry]) -> list[Entry]:
    """Without the libraries that nothing left in the bundle links to."""
    kept = [entry for entry in binaries if entry[2] == "SYMLINK" or not _ONLY_LINKED.search(entry[0])]
    for _, source, kind in kept:  # It grows meanwhile.
        if kind != "SYMLINK":
            headers = subprocess.run(["objdump", "-p", source], capture_output=True, text=True, check=True).stdout
            needed = re.findall(r"NEEDED +(\S+)", headers)
            kept += [entry for entry in binaries if Path(entry[0]).name in needed and entry not in kept]
    return kept


def _stripped(entry: Entry, folder: Path) -> Entry:
    """Without the debugger's symbols. `strip` breaks some libraries that were patched for a wheel: those stay whole."""
    name, source, kind = entry
    if kind == "SYMLINK" or source.startswith(("/lib/", "/usr/lib/")):
        return entry
    (copy := folder / name).parent.mkdir(parents=True, exist_ok=True)
    stripping = subprocess.run(["strip", "--strip-unneeded", "-o", copy, source], capture_output=True, check=False)
    if stripping.returncode or stripping.stderr or subprocess.run(["ldd", copy], capture_output=True).returncode:
        return entry
    return name, str(copy), kind
