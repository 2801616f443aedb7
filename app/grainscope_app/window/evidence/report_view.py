"""The Report tab: the examiner's parts and choices beside the pages that they give."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from grainscope.case import Case, Change, OpenItem, open_items
from grainscope.case.review.open_items import NEEDED_PARTS
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.evidence.choosing import ExhibitsPanel
from grainscope_app.window.evidence.details import edit_details
from grainscope_app.window.evidence.issuing import IssuePanel
from grainscope_app.window.evidence.outstanding import FinaliseDialog, OutstandingPanel
from grainscope_app.window.evidence.parts import ask_where, progress_bar
from grainscope_app.window.evidence.preview import Preview
from grainscope_app.window.evidence.writing import WritingPanel
from grainscope_app.window.widgets.parts import (
    ElidedLabel,
    Label,
    button,
    column,
    frame,
    icon_button,
    row,
    scrolling,
    show_message,
)

if TYPE_CHECKING:
    from grainscope.report.figures import FigureCache

SETTLE = 400
"""Milliseconds that the preview waits, so that several quick changes are typeset once."""


class ReportView(QWidget):
    exported = Signal(Path)
    followed = Signal(str, object)
    """As `OutstandingPanel.followed`."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.editor: ReportEditor | None = None
        self._layout = column()
        self.setLayout(self._layout)

    def set_case(self, case: Case | None) -> None:
        self.shutdown()
        if case is not None:
            self.editor = ReportEditor(case)
            self.editor.exported.connect(self.exported)
            self.editor.outstanding.followed.connect(self.followed)
            self._layout.addWidget(self.editor)

    def export(self) -> None:
        if self.editor:
            self.editor.export()

    def export_to(self, path: Path) -> None:
        if self.editor:
            self.editor.export_to(path)

    def shutdown(self) -> None:
        """Save what was typed, and let go of the case."""
        if self.editor:
            self.editor.save()
            self.editor.unsubscribe()
            self.editor.previewer.cancel()
            self.editor.exporter.cancel()
            self.editor.hide()
            self.editor.deleteLater()
            self.editor = None


