# PyInstaller's recipe for all three systems. build.py runs it, after drawing the icon.
import json
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata

from grainscope.runtime.version import __version__, versions

sys.path.insert(0, SPECPATH)
from slimming import SAMPLE_PICTURES, UNUSED_MODULES, is_unused, slimmed

WORK = Path(workpath).parent
ICON = None if sys.platform == "linux" else str(WORK / "grainscope.png")
# Imported by name at run time, where PyInstaller cannot see it.
BY_NAME = ("grainscope", "grainscope_app", "grainscope_resources", "imagecodecs", "fontTools.ttLib.tables")
# Under the LGPL, so they stay files that a user can replace.
REPLACEABLE = ("py7zr", "bcj", "pyppmd", "inflate64", "multivolumefile")

analysis = Analysis(
    ["start.py"],
    pathex=[SPECPATH],
    binaries=collect_dynamic_libs("c2pa"),
    datas=[
        *collect_data_files("grainscope_resources"),
        *collect_data_files("skimage.data", includes=SAMPLE_PICTURES),
        *(entry for name in versions() if name not in ("grainscope", "python") for entry in copy_metadata(name)),
    ],
    hiddenimports=[
        *("kernel_cache", "skimage.data", "skimage.restoration._denoise"),
        *(module for name in BY_NAME for module in collect_submodules(name, lambda each: not is_unused(each))),
    ],
    excludes=UNUSED_MODULES,
    module_collection_mode=dict.fromkeys(REPLACEABLE, "py"),
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
)
binaries, datas = slimmed(analysis.binaries, analysis.datas, WORK / "slimmed")
kept = {name for name, _, kind in binaries if kind != "SYMLINK"}
sources = [source for name, source, _ in analysis.binaries if name in kept]
(WORK / "binaries.json").write_text(json.dumps(sources), encoding="utf-8")


def program(name, console):
    return EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=ICON, upx=False)


archive = PYZ(analysis.pure)
programs = [program("grainscope", console=sys.platform != "darwin")]
if sys.platform == "win32":  # There, a program either has a console or never gets one.
    programs.append(program("grainscope-window", console=False))
folder = COLLECT(*programs, binaries, datas, name="grainscope", upx=False)
if sys.platform == "darwin":
    BUNDLE(folder, name="Grainscope.app", icon=ICON, version=__version__, bundle_identifier="grainscope")
