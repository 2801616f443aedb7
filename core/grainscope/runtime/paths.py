"""Paths that Windows would refuse or misread: long ones, names of devices, and names that end in a dot or a space."""

import os
import re
from pathlib import Path, PureWindowsPath

LONGEST_PLAIN = 247
"""Characters in the path of a folder that Windows makes, unless an administrator has lifted the limit."""
LONGEST_NAME = 255
_VERBATIM = "\\\\?\\"
_DEVICE = re.compile(r"(CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[1-9¹²³]) *(\..*)?", re.IGNORECASE | re.DOTALL)


def is_device(name: str) -> bool:
    """Whether Windows takes this name for a device, in any folder."""
    return _DEVICE.fullmatch(name) is not None


def is_misread(name: str) -> bool:
    """Whether Windows would open something else under this name: for `a.jpg.` it opens `a.jpg`."""
    return is_device(name) or (name != ".." and name.endswith((".", " ")))


def reachable(path: Path, room: int = 0) -> Path:
    """The form under which to open `path`, or what lies up to `room` characters below it. Not for showing."""
    return Path(verbatim(str(path.absolute()), room) or path) if os.name == "nt" else path


def verbatim(absolute: str, room: int = 0) -> str | None:
    """A Windows path in the form that is passed to the file system as it stands. None if it needs no such form."""
    path = PureWindowsPath(absolute)
    fits = len(absolute.encode("utf-16-le", "surrogatepass")) // 2 + room <= LONGEST_PLAIN
    if absolute.startswith((_VERBATIM, "\\\\.\\")) or not path.is_absolute():
        return None
    if fits and not any(map(is_misread, path.parts[1:])):
        return None
    names: list[str] = []
    for name in path.parts[1:]:
        names = names[:-1] if name == ".." else [*names, name]
    anchor = f"UNC{path.anchor[1:]}" if path.anchor.startswith("\\\\") else path.anchor
    return _VERBATIM + anchor + "\\".join(names)


def real_path(path: Path | str) -> Path:
    """With its links followed, as far as the system can say: not every file system on Windows can."""
    try:
        return Path(os.path.realpath(path))
    except OSError:
        whole = Path(os.path.abspath(path))  # noqa: PTH100  `resolve` is what failed.
        return real_path(whole.parent) / whole.name if whole.name else whole
