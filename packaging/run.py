"""Run Grainscope from a clone, on a machine that has only Python 3.11 or later.

    python packaging/run.py demo      generate a sample case, write its report, and open it
    python packaging/run.py test      run the tests; further arguments go to pytest
    python packaging/run.py bundle    build the folder and archive that need no Python, in dist/
    python packaging/run.py wine      check the Windows program under Wine, as root on Debian
    python packaging/run.py setup     only install what the tests need, in build/env
    python packaging/run.py debian-packages    name the system packages that the window and the tests need

Each installs what is missing, at the versions in constraints.txt, into an environment under build/.
"""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROJECT, CONSTRAINTS = ROOT / "pyproject.toml", ROOT / "packaging" / "constraints.txt"
QT_PACKAGES = (
    *("libglib2.0-0", "libgl1", "libegl1", "libfontconfig1", "libxkbcommon0", "libdbus-1-3", "fonts-dejavu-core"),
    *("libxcb-cursor0", "libxkbcommon-x11-0", "libxcb-icccm4", "libxcb-keysyms1", "libxcb-shape0"),
)
TEST_PACKAGES = ("libimage-exiftool-perl", "poppler-utils")  # The tests' oracles for metadata and for PDFs.
WINE_PACKAGES = ("debootstrap", "binutils-mingw-w64-x86-64", "nsis", "xvfb")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  This script is the one part that an older Python may be asked to run.
        sys.exit("Grainscope needs Python 3.11 or later.")
    command, rest = (arguments[0], arguments[1:]) if arguments else ("", [])
    if command == "demo":
        install_debian_packages(QT_PACKAGES)
        return subprocess.call([environment("env") / "grainscope", "demo", "--out", ROOT / "build" / "demo", *rest])
    if command in ("setup", "test"):
        install_debian_packages(QT_PACKAGES + TEST_PACKAGES)
        python = environment("env", "dev") / "python"
        pytest = [str(python), "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", *rest]
        return subprocess.call(pytest, cwd=ROOT) if command == "test" else 0
    if command == "bundle":
        install_debian_packages((*QT_PACKAGES, "binutils"))
        # An environment of its own, so that no test tool can slip into the bundle.
        return subprocess.call([environment("bundle-env", "bundle") / "python", ROOT / "packaging/bundle/build.py"])
    if command == "wine":
        install_debian_packages(QT_PACKAGES + WINE_PACKAGES)
        return subprocess.call([environment("env", "dev") / "python", ROOT / "packaging/wine/check.py", *rest])
    if command == "debian-packages":
        print(*QT_PACKAGES, *TEST_PACKAGES)
        return 0
    print(__doc__, file=sys.stderr)
    return 0 if command in ("-h", "--help") else 2


def install_debian_packages(wanted: tuple[str, ...]) -> None:
    """As root, install those that are missing; else print the line that would. Other systems are left alone."""
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    listing = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package}\n"]
    lines = subprocess.run(listing, capture_output=True, text=True, check=True).stdout.splitlines()
    # Newer releases end some names in t64, and still answer to the old ones.
    installed = {line.split()[1].removesuffix("t64") for line in lines if line.startswith("installed ")}
    missing = [name for name in wanted if name not in installed]
    if importlib.util.find_spec("ensurepip") is None:
        missing.append(f"python3.{sys.version_info.minor}-venv")
    if not missing:
        return
    install = ["apt-get", "install", "--yes", "--no-install-recommends", *missing]
    if os.geteuid() == 0:
        subprocess.call(["apt-get", "update", "--quiet"])
        if subprocess.call(install, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}) == 0:
            return
    print(f"Some system packages are missing. To install them, run:\n    sudo {' '.join(install)}", file=sys.stderr)


def environment(name: str, group: str = "") -> Path:
    """Bring build/`name` up to date with the project and a group of its dependencies; return its programs' folder."""
    import tomllib

    folder = ROOT / "build" / name
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    python, stamp = programs / "python", folder / f"installed-{group or 'project'}"
    wanted = hashlib.sha256(PROJECT.read_bytes() + CONSTRAINTS.read_bytes() + os.fsencode(ROOT)).hexdigest()
    if stamp.exists() and stamp.read_text("ascii") == wanted and shutil.which("python", path=programs):
        return programs
    print(f"Installing into {folder}. This takes a few minutes, once.", file=sys.stderr, flush=True)
    # An environment holds absolute paths, so one that was moved, or left half made, starts again.
    home = folder / "made-in"
    if not home.exists() or home.read_bytes() != os.fsencode(folder) or not shutil.which("python", path=programs):
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        home.write_bytes(os.fsencode(folder))
    extra = tomllib.loads(PROJECT.read_text("utf-8"))["dependency-groups"][group] if group else []
    pip = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--prefer-binary"]
    subprocess.run([*pip, "--constraint", CONSTRAINTS, "--editable", ROOT, *extra], check=True)
    stamp.write_text(wanted, "ascii")
    return programs


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError as error:
        sys.exit(f"The installation stopped, because this failed: {' '.join(map(str, error.cmd))}")
    except KeyboardInterrupt:
        sys.exit(130)
