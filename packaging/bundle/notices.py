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

import grainscope_resources

PREFACE = """\
Grainscope's own code is under the MIT licence (see LICENSE). This bundle also holds the works listed below.

HEIC support comes from pillow-heif, whose build includes the x265 encoder under the GNU General Public License,
version 2 or later. THE BUNDLE AS A WHOLE IS THEREFORE DISTRIBUTED UNDER THE GNU GENERAL PUBLIC LICENSE, VERSION 3.
Whoever passes it on must also offer the source code of its parts. Each section names the version and its source.

Qt and PySide6 are used under the GNU Lesser General Public License, version 3. They, like LibRaw, libheif and FFmpeg,
are separate shared libraries, which you may replace. The three GNU licences are printed at the end.

The demo's picture is a photo by SpaceX, released into the public domain, as distributed with scikit-image.
"""
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|^ofl|^apache", re.IGNORECASE)
_CODE = {".py", ".pyc", ".pyi", ".so", ".pyd"}


def notices(binaries: list[str]) -> str:
    """`binaries` are the paths that the bundle's shared libraries were copied from."""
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
