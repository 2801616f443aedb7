"""The File panel's page on how the file is coded and laid out."""

from collections.abc import Callable, Iterator

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QWidget

from grainscope.photo import JpegCoding
from grainscope.photo.structure import Structure
from grainscope.photo.trailer import Trailer
from grainscope_app.window.file_panel.loading import Shown
from grainscope_app.window.file_panel.parts import facts
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, ElidedLabel, Label, button, column, frame, row, section

PARTS_LISTED = 60
_COMPONENTS = {
    "YCbCr": ("luminance", "blue chroma", "red chroma"),
    "RGB": ("red", "green", "blue"),
    "CMYK": ("first", "second", "third", "fourth"),
    "grey": ("luminance",),
}


def structure_page(shown: Shown, show_bytes: Callable[[], object]) -> QWidget:
    structure = shown.details.evidence.structure
    sections: list[QLayout] = [section("Coding", facts(shown.facts))]
    sections.append(row(button("Show bytes and strings", show_bytes), STRETCH))
    if structure.parts:
        sections += [section("Parts, in order", _parts(structure)), _trailer(shown.details.evidence.trailer)]
    if shown.coding:
        sections += _tables(shown.coding)
    return frame(column(*sections, STRETCH, margin=MARGIN, gap=18))


def _parts(structure: Structure) -> QLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(8)
    grid.setVerticalSpacing(2)
    grid.setColumnStretch(1, 1)
    right = Qt.AlignmentFlag.AlignRight
    grid.addWidget(Label("Offset", "muted"), 0, 2, right)
    grid.addWidget(Label("Bytes", "muted"), 0, 3, right)
    for line, part in enumerate(structure.parts[:PARTS_LISTED], 1):
        grid.addWidget(Label(part.name, "small"), line, 0)
        grid.addWidget(ElidedLabel(part.role, "muted"), line, 1)
        grid.addWidget(Label(f"{part.start:,}", "small"), line, 2, right)
        grid.addWidget(Label(f"{part.size:,}", "small"), line, 3, right)
    if (more := len(structure.parts) - PARTS_LISTED) > 0:
        grid.addWidget(Label(f"and {more:,} more", "muted"), PARTS_LISTED + 1, 0, 1, 4)
    return grid


def _trailer(trailer: Trailer | None) -> QLayout:
    words = f"{trailer.size:,} bytes from offset {trailer.start:,}: {trailer.content}." if trailer else "Nothing."
    return section("After the end of the image", Label(words, "small", wrap=True, selectable=True))


def _tables(coding: JpegCoding) -> Iterator[QLayout]:
    """Each different table once, under the names of the components that use it."""
    users: dict[bytes, list[str]] = {}
    for name, table in zip(_COMPONENTS[coding.colour_model], coding.tables, strict=False):
        users.setdefault(table.tobytes(), []).append(name)
    for steps, names in users.items():
        table = np.frombuffer(steps, np.int32).reshape(8, 8)
        text = "\n".join(" ".join(f"{step:3d}" for step in line) for line in table)
        yield section(f"Quantisation: {', '.join(names)}", Label(text, "mono", selectable=True))
