"""Help: how to read a result, the tests, the shortcuts, and what this program is."""

from collections import defaultdict
from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QGridLayout, QLabel, QLayout, QListWidget, QWidget

from grainscope import __version__
from grainscope.decision import error_rates
from grainscope.detectors.contract import Detector
from grainscope.model.condition import Condition
from grainscope_app.window.dialogs.reading_results import PAGES
from grainscope_app.window.shell.commands import MENUS, MOUSE, Submenu, commands_in
from grainscope_app.window.widgets.icons import application_icon
from grainscope_app.window.widgets.parts import STRETCH, Label, button, column, frame, row, scrolling

ABOUT = (
    "Grainscope shows where a photo's camera traces are inconsistent. It reports observations; only the examiner "
    "states an opinion. It never changes the files you add, and opens no network connection.\n\n"
    "Free software under the MIT licence. It uses Qt through PySide6 (LGPL 3), the Inter typeface (SIL Open Font "
    "License) and Lucide icons (ISC)."
)


class Sheet(QDialog):
    """Something to read, beside the window."""

    def __init__(self, parent: QWidget, title: str, content: QLayout) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.buttons = row(STRETCH, button("Close", self.reject))
        self.setLayout(column(content, self.buttons, margin=20, gap=16))


class DetectorHelp(Sheet):
    def __init__(self, parent: QWidget, detectors: Mapping[str, Detector], first: str = "") -> None:
        self.list, self.page = QListWidget(), scrolling()
        super().__init__(parent, "Results and tests", row(self.list, self.page, gap=20))
        self.resize(900, 620)
        self.list.setAccessibleName("Tests")
        self.list.setFixedWidth(250)
        self.list.setSpacing(2)
        self.list.setWordWrap(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._detectors = list(detectors.values())
        self.list.addItems([*PAGES, *(each.title for each in self._detectors)])
        self.list.currentRowChanged.connect(self._turn_to)
        self.list.setCurrentRow(len(PAGES) + list(detectors).index(first) if first in detectors else 0)

    def _turn_to(self, place: int) -> None:
        if place < len(PAGES):
            title, sections = list(PAGES.items())[place]
            self._show(title, "How to read a result", sections)
        else:
            self._describe(self._detectors[place - len(PAGES)])

    def _describe(self, detector: Detector) -> None:
        kind = (
            "A test with measured error rates"
            if detector.calibrated
            else "A comparison method: its map is never a finding"
        )
        measured = {each: rate for each in Condition if (rate := error_rates.lookup(each, detector.name))}
        rates = "\n\n".join(error_rates.sentence(each, detector.name) for each in measured)
        sections = {
            "How it works": detector.method,
            "Limits": detector.limits,
            "Measured error rates": rates or "None has been measured.",
            "What they were measured on": " ".join(dict.fromkeys(rate.corpus for rate in measured.values())),
            "References": "\n\n".join(detector.references),
        }
        self._show(detector.title, f"{kind}. Short name: {detector.name}", sections)

    def _show(self, heading: str, subheading: str, sections: Mapping[str, str]) -> None:
        page = column(
            column(Label(heading, "heading", wrap=True), Label(subheading, "muted"), gap=2),
            *(
                column(Label(title, "section"), Label(text, wrap=True, selectable=True), gap=4)
                for title, text in sections.items()
                if text
            ),
            STRETCH,
            gap=16,
        )
        page.setContentsMargins(0, 0, 8, 0)
        self.page.setWidget(frame(page))


def shortcut_sheet(parent: QWidget) -> Sheet:
    groups: dict[str, list[tuple[str, str]]] = defaultdict(list, {"On the photo": list(MOUSE)})
    for menu, listed in MENUS.items():
        for entry in listed:
            for each in commands_in([entry]):
                if each.keys:
                    keys = QKeySequence(each.keys[0]).toString(QKeySequence.SequenceFormat.NativeText)
                    groups[entry.title if isinstance(entry, Submenu) else menu.replace("&", "")].append(
                        (each.name, keys)
                    )
    stacks = [QGridLayout() for _ in range(3)]
    for title, entries in sorted(groups.items(), key=lambda group: -len(group[1])):
        stack = min(stacks, key=QGridLayout.rowCount)
        stack.setVerticalSpacing(3)
        stack.setHorizontalSpacing(16)
        stack.addWidget(Label(title, "strong"), stack.rowCount(), 0)
        for name, keys in entries:
            line = stack.rowCount()
            stack.addWidget(Label(name), line, 0)
            stack.addWidget(Label(keys, "muted"), line, 1, Qt.AlignmentFlag.AlignRight)
        stack.setRowMinimumHeight(stack.rowCount(), 10)
    return Sheet(parent, "Shortcuts", row(*(column(stack, STRETCH) for stack in stacks), gap=36))


def about_sheet(parent: QWidget) -> Sheet:
    emblem = QLabel()
    emblem.setPixmap(application_icon().pixmap(72))
    words = Label(ABOUT, wrap=True)
    words.setFixedWidth(400)
    text = column(Label("Grainscope", "title"), Label(f"Version {__version__}", "muted"), words)
    return Sheet(parent, "About Grainscope", row(column(emblem, STRETCH), text, gap=20))
