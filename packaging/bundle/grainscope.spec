# PyInstaller's recipe for all three systems. build.py runs it, after drawing the icon.
import json
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata

from grainscope.runtime.version import __version__, versions

WORK = Path(workpath).parent
ICON = None if sys.platform == "linux" else str(WORK / "grainscope.png")
# Imported by name at run time, where PyInstaller cannot see it.
BY_NAME = ("grainscope", "grainscope_app", "imagecodecs", "fontTools.ttLib.tables", "skimage.restoration")
# Qt's plugins for the network, embedded boards and GTK, which would each bring a train of system libraries.
UNUSED_PLUGINS = ("tls", "networkinformation", "egldeviceintegrations", "generic", "libqgtk3", "libqvnc", "libqeglfs")
UNUSED_LIBRARIES = (
    *("libatk", "libcairo", "libdatrie", "libgdk", "libgtk", "libpango", "libpixman", "libthai", "libQt6EglF", "libgbm"),
    "libmvec",  # A part of glibc, which works only with its own version of the rest.
)

analysis = Analysis(
    ["start.py"],
    pathex=[SPECPATH],
    binaries=collect_dynamic_libs("c2pa"),
    datas=[
        *collect_data_files("grainscope_resources"),
        *collect_data_files("skimage.data", includes=["rocket.jpg"]),
        *(entry for name in versions() if name not in ("grainscope", "python") for entry in copy_metadata(name)),
    ],
    hiddenimports=["kernel_cache", "skimage.data", *(module for name in BY_NAME for module in collect_submodules(name))],
    excludes=["tkinter", "pyqtgraph.examples", "pyqtgraph.opengl", "PySide6.QtQml", "PySide6.QtQuick"],
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
)


def wanted(name):
    path = Path(name)
    if path.parent == Path("skimage/data"):  # Of its sample pictures, only the demo's.
        return path.suffix == ".pyi" or path.name == "rocket.jpg"
    library = path.name.startswith(UNUSED_LIBRARIES) and not path.parent.name.endswith(".libs")
    unused = {path.parent.name, path.stem}.intersection(UNUSED_PLUGINS) and "plugins" in path.parts
    return not unused and not library and "translations" not in path.parts


binaries = [entry for entry in analysis.binaries if wanted(entry[0])]
datas = [entry for entry in analysis.datas if wanted(entry[0])]
(WORK / "binaries.json").write_text(json.dumps([source for _, source, _ in binaries]), encoding="utf-8")


def program(name, console):
    return EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=ICON, upx=False)


archive = PYZ(analysis.pure)
programs = [program("grainscope", console=sys.platform != "darwin")]
if sys.platform == "win32":  # There, a program either has a console or never gets one.
    programs.append(program("grainscope-window", console=False))
folder = COLLECT(*programs, binaries, datas, name="grainscope", upx=False)
if sys.platform == "darwin":
    BUNDLE(folder, name="Grainscope.app", icon=ICON, version=__version__, bundle_identifier="grainscope")
