"""From content to PDF. The content reaches typst as data, so nothing in it is ever read as markup or code."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import typst

from grainscope.case.errors import writing_to
from grainscope.errors import GrainscopeError
from grainscope.report.glyphs import FONTS, TEMPLATE, printable

Content = dict[str, Any]
"""JSON values, `Prose` and `Asset`s, in the shape that the template reads."""


@dataclass(frozen=True)
class Prose:
    """Text that keeps its line breaks."""

    text: str


@dataclass(frozen=True)
class Asset:
    """A picture or an attachment. The template is given its path."""

    data: bytes
    suffix: str


def typeset(content: Content, date: datetime) -> bytes:
    with writing_to(Path(tempfile.gettempdir())), tempfile.TemporaryDirectory(prefix="grainscope-") as scratch:
        root = Path(scratch)
        for path in TEMPLATE.glob("*.typ"):
            shutil.copyfile(path, root / path.name)
        (root / "content.json").write_text(json.dumps(_plain(content, root)), encoding="utf-8")
        fonts = typst.Fonts(include_system_fonts=False, include_embedded_fonts=False, font_paths=[FONTS])
        compiler = typst.Compiler(root / "report.typ", root=root, font_paths=fonts, ignore_system_fonts=True)
        try:
            # Tags for screen readers are kept: they cost little, and courts ask for accessible documents.
            pdf = compiler.compile(format="pdf", pdf_standards="a-3b", timestamp=date.replace(microsecond=0))
        except typst.TypstError as error:
            raise GrainscopeError(f"The report could not be typeset ({error.message}).") from error
    assert isinstance(pdf, bytes)
    return pdf + b"\n"  # A signature is appended, and PDF/A wants it to start on a line of its own.


def _plain(value: Any, root: Path) -> Any:
    match value:
        case str():
            return printable(value)
        case Prose():
            return printable(value.text.strip(), lines=True)
        case Asset():
            name = hashlib.sha256(value.data).hexdigest()[:24] + value.suffix
            (root / name).write_bytes(value.data)
            return name
        case Mapping():
            return {key: _plain(each, root) for key, each in value.items()}
        case list() | tuple():
            return [_plain(each, root) for each in value]
    return value