class ReportEditor(QSplitter):
    exported = Signal(Path)
    _written = Signal(object)

    def __init__(self, case: Case) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._case = case
        self._cache: FigureCache = {}
        self._shown: object = None
        self.previewer, self.exporter = Worker(self), Worker(self)
        self._settle = QTimer(self, singleShot=True, interval=SETTLE)
        self._settle.timeout.connect(self.update_preview)
        self.writing, self.exhibits, self.issue = WritingPanel(case), ExhibitsPanel(case), IssuePanel(case)
        for panel in (self.writing, self.exhibits, self.issue):
            panel.changed.connect(self._settle.start)
        self.issue.letterhead_changed.connect(self._update_now)
        self.outstanding = OutstandingPanel(case)
        self.outstanding.followed.connect(lambda key, _: self._go_to_parts() if key == "parts" else None)
        self._written.connect(self._follow, Qt.ConnectionType.QueuedConnection)
        self.unsubscribe = case.subscribe(
            lambda change: None if change.automatic and not change.is_judgement else self._written.emit(change)
        )
        self.tabs = QTabWidget()
        self.tabs.setMinimumWidth(440)
        self.tabs.addTab(self.writing, "Your text")
        self.tabs.addTab(self.exhibits, "Exhibits")
        self.tabs.addTab(scrolling(self.outstanding), "Still open")
        self.tabs.addTab(self.issue, "Form and signature")
        self.preview = Preview()
        self.status = ElidedLabel(role="muted")
        self.withheld = Label(wrap=True)
        self._notice = frame(column(self.withheld, margin=8), "bar")
        self._notice.hide()
        self.addWidget(self.tabs)
        bars = progress_bar(self.previewer), progress_bar(self.exporter)
        self.addWidget(frame(column(self._tool_bar(), *bars, self._notice, self.preview, gap=0)))
        self.setSizes([660, 700])

    def save(self) -> bool:
        """Returns whether all that was typed is now in the case."""
        self.writing.save()
        self.exhibits.save()
        return not any(field.edited for field in (*self.writing.fields.values(), self.exhibits.opinion))

    def update_preview(self) -> None:
        """Typeset again, if the case or the choices have changed."""
        case, choices, cache = self._case, self.issue.choices(), self._cache
        if not self.isVisible() or (state := (case.log.head(), choices)) == self._shown:
            return
        self._shown = state

        def typeset(progress: Progress) -> tuple[bytes, str]:
            from grainscope.report import preview_report

            return preview_report(case, choices, cache, progress)

        self.exhibits.refresh()
        self.outstanding.refresh()
        self.status.setText("Preparing the preview…")
        self.previewer.request(typeset, lambda answer: self._show(*answer), self._preview_failed)

    def export(self) -> None:
        """Before a final report, the examiner is shown what is still open."""
        self.save()
        if self.issue.final.isChecked():
            case = self._case
            self.exporter.enqueue(lambda _: open_items(case), self._confirm, self._export_failed)
        else:
            self._ask_where()

    def _confirm(self, items: list[OpenItem]) -> None:
        if items:
            FinaliseDialog(self, items, self._ask_where).open()
        else:
            self._ask_where()

    def _ask_where(self) -> None:
        revision = len(self._case.reporting.issued()) + 1
        what = "report" if self.issue.choices().annex else "statement"
        if out := ask_where(self, f"Export the {what}", self._case, f"{what}-{revision}.pdf", "PDF"):
            self.export_to(out)

    def export_to(self, out: Path) -> None:
        self.save()
        case, choices, final = self._case, self.issue.choices(), self.issue.final.isChecked()
        key_file, password = self.issue.key_file, self.issue.password.text()
        self.issue.password.clear()

        def write(progress: Progress) -> str:
            from grainscope.report import export_report, load_key

            key = load_key(key_file, password) if key_file else None
            return export_report(case, out, choices, final, key, progress)

        self.status.setText("Exporting…")
        self.exporter.enqueue(write, lambda _: self._exported(out), self._export_failed)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.update_preview()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self.save()
            if self.previewer.busy:
                self.previewer.cancel()
                self._shown = None

    def _tool_bar(self) -> QWidget:
        self.page = Label(role="muted")
        self.preview.pageNavigator().currentPageChanged.connect(self._show_page)
        fit = icon_button("maximize", "Show whole pages", lambda: self.preview.fit_page(fit.isChecked()))
        fit.setCheckable(True)
        self.export_button = button("Export PDF…", self.export, "download", primary=True)
        stop = button("Cancel export", self._cancel_export)
        stop.hide()
        self.exporter.busy_changed.connect(stop.setVisible)
        self.exporter.busy_changed.connect(self.export_button.setHidden)
        bar = row(
            icon_button("chevron-up", "Previous page", lambda: self.preview.turn(-1)),
            icon_button("chevron-down", "Next page", lambda: self.preview.turn(1)),
            self.page,
            fit,
            icon_button("refresh-cw", "Update the preview", self._update_now),
            self.status,
            button("Case details…", lambda: edit_details(self, self._case).accepted.connect(self._settle.start)),
            self.export_button,
            stop,
            margin=4,
            gap=6,
        )
        bar.setStretchFactor(self.status, 1)
        return frame(bar, "bar")

    def _go_to_parts(self) -> None:
        fields = self.writing.fields
        empty = next((part for part in NEEDED_PARTS if not fields[part].toPlainText().strip()), NEEDED_PARTS[0])
        self.tabs.setCurrentWidget(self.writing)
        self.writing.parts.setCurrentRow(list(fields).index(empty))
        fields[empty].setFocus()

    def _update_now(self) -> None:
        self.save()
        self._shown = None
        self.update_preview()

    def _follow(self, change: Change) -> None:
        self.writing.follow_role()
        self.exhibits.follow()
        self._settle.start()

    def _show(self, pdf: bytes, withheld: str) -> None:
        self.withheld.setText(f"{withheld} To release one, choose it under Exhibits, and then Redact.")
        self._notice.setVisible(bool(withheld))
        self.preview.show_pdf(pdf)
        self.status.setText(f"Draft preview, {counted(self.preview.pages.pageCount(), 'page')}")
        self._show_page()

    def _show_page(self) -> None:
        self.page.setText(f"Page {self.preview.pageNavigator().currentPage() + 1}")

    def _preview_failed(self, message: str) -> None:
        self._shown = None
        self.preview.pages.close()
        self.status.setText(f"No preview. {message}")

    def _exported(self, out: Path) -> None:
        self.issue.final.setChecked(False)
        self.issue.refresh()
        self.status.setText(f"Saved as {out}")
        self.exported.emit(out)

    def _export_failed(self, message: str) -> None:
        self.status.setText("The report was not exported.")
        show_message(self, "The report was not exported", message, error=True)

    def _cancel_export(self) -> None:
        self.exporter.cancel()
        self.status.setText("The export was cancelled.")
