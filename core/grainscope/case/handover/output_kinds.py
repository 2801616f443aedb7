"""How each kind of file that leaves a case is known again, so that only its like replaces it."""

import mmap
import re
import zipfile
from pathlib import Path

from grainscope.runtime.outputs import Output

SOFTWARE = "Grainscope"
"""An exported PNG names it under the key `Software`."""
_HEAD = 4096
# In the XMP packet, which PDF/A leaves uncompressed.
_REPORT_TITLE = re.compile(rb", revision \d+</rdf:li></rdf:Alt></dc:title>")
_LIST_START = re.compile(rb'(\xef\xbb\xbf)?"label","name","sha256",|\[\s*{\s*"label": "E\d+",\s*"name": |\[\]\Z')


def _is_report(path: Path) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data[:5] == b"%PDF-" and data.find(b"<xmp:CreatorTool>Typst") > 0 and bool(_REPORT_TITLE.search(data))


def _is_bag(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            top = names[0].partition("/")[0] if names else ""
            with archive.open(f"{top}/bag-info.txt") as info:
                ours = f"Bag-Software-Agent: {SOFTWARE} ".encode() in info.read(1 << 16)
            return ours and all(name.startswith(f"{top}/") for name in names)
    except (zipfile.BadZipFile, KeyError, RuntimeError):
        return False


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD)


REPORT = Output("a Grainscope report", _is_report)
BAG = Output("a Grainscope hand-over bag", _is_bag)
LIST = Output("a list of exhibits from Grainscope", lambda path: bool(_LIST_START.match(_head(path))))
PICTURE = Output("a picture exported by Grainscope", lambda path: f"tEXtSoftware\0{SOFTWARE}".encode() in _head(path))
