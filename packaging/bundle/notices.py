"""The licences of everything in the bundle, gathered from the installed packages themselves."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement
from stand_ins import is_replaced

import grainscope_resources

PREFACE = """\
Grainscope's own code is under the MIT licence (see LICENSE). This bundle also holds the works listed below.

None of them puts the bundle under the GNU General Public License. The wheels of pillow-heif and PyAV come with the
encoders x264 and x265, which would, and the text of pillow-heif below says so. The bundle holds none of their code:
its files with those names are empty stand-ins, as are those of OpenCV's own FFmpeg. GCC's run-time libraries are used
under their run-time exception.

These parts are used under the GNU Lesser General Public License. Each is a separate file, which you may replace:

    Qt, PySide6, libheif, libde265, FFmpeg as built for PyAV                 version 3
    LibRaw, py7zr, pybcj, pyppmd, inflate64, multivolumefile                 version 2.1 or later
    the libraries that are marked so in the section on FFmpeg

pikepdf and certifi are under the Mozilla Public License 2.0. Whoever passes the bundle on must also offer the source
code of all these parts. Each section names the version and its source, and the GNU licences are printed at the end.

The demo's pictures come with scikit-image: a rocket by SpaceX, in the public domain, and under CC0 a cup of coffee by
Rachel Michetti and a cat by Stefan van der Walt.
"""
_FFMPEG = "FFmpeg: LGPL 3 or later, https://ffmpeg.org/"
_GCC = "GCC's run-time libraries: GPL 3 with the GCC Runtime Library Exception, https://gcc.gnu.org/"
_WITH_FFMPEG = {
    r"av(codec|device|filter|format|util)|sw(resample|scale)": _FFMPEG,
    "dav1d": "dav1d: BSD 2-clause, printed under pillow",
    "webp|webpmux|sharpyuv": "libwebp: BSD 3-clause, printed under pillow",
    "opus": "Opus: BSD 3-clause, printed under opencv-python-headless",
    "mp3lame": "LAME: LGPL 2 or later, https://lame.sourceforge.io/",
    "gmp": "GMP: LGPL 3 or later, https://gmplib.org/",
    "iconv": "libiconv: LGPL 2.1 or later, https://www.gnu.org/software/libiconv/",
    "zlib1": "zlib: the zlib licence, https://zlib.net/",
    r"gcc_s_seh|stdc\+\+": _GCC,
    "winpthread": "winpthreads: MIT and BSD, https://www.mingw-w64.org/",
}
"""By the library's name. PyAV's wheel has no notice of them."""
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|^ofl|^apache", re.IGNORECASE)
_CODE = {".py", ".pyc", ".pyi", ".so", ".pyd"}


def notices(binaries: list[str]) -> str:
    """`binaries` are the paths that the bundle's shared libraries came from, before any slimming."""
    resources = Path(grainscope_resources.__file__).parent
    python = [Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt")]
    sections = [
        (f"Python {sys.version.split()[0]}", "https://www.python.org/\n\n" + _texts(python)),
        *((f"{each.name} {each.version}", _of_package(each)) for each in _packages()),
        *(
            (f"Fonts and icons: {path.relative_to(resources).as_posix()}", _texts([path]))
            for path in sorted(resources.rglob("*.txt"))
            if _LICENCE_FILE.search(path.name)
        ),
        ("FFmpeg, and the libraries that come with it in PyAV", _with_ffmpeg(binaries)),
        *_system_libraries(binaries),
        *((path.stem, _texts([path])) for path in sorted(Path(__file__).with_name("licences").iterdir())),
    ]
    return PREFACE + "".join(f"\n\n{'=' * 100}\n{title}\n{'=' * 100}\n{text}" for title, text in sections)


def _packages() -> list[Distribution]:
    """What Grainscope needs, directly or not, and PyInstaller, whose loader starts it."""
    found, waiting = {"pyinstaller": distribution("pyinstaller")}, [Requirement("grainscope")]
    while waiting:
        wanted = waiting.pop()
        package = distribution(wanted.name)
        if package.name.lower() not in found or wanted.extras:
            found[package.name.lower()] = package
            waiting += [
                each
                for each in map(Requirement, package.requires or ())
                if not each.marker or any(each.marker.evaluate({"extra": extra}) for extra in ("", *wanted.extras))
            ]
    return [found[name] for name in sorted(found) if name != "grainscope"]


def _of_package(package: Distribution) -> str:
    about = package.metadata
    stated = [
        *about.get_all("License-Expression", []),
        *about.get_all("License", []),
        *(each for each in about.get_all("Classifier", []) if each.startswith("License")),
    ]
    links = [*about.get_all("Home-page", []), *about.get_all("Project-URL", [])]
    paths = [
        Path(file.locate())
        for file in package.files or ()
        if _LICENCE_FILE.search(file.name) and file.suffix not in _CODE
    ]
    return "\n".join([*stated[:1], *links, "", _texts(paths)])


def _with_ffmpeg(binaries: list[str]) -> str:
    """A library that is new in the wheel stops the build, until someone has read its licence."""
    lines = ["Built by https://github.com/PyAV-Org/pyav-ffmpeg, which names each version and its source.", ""]
    for path in sorted(map(Path, binaries)):
        if path.parent.name == "av.libs" or path.parts[-3:-1] == ("av", ".dylibs"):
            known = (words for name, words in _WITH_FFMPEG.items() if re.match(rf"(lib)?({name})[-.]", path.name))
            words = "an empty stand-in" if is_replaced(path) else next(known, None)
            lines.append(f"{path.name}\n    {words or sys.exit(f'The licence of {path} is not in notices.py.')}")
    return "\n".join(lines)


def _system_libraries(binaries: list[str]) -> Iterator[tuple[str, str]]:
    """On Debian and Ubuntu, the libraries that were taken from the system."""
    names = [f"*/{Path(path).name}" for path in binaries if path.startswith(("/lib/", "/usr/lib/"))]
    if not names or not shutil.which("dpkg-query"):
        return
    owners = subprocess.run(["dpkg-query", "--search", *names], capture_output=True, text=True, check=False).stdout
    for package in sorted({line.partition(":")[0] for line in owners.splitlines()}):
        query = ["dpkg-query", "--show", "--showformat=${source:Package} ${source:Version}\n", package]
        source = subprocess.run(query, capture_output=True, text=True, check=False).stdout.partition("\n")[0]
        yield f"System library {package}, from {source}", _texts([Path("/usr/share/doc", package, "copyright")])


def _texts(paths: list[Path]) -> str:
    return "\n\n".join(dict.fromkeys(path.read_text("utf-8", "replace") for path in paths if path.is_file()))
