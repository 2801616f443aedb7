"""Windows Python under Wine 10, in a Debian 13 folder of its own: Wine 8 cannot load the wheels built with Rust."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

PROJECT = Path(__file__).resolve().parents[2]
TOP = PROJECT / "build" / "wine"
"""Programs see it as drive Z:, and the project as Z:\\project."""
DRIVE_C = TOP / "root" / ".wine" / "drive_c"
PYTHON = r"Z:\python\python.exe"
_SYSTEM = DRIVE_C / "windows" / "system32"
# Wine's own versions of these lack functions that numpy, OpenCV and LibRaw call.
_MICROSOFTS = "ucrtbase,vcruntime140,vcruntime140_1,msvcp140,msvcp140_1,msvcp140_2,vcomp140,concrt140"
_SETTINGS = {
    "HOME": "/root",
    "PATH": "/usr/bin:/usr/sbin",
    "LANG": "C.UTF-8",
    "XDG_RUNTIME_DIR": "/tmp",
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": f"{_MICROSOFTS}=n,b;winedbg.exe,winemenubuilder.exe,mscoree,mshtml=d",
}
FOR_PYTHON = {"WINEPATH": r"Z:\python;Z:\python\Library\bin", "NUMBA_CACHE_DIR": r"Z:\kernels"}


def make() -> None:
    """Fetch whatever is missing: 4 GB the first time."""
    if not (TOP / "usr/bin/wine").is_symlink():  # Its target is there only when seen from inside.
        packages = "--include=wine,wine64,fonts-dejavu-core,fonts-liberation,libxrender1,libxrandr2,libxcursor1"
        subprocess.run(["debootstrap", "--variant=minbase", packages, "trixie", TOP], check=True)
    for name, wanted in {"python": "python=3.11", "icu": "icu", "poppler": "poppler"}.items():
        if not (TOP / name / "Library").exists():
            conda = ["--yes", "--quiet", "--channel=conda-forge", "--platform=win-64", f"--prefix={TOP / name}"]
            subprocess.run(["micromamba", "create", *conda, wanted], check=True)
    libraries = TOP / "python/Lib/site-packages"
    windows = ["--python-platform=x86_64-pc-windows-msvc", "--python-version=3.11", f"--target={libraries}"]
    what = ["--constraint=packaging/constraints.txt", "--group=dev", "--group=bundle", "--editable=."]
    subprocess.run(["uv", "pip", "install", "--quiet", *windows, *what], cwd=PROJECT, check=True)
    for listing in libraries.glob("*grainscope.pth"):
        listing.write_text(listing.read_text("utf-8").replace(str(PROJECT), "Z:/project"), "utf-8")


@contextmanager
def switched_on() -> Iterator[str]:
    """With a screen, whose X display is yielded. The caller must have a mount namespace of its own."""
    (TOP / "project").mkdir(exist_ok=True)
    subprocess.run(["mount", "--bind", PROJECT, TOP / "project"], check=True)
    if (real_files := PROJECT.parent / "shared").is_dir():  # Some tests read it, if it lies beside the checkout.
        (TOP / "shared").mkdir(exist_ok=True)
        subprocess.run(["mount", "--bind", "--read-only", real_files, TOP / "shared"], check=True)
    for name in ("dev", "proc", "sys"):
        subprocess.run(["mount", "--rbind", f"/{name}", TOP / name], check=True)
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
        try:
            assert screen.stdout is not None
            _SETTINGS["DISPLAY"] = f":{screen.stdout.readline().strip()}"
            _boot()
            yield _SETTINGS["DISPLAY"]
        finally:
            _silently("wineserver", "--kill")
            screen.terminate()


def start(*command: str, **settings: str) -> subprocess.Popen[str]:
    """A Windows program, in the project's folder. Both of its outputs come through `stdout`."""
    return subprocess.Popen(
        _inside("wine", *command),
        env=_SETTINGS | settings,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )


def run(*command: str, **settings: str) -> int:
    """The same, with its output passed on. Returns its exit status."""
    with start(*command, **settings) as program:
        assert program.stdout is not None
        for line in program.stdout:
            print(line, end="", flush=True)
    return program.returncode


def seen_from_windows(path: Path) -> str:
    for top, name in ((DRIVE_C, "C:/"), (TOP, "Z:/"), (PROJECT, "Z:/project")):
        if path.is_relative_to(top):
            return str(PureWindowsPath(name, path.relative_to(top)))
    sys.exit(f"{path} cannot be seen from Wine.")


def _boot() -> None:
    (TOP / "root/.wine").mkdir(exist_ok=True)
    if not (_SYSTEM / "icuuc.dll").exists():
        _silently("wine", "wineboot", "--init")
        _silently("wineserver", "--wait")
        (_SYSTEM / "ucrtbase.dll").unlink()
        shutil.copy(TOP / "python/ucrtbase.dll", _SYSTEM)
        _supply_icu()
    # Started here, Wine's services do not inherit a program's pipe and keep it open.
    _silently("wineserver", "--persistent")
    _silently("wine", "wineboot")
    # If the screen has a colour profile, Qt reads it with WcsCreateIccProfile, which Wine lacks.
    for profile in _SYSTEM.glob("spool/drivers/color/*.icm"):
        profile.unlink()


def _supply_icu() -> None:
    """Qt needs the `icuuc.dll` of Windows, which Wine lacks. This one forwards to the numbered names of ICU's own."""
    (numbered,) = (TOP / "icu/Library/bin").glob("icuuc[0-9]*.dll")
    number = numbered.stem.removeprefix("icuuc")
    for path in (numbered, numbered.with_name(f"icudt{number}.dll")):
        shutil.copy(path, _SYSTEM)
    names = set(re.findall(rf"(?<=\0)(u\w+)_{number}(?=\0)", numbered.read_bytes().decode("latin-1")))
    exports = TOP / "icu/icuuc.def"
    exports.write_text("EXPORTS\n" + "".join(f"{name}={numbered.stem}.{name}_{number}\n" for name in sorted(names)))
    subprocess.run(["x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", _SYSTEM / "icuuc.dll", exports], check=True)


def _inside(*command: str) -> list[str]:
    return ["chroot", os.fspath(TOP), "env", "--chdir=/project", *command]


def _silently(*command: str) -> None:
    nowhere = subprocess.DEVNULL
    subprocess.run(_inside(*command), env=_SETTINGS, stdin=nowhere, stdout=nowhere, stderr=nowhere, check=False)
