"""Empty libraries in the place of those that a wheel links to and Grainscope never calls.

The system will not load libheif or FFmpeg without the encoders x264 and x265, which are under the GPL. A stand-in
has the names of the original's functions and none of its code: each returns zero, or an empty text.
"""

import subprocess
import sys
from pathlib import Path

# By the start of the file's name, the start of its functions' names.
_EVERYWHERE = {
    "libx264": "x264_",
    "libx265": "x265_",
    "libSvtAv1Enc": "svt_",
    "libvmaf": "vmaf_",
    "libvpl": "MFX",
    "libvpx": "vpx_",  # FFmpeg has decoders of its own for VP8 and VP9, and prefers them.
    "libscipy_openblas-": "scipy_",  # SciPy's, not numpy's. Without scipy.linalg it serves only ellipsoidal harmonics.
}
_ON_LINUX = {
    # For the screen, the sound card and the network; and FFmpeg's filters.
    "av.libs": {
        "libxcb": "xcb_",
        "libXau": "Xau",
        "libdrm": "drm",
        "libasound": "snd_",
        "libgnutls": "gnutls_",
        "libavfilter": "av",
    },
    "pillow.libs": {"libxcb": "xcb_", "libXau": "Xau"},
    "imagecodecs.libs": {"libaom": "aom_"},  # AVIF is decoded by dav1d.
    # OpenCV's own FFmpeg, and its codec for AVIF. It reads no file for Grainscope.
    "opencv_python_headless.libs": {
        **dict.fromkeys(("libavcodec", "libavformat", "libavutil"), "av"),
        "libswscale": "sws",
        "libaom": "aom_",
    },
}
# On macOS, OpenCV's own FFmpeg is built under the GPL.
_OF_OPENCV_ON_MACOS = dict.fromkeys(("libavcodec", "libavformat", "libavutil", "libavdevice"), "av") | {
    "libswscale": "sws"
}


def is_replaced(library: Path) -> bool:
    return _prefix(library) is not None


def stand_in(library: Path, folder: Path) -> Path | None:
    """Built in `folder`, if this library is one of those to replace."""
    if (prefix := _prefix(library)) is None:
        return None
    (folder := folder / library.parent.name).mkdir(parents=True, exist_ok=True)
    made, source, script = (folder / name for name in (library.name, "empty.c", "versions.map"))
    exports = {name: version for name, version in _exports(library).items() if name.startswith(prefix)}
    exported = "__declspec(dllexport) " * (sys.platform == "win32")
    results = {name: '""' if name.endswith(("_configuration", "_license")) else "0" for name in exports}
    source.write_text(
        "".join(f"{exported}void *{name}(void) {{ return {results[name]}; }}\n" for name in exports), "ascii"
    )
    if sys.platform == "win32":  # In two steps, because Wine cannot lock the cache that `zig cc` keeps.
        compiled = source.with_suffix(".obj")
        zig("clang", "--target=x86_64-windows-gnu", "-O1", "-c", "-o", compiled, source)
        zig("lld-link", "-lldmingw", "-dll", "-noentry", "-nodefaultlib", f"-out:{made}", compiled)
        return made
    if sys.platform == "darwin":
        options = [f"-Wl,-install_name,@rpath/{library.name}", "-Wl,-headerpad_max_install_names"]
        options += [f"-Wl,-{kind}_version,999.0" for kind in ("compatibility", "current")]
    else:
        options = ["-nostdlib", f"-Wl,-soname,{library.name}"]
        if versions := sorted(set(exports.values()) - {""}):
            members = {each: " ".join(f"{name};" for name in exports if exports[name] == each) for each in versions}
            script.write_text("".join(f"{each} {{ global: {members[each]} }};\n" for each in versions), "ascii")
            options.append(f"-Wl,--version-script,{script}")
    zig("cc", "-shared", "-s", "-O1", *options, "-o", made, source)
    return made


def zig(*arguments: str | Path) -> None:
    """A C compiler that pip installs, on every system."""
    subprocess.run([sys.executable, "-m", "ziglang", *arguments], check=True)


def _prefix(library: Path) -> str | None:
    unused = _EVERYWHERE | (_ON_LINUX.get(library.parent.name, {}) if sys.platform == "linux" else {})
    if library.parts[-3:-1] == ("cv2", ".dylibs"):
        unused = _OF_OPENCV_ON_MACOS
    return next((prefix for name, prefix in unused.items() if library.name.startswith(name)), None)


def _exports(library: Path) -> dict[str, str]:
    """Each name, with its version where the system has such."""
    if sys.platform == "win32":
        import pefile

        with pefile.PE(str(library), fast_load=True, max_symbol_exports=1 << 16) as file:
            file.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_EXPORT"]])
            return {each.name.decode(): "" for each in file.DIRECTORY_ENTRY_EXPORT.symbols if each.name}
    options = ["-gU"] if sys.platform == "darwin" else ["--dynamic", "--defined-only"]
    lines = subprocess.run(["nm", *options, library], capture_output=True, text=True, check=True).stdout.splitlines()
    lines.sort(key=lambda line: "@@" in line)  # Of a name's versions, the current one is kept.
    names = (line.split()[-1].removeprefix("_" * (sys.platform == "darwin")).partition("@") for line in lines)
    return {name: version.lstrip("@") for name, _, version in names}
