"""Build dist/grainscope, its archive, on Windows its installer, and their checksums.

`python packaging/run.py bundle` runs this. An argument names another folder than dist.
"""

import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

from installer import ICON, build_installer, find_nsis
from notices import notices
from PIL import Image

from grainscope import __version__

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
WORK = ROOT / "build" / "bundle" / sys.platform
DIST = Path(sys.argv[1]).absolute() if sys.argv[1:] else ROOT / "dist"
FOLDER = DIST / "grainscope"


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    draw_icon(WORK / "grainscope.png")
    options = ["--noconfirm", "--clean", "--log-level=WARN", f"--workpath={WORK}", f"--distpath={DIST}"]
    subprocess.run([sys.executable, "-m", "PyInstaller", *options, HERE / "grainscope.spec"], check=True)
    if sys.platform == "darwin":  # The application holds a copy of everything in the folder.
        shutil.rmtree(FOLDER)
        FOLDER.mkdir()
        shutil.move(DIST / "Grainscope.app", FOLDER)
    if sys.platform == "linux":
        for path in (WORK / "grainscope.png", HERE / "grainscope.desktop", HERE / "add-to-menu.sh"):
            shutil.copy(path, FOLDER)
    if sys.platform == "win32":
        Image.open(WORK / "grainscope.png").save(FOLDER / ICON)
    for name in ("README.md", "LICENSE", "CHANGELOG.md"):
        shutil.copy(ROOT / name, FOLDER)
    shutil.copytree(ROOT / "docs", FOLDER / "docs")
    binaries = json.loads((WORK / "binaries.json").read_bytes())
    (FOLDER / "THIRD-PARTY-NOTICES.txt").write_text(notices(binaries), encoding="utf-8")
    write_checksums(sorted(path for path in FOLDER.rglob("*") if path.is_file()), FOLDER / "SHA256SUMS")
    size = sum(path.lstat().st_size for path in FOLDER.rglob("*") if not path.is_dir())

    name = f"grainscope-{__version__}-{platform.system()}-{platform.machine()}".lower()
    kind = "zip" if sys.platform == "win32" else "gztar"  # A zip would lose the libraries' symbolic links.
    archive = Path(shutil.make_archive(str(DIST / name), kind, DIST, FOLDER.name))
    write_checksums([archive], DIST / f"{archive.name}.sha256")
    print(f"Built {FOLDER} ({size / 1e6:.0f} MB) and {archive} ({archive.stat().st_size / 1e6:.0f} MB).")
    if sys.platform == "win32" and (nsis := find_nsis()):
        installer = build_installer(FOLDER, nsis)
        write_checksums([installer], DIST / f"{installer.name}.sha256")
        print(f"Built {installer}.")
    elif sys.platform == "win32":
        print("There is no installer, because NSIS is not installed.")


def draw_icon(path: Path) -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PySide6.QtGui import QGuiApplication, QIcon

    application = QGuiApplication([])
    QIcon(str(files("grainscope_resources") / "icons" / "grainscope.svg")).pixmap(512).save(str(path))
    application.shutdown()


def write_checksums(paths: list[Path], listing: Path) -> None:
    """In the form that `sha256sum --check` reads, from the listing's folder."""
    lines = [
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.relative_to(listing.parent).as_posix()}\n"
        for path in paths
    ]
    listing.write_text("".join(lines), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
