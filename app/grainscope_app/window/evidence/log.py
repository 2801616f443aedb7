"""The log and the chain of custody of the whole case."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QTabWidget, QWidget

from grainscope.case import Case, LogEntry, readable_time
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.evidence.custody import CustodyPanel
from grainscope_app.window.evidence.parts import Dialog
from grainscope_app.window.widgets.parts import GAP, MARGIN, STRETCH, Label, button, column, frame, row
from grainscope_app.window.widgets.table import Table

FOLLOW_INTERVAL = 1000  # Milliseconds between looks for new entries.


class LogDialog(Dialog):
    def __init__(self, parent: QWidget, case: Case) -> None:
        super().__init__(parent, "Log and custody", 1020, 620)
        self._case = case
        self._worker = Worker(self)
        self._last = 0
        self._all: list[tuple[str, ...]] = []
        self.entries = Table("Log entries", ("No.", "Time", "Local", "Who", "What"), (60, 195, 70, 230))
        self.filter = QLineEdit(placeholderText="Filter, such as by E12 or “report”", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter the log")
        self.filter.textChanged.connect(self._list)
        self.head = Label(role="mono", selectable=True)
        self.custody = CustodyPanel(case, None, GAP)
        tabs = QTabWidget()
        tabs.addTab(frame(column(self.filter, self.entries, margin=GAP)), "Log")
        tabs.addTab(self.custody, "Custody")
        footer = row(Label("Last hash", "muted"), self.head, STRETCH, button("Close", self.accept))
        self.clock = Label(role="warning", wrap=True)
        self.clock.hide()
        self.setLayout(column(tabs, self.clock, footer, margin=MARGIN))
        timer = QTimer(self, interval=FOLLOW_INTERVAL)
        timer.timeout.connect(self._follow)
        timer.start()
        self._follow()

    def _follow(self) -> None:
        if not self._worker.busy:
            case, last = self._case, self._last
            self._worker.request(lambda _: _news(case, last), self._append, self.head.setText)

    def _append(self, news: tuple[list[LogEntry], list[str]]) -> None:
        entries, clock_faults = news
        if clock_faults:
            more = f" It happened {len(clock_faults)} times in all." if clock_faults[1:] else ""
            self.clock.setText(clock_faults[0] + more)
            self.clock.show()
        if entries:
            self._last = entries[-1].id
            self.head.setText(entries[-1].hash)
            self._all += [
                (str(each.id), readable_time(each.time), each.utc_offset, each.who, each.summary) for each in entries
            ]
            bar = self.entries.verticalScrollBar()
            place, at_end = bar.value(), bar.value() == bar.maximum()
            self._list()
            self.entries.scrollToBottom() if at_end else bar.setValue(place)

    def _list(self) -> None:
        wanted = self.filter.text().strip().casefold()
        self.entries.show_rows([each for each in self._all if not wanted or wanted in " ".join(each).casefold()])


def _news(case: Case, last: int) -> tuple[list[LogEntry], list[str]]:
    entries = case.log.entries(last)
    return entries, list(case.log.clock_faults().values()) if entries else []


def show_log(parent: QWidget, case: Case) -> LogDialog:
    dialog = LogDialog(parent, case)
    dialog.open()
    return dialog
