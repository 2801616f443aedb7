"""The File panel's first page: observations, what is recorded, the thumbnail and Content Credentials."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel, QLayout, QWidget

from grainscope.photo.credentials import CredentialState
from grainscope.photo.summary import FileSummary
from grainscope_app.window.file_panel.loading import DIFFERENCE_LIMIT, Shown
from grainscope_app.window.file_panel.parts import facts
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, column, frame, row, section

PICTURE_WIDTH, PICTURE_HEIGHT = 132, 110
_VERDICTS = {True: "They differ.", False: "They agree.", None: "Part of the photo is missing."}


def overview(shown: Shown, trust_buttons: Sequence[QWidget]) -> QWidget:
    summary = shown.details.summary
    sections = [_observations(summary), _recorded(summary), _thumbnail(shown), _credentials(shown, trust_buttons)]
    return frame(column(*sections, STRETCH, margin=MARGIN, gap=18))


def credential_facts(shown: Shown) -> list[tuple[str, str]]:
    credentials = shown.details.credentials
    return [
        ("Signer", credentials.signer),
        ("Signed", credentials.signed),
        ("Made with", credentials.generator),
        ("Declares", "\n".join(credentials.actions)),
        ("Problems", "\n".join(credentials.problems)),
        ("Address", credentials.address),
        ("Trust list", shown.trust_list),
    ]


def _observations(summary: FileSummary) -> QLayout:
    cards = [
        frame(
            column(
                Label(each.title, "strong", wrap=True),
                Label(each.statement, "small", wrap=True, selectable=True),
                margin=10,
                gap=4,
            ),
            "card",
        )
        for each in summary.observations
    ]
    remark = "These are about the file, and are not findings." if cards else "Nothing to remark about the file."
    return section("Observations", *cards, Label(remark, "muted", wrap=True))


def _recorded(summary: FileSummary) -> QLayout:
    pairs = [
        ("Camera", summary.camera),
        ("Software", summary.software),
        ("Taken", summary.taken),
        ("Digitised", summary.digitised if summary.digitised != summary.taken else ""),
        ("Changed", summary.modified if summary.modified != summary.taken else ""),
        ("Position", str(summary.position or "")),
    ]
    nothing = Label("No camera, software, date or position.", "muted", wrap=True)
    return section("As the metadata records it", facts(pairs) if any(value for _, value in pairs) else nothing)


def _thumbnail(shown: Shown) -> QLayout:
    title, comparison = "Embedded thumbnail", shown.details.thumbnail
    if comparison is None or shown.difference is None:
        return section(title, Label("The file has none that can be compared.", "muted", wrap=True))
    pair = row(_picture("Thumbnail", comparison.thumbnail), _picture("Photo", comparison.photo), STRETCH)
    if comparison.differs is None:  # The missing part upsets the matching of tones, so the rest would light up too.
        return section(title, pair, Label(_VERDICTS[None], "strong", wrap=True))
    verdict = column(
        Label(_VERDICTS[comparison.differs], "strong", wrap=True),
        Label(
            f"The difference runs from black (none) to yellow ({DIFFERENCE_LIMIT} levels or more), "
            "once the two are lined up.",
            "muted",
            wrap=True,
        ),
        STRETCH,
        gap=4,
    )
    lower = row(_picture("Difference", shown.difference))
    lower.addLayout(verdict, 1)
    return section(title, pair, lower)


def _picture(name: str, pixels: NDArray[np.uint8]) -> QLayout:
    rows, columns = pixels.shape[:2]
    data = pixels.tobytes()
    label = QLabel()
    ratio = label.devicePixelRatioF()
    pixmap = QPixmap.fromImage(QImage(data, columns, rows, 3 * columns, QImage.Format.Format_RGB888).copy()).scaled(
        round(PICTURE_WIDTH * ratio),
        round(PICTURE_HEIGHT * ratio),
        Qt.AspectRatioMode.KeepAspectRatio,
        Qt.TransformationMode.SmoothTransformation,
    )
    pixmap.setDevicePixelRatio(ratio)
    label.setPixmap(pixmap)
    label.setFixedWidth(PICTURE_WIDTH)
    label.setAccessibleName(name)
    return column(label, Label(name, "muted"), STRETCH, gap=2)


def _credentials(shown: Shown, buttons: Sequence[QWidget]) -> QLayout:
    state = shown.details.credentials.state
    if state is CredentialState.NONE:
        return section("Content Credentials", Label(state.meaning, "muted", wrap=True))
    parts: list[QWidget | QLayout] = [
        Label(state.words.capitalize(), "strong", wrap=True),
        Label(state.meaning, "small", wrap=True),
        facts(credential_facts(shown)),
    ]
    if shown.trust_problem:
        parts.append(Label(shown.trust_problem, "warning", wrap=True))
    return section("Content Credentials", *parts, row(*buttons, STRETCH))
