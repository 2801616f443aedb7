"""Wrap a Windows bundle in an installer, beside it: `installer.py FOLDER`. It needs NSIS 3, on Windows or on Linux."""

import os
import shutil
import subprocess
import sys
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from grainscope import __version__
from grainscope.photo.formats import EXTENSIONS

ICON = "grainscope.ico"
SUFFIXES = sorted({*(suffix for each in EXTENSIONS.values() for suffix in each), ".mp4", ".mov", ".zip"})


def find_nsis() -> str | None:
    """Its own installer does not put it on the path."""
    return shutil.which("makensis") or shutil.which("makensis", path=Path(os.getenv("PROGRAMFILES(X86)", ""), "NSIS"))


def build_installer(folder: Path, nsis: str) -> Path:
    out = folder.with_name(f"grainscope-{__version__}-setup.exe")
    with TemporaryDirectory() as scratch:
        (lists := Path(scratch, "lists.nsh")).write_text(macros(folder), "utf-8-sig")
        values = {
            # NSIS for Windows comes with 32-bit installers only, and a Wine for 64 bits cannot start those.
            "TARGET": "x86-unicode" if sys.platform == "win32" else "amd64-unicode",
            "VERSION": __version__,
            "KILOBYTES": sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) // 1024,
            "ICON": folder / ICON,
            "LISTS": lists,
            "OUT": out,
        }
        defines = [f"-D{name}={value}" for name, value in values.items()]
        subprocess.run([nsis, "-V2", "-WX", *defines, Path(__file__).with_name("installer.nsi")], check=True)
    return out


def macros(folder: Path) -> str:
    """Every file by its name, for the installer and for the uninstaller."""
    adding, removing = [], []
    for parent in sorted([folder, *(path for path in folder.rglob("*") if path.is_dir())]):
        files = sorted(path for path in parent.iterdir() if path.is_file())
        adding += [f"SetOutPath {_installed(parent, folder)}", *(f'File "{path}"' for path in files)]
        removing += [f"RMDir {_installed(parent, folder)}", *(f"Delete {_installed(path, folder)}" for path in files)]
    bodies = {
        "AddFiles": adding,
        "RemoveFiles": removing[::-1],
        "ForEachSuffix action": [f"!insertmacro ${{action}} {suffix}" for suffix in SUFFIXES],
    }
    return "".join("\n".join([f"!macro {name}", *lines, "!macroend\n"]) for name, lines in bodies.items())


def _installed(path: Path, folder: Path) -> str:
    names = (name.replace("$", "$$") for name in path.relative_to(folder).parts)
    return '"{}"'.format(PureWindowsPath("$INSTDIR", *names))


if __name__ == "__main__":
    print(f"Built {build_installer(Path(sys.argv[1]).resolve(), find_nsis() or sys.exit('NSIS is not installed.'))}")
