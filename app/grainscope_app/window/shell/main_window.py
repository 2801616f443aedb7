"""The window: it puts the parts together, and gives the commands that no part owns."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QMessageBox, QStackedWidget

from grainscope.case import Review, Role
from grainscope.detectors.contract import Detector
from grainscope.runtime.text import counted, visible
from grainscope_app.window import evidence
from grainscope_app.window.controllers.batch import Batch
from grainscope_app.window.controllers.case_files import CaseFiles
from grainscope_app.window.controllers.exporting import Exporter
from grainscope_app.window.controllers.notebook import Notebook, split_tags
from grainscope_app.window.controllers.reviewing import Reviewing
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.controllers.worker import stop_all_work
from grainscope_app.window.dialogs.form import TextDialog
from grainscope_app.window.dialogs.help import DetectorHelp, about_sheet, shortcut_sheet
from grainscope_app.window.dialogs.run_settings import RunSettingsDialog
from grainscope_app.window.dialogs.selftest import SelftestSheet
from grainscope_app.window.dialogs.waiting import TaskRunner
from grainscope_app.window.evidence.left_out import show_left_out
from grainscope_app.window.shell import layout
from grainscope_app.window.shell.commands import Actions, Need
from grainscope_app.window.shell.drop_target import local_path
from grainscope_app.window.shell.libraries import load_libraries
from grainscope_app.window.shell.start_screen import StartScreen
from grainscope_app.window.shell.status import Status
from grainscope_app.window.shell.workspace import Workspace
from grainscope_app.window.widgets.parts import show_message
from grainscope_app.window.widgets.theme import DARK, LIGHT, apply_theme


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._leaving = False
        self.commands = Actions(self)
        self.session, self.tasks = Session(self), TaskRunner(self)
        self.batch, self.notebook = Batch(self.session), Notebook(self.session, self.tasks)
        self.files = CaseFiles(self, self.session, self.batch, self.tasks, self.notebook, self.commands)
        self.exporter = Exporter(self, self.session, self.tasks)
        self.start = StartScreen(self.commands)
        self.workspace = Workspace(self.session, self.batch, self.notebook, self.commands)
        self.status = Status(self.batch, self.commands)
        self._faces = QStackedWidget()
        self._faces.addWidget(self.start)
        self._faces.addWidget(self.workspace)
        self.setCentralWidget(self._faces)
        self.setStatusBar(self.status)
        self._connect()
        self.commands.bind(self._handlers())
        self.commands.bind(Reviewing(self, self.session, self.notebook, self.tasks, self.workspace.selected).handlers())
        layout.restore(self, self.workspace, self.commands)
        self._refresh()

    def open_paths(self, paths: Sequence[Path]) -> None:
        self.files.open_paths(paths)

    def _connect(self) -> None:
        session, workspace, examine = self.session, self.workspace, self.workspace.examine
        session.problem.connect(lambda message: show_message(self, "Grainscope", message, error=True))
        session.closing.connect(self._close_dialogs)
        session.written.connect(lambda change: self._name_case() if change.kind == "details" else None)
        session.case_changed.connect(self._name_case)
        for changed in (session.case_changed, session.exhibit_changed, workspace.changed, self.batch.changed):
            changed.connect(self._refresh)
        self.workspace.working_as.changed.connect(self._refresh)
        self.notebook.history.indexChanged.connect(self._refresh)
        self.start.chosen.connect(self.files.open_case)
        self.files.saved.connect(self._name_case)
        self.files.saved.connect(self._refresh)
        self.files.saved.connect(workspace.exhibits.reread)
        self.files.saved.connect(self.start.refresh)
        self.files.told.connect(self.status.tell)
        self.files.examine_wanted.connect(partial(workspace.show_page, "examine"))
        for exported in (self.exporter.exported, workspace.report.exported):
            exported.connect(lambda path: self.status.tell(f"Exported {path}"))
        for page in (examine, workspace.compare):
            page.viewing.pointed.connect(self.status.show_pixel)
        examine.layers.export_wanted.connect(
            lambda key: self.commands.guarded(partial(self.exporter.export_layer, examine.examination, key))
        )
        examine.findings.help_wanted.connect(self._show_detectors)

    def _handlers(self) -> dict[str, Callable[[], object]]:
        session, workspace, commands = self.session, self.workspace, self.commands
        return {
            "export-places": lambda: self.exporter.export_places(workspace.exhibits),
            "export-list": lambda: self.exporter.export_list(workspace.exhibits),
            "export-view": lambda: self.exporter.export_view(
                workspace.viewer.in_sight, session.exhibit if workspace.page == "examine" else None
            ),
            "export-layer": lambda: self.exporter.choose_layer(workspace.examine.examination),
            "quit": self.close,
            "undo": self.notebook.undo,
            "redo": self.notebook.history.redo,
            **{each.value: partial(self._review, each) for each in Review},
            "tag": self._ask_for_tags,
            "details": lambda: evidence.edit_details(self, session.case),
            "intake": lambda: evidence.show_intake(self, session.case, workspace.selected()[0]),
            "left-out": lambda: show_left_out(self, session.case, None if self.batch.busy else self.batch.take_in),
            "log": lambda: evidence.show_log(self, session.case),
            "verify": lambda: evidence.verify_case(self, session.case),
            "pack": lambda: evidence.pack_case(self, session.case),
            "analyse": self.batch.analyse_pending,
            "retry": partial(self.batch.analyse_pending, retry=True),
            "new-run": partial(self._with_detectors, self._ask_for_settings),
            "pause": lambda: self.batch.pause(not self.batch.paused),
            "cancel": self.batch.cancel,
            "light": lambda: apply_theme(LIGHT if commands["light"].isChecked() else DARK),
            "detectors": self._show_detectors,
            "shortcuts": lambda: shortcut_sheet(self).show(),
            "selftest": lambda: SelftestSheet(self).show(),
            "about": lambda: about_sheet(self).show(),
        }

    def _refresh(self) -> None:
        case, history = self.session.opened, self.notebook.history
        self._faces.setCurrentWidget(self.workspace if case else self.start)
        self.status.setVisible(case is not None)
        if case is None:
            self.commands.offer(Need.NOTHING)
            return
        facts = {
            Need.CASE: True,
            Need.WRITABLE: self.session.writable,
            Need.EXAMINER: self.workspace.working_as.role is Role.EXAMINER,
            Need.REVIEWER: self.workspace.working_as.role is Role.REVIEWER,
            Need.UNSAVED: case.is_temporary,
            Need.BUSY: self.batch.busy,
            Need.UNDO: history.canUndo(),
            Need.REDO: history.canRedo(),
        }
        self.commands.offer(self.workspace.holding() | Need.of(facts))
        self.commands["undo"].setText(f"Undo {history.undoText()}".strip())
        self.commands["redo"].setText(f"Redo {history.redoText()}".strip())
        self.workspace.describe_case(self.batch.busy)

    def _name_case(self) -> None:
        """Apart from `_refresh`, which comes many times a second and so must not wait for the database."""
        if (case := self.session.opened) is None:
            self.setWindowTitle("Grainscope")
            return
        details = case.details()
        untitled = "" if case.is_temporary else case.folder.name
        title = "  ·  ".join(filter(None, (details.number, details.title))) or untitled
        self.workspace.title.setText(title)
        self.setWindowTitle(f"{visible(title) or 'Not saved'} — Grainscope".replace("[*]", "[*][*]"))

    def _with_detectors(self, then: Callable[[Mapping[str, Detector]], object]) -> None:
        self.tasks.run("Loading the tests…", load_libraries, then)

    def _show_detectors(self, first: str = "") -> None:
        self._with_detectors(lambda detectors: DetectorHelp(self, detectors, first).show())

    def _ask_for_settings(self, detectors: Mapping[str, Detector]) -> None:
        exhibits, selected = self.workspace.exhibits, self.workspace.selected()
        these = (
            self.session.case.exhibits.get(selected[0]).title if len(selected) == 1 else f"{len(selected):,} selected"
        )
        listed = [each.id for each in exhibits.listed()]
        scopes = {these: selected} | ({f"All listed: {exhibits.tally}": listed} if len(listed) > len(selected) else {})
        RunSettingsDialog(self, detectors, scopes, self.batch.analyse).open()

    def _review(self, status: Review) -> None:
        self.notebook.review(self.workspace.selected(), status)

    def _ask_for_tags(self) -> None:
        selected = self.workspace.selected()

        def add(text: str) -> None:
            self.notebook.review(selected, retag=lambda tags: tuple(dict.fromkeys((*tags, *split_tags(text)))))

        explanation = "Separate tags with commas. To remove one, edit it under Examine, Notes."
        TextDialog(self, f"Tag {counted(len(selected), 'exhibit')}", explanation, "Add", "Tags", add).open()

    def _close_dialogs(self) -> None:
        """One that stayed would act on a case that is closed."""
        for dialog in self.findChildren(QDialog):
            if dialog.isVisible() and not isinstance(dialog, QMessageBox):
                dialog.close()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        flicker = self.commands["flicker"]
        if event.key() == flicker.shortcut()[0].key() and not event.isAutoRepeat():  # type: ignore[index]
            flicker.setChecked(False)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # Never a move: a file manager would delete the source.
            event.accept()

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [local_path(url) for url in event.mimeData().urls() if url.isLocalFile()]
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.commands.guarded(partial(self.open_paths, paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._leaving and not self.files.may_leave():
            event.ignore()
            self.files.after_leaving(self._leave)
            return
        layout.save(self, self.workspace, self.commands)
        self.hide()
        self.session.switch(None)
        stop_all_work()

    def _leave(self) -> None:
        self._leaving = True
        QTimer.singleShot(0, self, self.close)
