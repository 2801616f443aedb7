"""The File panel's first page: observations, what is recorded, origin, times, Content Credentials, the thumbnail."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtWidgets import QLabel, QLayout, QWidget

from grainscope.photo.credentials import CredentialState
from grainscope.photo.summary import FileSummary
from grainscope.runtime.text import capitalised
from grainscope_app.window.file_panel.loading import DIFFERENCE_LIMIT, Shown
from grainscope_app.window.file_panel.parts import facts, show_picture
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, column, frame, row, section

_VERDICTS = {True: "They differ.", False: "They agree.", None: "Part of the photo is missing."}


def overview(shown: Shown, trust_buttons: Sequence[QWidget]) -> QWidget:
    summary = shown.details.summary
    sections = [_observations(summary), _recorded(summary), _origin(summary), *_times(summary)]
    sections += [_credentials(shown, trust_buttons), _thumbnail(shown)]
    return frame(column(*sections, STRETCH, margin=MARGIN, gap=18))


def credential_facts(shown: Shown) -> list[tuple[str, str]]:
    return [*shown.details.credentials.facts, ("Trust list", shown.trust_list)]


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
        ("Position", str(summary.position or "")),
    ]
    nothing = Label("No camera, software or position.", "muted", wrap=True)
    return section("As the metadata records it", facts(pairs) if any(value for _, value in pairs) else nothing)


def _origin(summary: FileSummary) -> QLayout:
    parts = [
        column(Label(capitalised(each.words), "strong", wrap=True), Label(each.basis, "muted", wrap=True), gap=1)
        for each in summary.origins
    ] or [column(Label("Grainscope knows no camera or program that builds files so.", "muted", wrap=True))]
    if summary.name_suggests:
        parts.append(column(Label(f"Apart from that, it is {summary.name_suggests}.", "small", wrap=True)))
    return section("How it is built", *parts)


def _times(summary: FileSummary) -> list[QLayout]:
    """Each different time once, with the places that record it."""
    places: dict[str, list[str]] = {}
    for time in summary.times:
        places.setdefault(time.text, []).append(time.source)
    parts = [
        column(Label(text, "small", wrap=True, selectable=True), Label("; ".join(sources), "muted", wrap=True), gap=1)
        for text, sources in places.items()
    ]
    return [section("Recorded times", *parts)] if parts else []


def _thumbnail(shown: Shown) -> QLayout:
    title, comparison = "Embedded thumbnail", shown.details.thumbnail
    if comparison is None or shown.difference is None:
        return section(title, Label("The file has none that can be compared.", "muted", wrap=True))
    pair = row(_captioned("Thumbnail", comparison.thumbnail), _captioned("Photo", comparison.photo), STRETCH)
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
    lower = row(_captioned("Difference", shown.difference))
    lower.addLayout(verdict, 1)
    return section(title, pair, lower)


def _captioned(name: str, pixels: NDArray[np.uint8]) -> QLayout:
    label = QLabel()
    show_picture(label, name, pixels)
    return column(label, Label(name, "muted"), STRETCH, gap=2)


def _credentials(shown: Shown, buttons: Sequence[QWidget]) -> QLayout:
    credentials = shown.details.credentials
    if credentials.state is CredentialState.NONE:
        return section("Content Credentials", Label(credentials.meaning, "muted", wrap=True))
    parts: list[QWidget | QLayout] = [
        Label(capitalised(credentials.words), "strong", wrap=True),
        Label(credentials.meaning, "small", wrap=True),
        facts(credential_facts(shown)),
    ]
    if shown.trust_problem:
        parts.append(Label(shown.trust_problem, "warning", wrap=True))
    return section("Content Credentials", *parts, row(*buttons, STRETCH))
