"""From content to PDF. The content reaches typst as data, so nothing in it is ever read as markup or code."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, cast

import typst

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
    """An SVG picture or an attachment. The template is given its name among the inputs."""

    text: str


def typeset(content: Content, date: datetime) -> bytes:
    """All in memory, so that no picture of the evidence is left on a disk, however the program ends."""
    files = {path.name: path.read_bytes() for path in TEMPLATE.glob("*.typ")}
    # As inputs and not as files, which typst would parse as its own code, at ten times their size in memory.
    inputs: dict[str, str] = {}
    inputs["content"] = json.dumps(_plain(content, inputs, {}))
    files["main.typ"] = files.pop("report.typ")
    fonts = typst.Fonts(include_system_fonts=False, include_embedded_fonts=False, font_paths=[FONTS])
    compiler = typst.Compiler(cast(Any, files), font_paths=fonts, ignore_system_fonts=True, sys_inputs=inputs)
    inputs.clear()
    try:
        # Tags for screen readers are kept: they cost little, and courts ask for accessible documents.
        pdf = compiler.compile(format="pdf", pdf_standards="a-3b", timestamp=date.replace(microsecond=0))
    except typst.TypstError as error:
        raise GrainscopeError(f"The report could not be typeset ({error.message}).") from error
    assert isinstance(pdf, bytes)
    return pdf + b"\n"  # A signature is appended, and PDF/A wants it to start on a line of its own.


def _plain(value: Any, inputs: dict[str, str], places: dict[str, str]) -> Any:
    """`places` gathers the labels of what is printed once, by its key `once`, in the order of the content."""
    match value:
        case str():
            return printable(value)
        case Prose():
            return printable(value.text.strip(), lines=True)
        case Asset():
            inputs[name := f"asset-{len(inputs)}"] = value.text
            return name
        case {"once": str(key), **rest}:
            marks = {"first": key not in places, "place": places.setdefault(key, f"once-{len(places)}")}
            return _plain(rest, inputs, places) | marks
        case Mapping():
            return {key: _plain(each, inputs, places) for key, each in value.items()}
        case list() | tuple():
            return [_plain(each, inputs, places) for each in value]
    return value
