"""Making, opening, saving and closing cases, and taking photos in."""

import zipfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from grainscope.case import Case, CaseInUse, Details, Intake, is_case
from grainscope.case.examinations.hash_lists import Listing, apply_list
from grainscope.intake.kinds import CONTAINER_SUFFIXES, SUFFIXES
from grainscope.runtime.outputs import BAG_MARKER
from grainscope.runtime.text import counted, visible
from grainscope.runtime.work import Progress
from grainscope_app.window.controllers.batch import Batch
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.dialogs.new_case import NewCaseDialog
from grainscope_app.window.dialogs.supplier import SupplierDialog
from grainscope_app.window.dialogs.waiting import TaskRunner
from grainscope_app.window.evidence import open_bag
from grainscope_app.window.shell import preferences
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.shell.libraries import load_libraries
from grainscope_app.window.widgets.parts import menu_text, show_message

_PATTERNS = " ".join(f"*{each} *{each.upper()}" for each in SUFFIXES)
FILE_FILTER = f"Photos, video, archives, documents and mail ({_PATTERNS});;All files (*)"
MOST_LISTED = 12  # Names in a message.


class CaseFiles(QObject):
    examine_wanted = Signal()
    """A single photo was opened, to be looked at rather than sorted."""
    saved = Signal()
    told = Signal(str)

    def __init__(
        self, window: QWidget, session: Session, batch: Batch, tasks: TaskRunner, notebook: Notebook, actions: Actions
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._batch, self._tasks = window, session, batch, tasks
        self._notebook, self._recent = notebook, actions.recent
        self._recent.aboutToShow.connect(self._list_recent)
        batch.taken_in.connect(self._report_intake)
        actions.bind(
            {
                "new": lambda: self.after_leaving(self._ask_for_new),
                "open": self._ask_for_case,
                "open-bag": self._ask_for_bag,
                "open-photos": lambda: self._examine(self._ask_for_photos("Examine photos")),
                "demo": lambda: self.after_leaving(self._open_demo),
                "save": self.save,
                "close": lambda: self.after_leaving(lambda: session.switch(None)),
                "add-photos": partial(self._ask_and_add, "", False),
                "add-folder": partial(self._ask_and_add, "", True),
                "add-from": lambda: SupplierDialog(window, self._ask_and_add).open(),
                **{f"hashes-{each}": partial(self._apply_list, each) for each in Listing},
            }
        )

    def _apply_list(self, listing: Listing) -> None:
        if name := QFileDialog.getOpenFileName(self._window, f"A hash list of {listing} files")[0]:
            self._tasks.run(
                "Reading the list…",
                partial(apply_list, self._session.case, Path(name), listing),
                lambda record: self.told.emit(f"The list holds {counted(len(record.facts['matches']), 'exhibit')}."),
            )

    def open_paths(self, paths: Sequence[Path]) -> None:
        """A case or a bag is opened. Anything else joins the open case, or is examined without one."""
        if len(paths) == 1 and is_case(paths[0]):
            self.open_case(paths[0])
        elif len(paths) == 1 and paths[0].suffix.lower() == ".zip":
            (archive,) = paths
            self._tasks.run(
                "Opening the archive…",
                lambda _: _is_bag(archive),
                lambda is_bag: self._open_bag(archive) if is_bag else self._take(paths),
            )
        else:
            self._take(paths)

    def _take(self, paths: Sequence[Path]) -> None:
        if cases := [path for path in paths if is_case(path)]:
            self._complain(f"{cases[0]} is a case. Open it by itself.")
        elif self._session.opened is None:
            self._examine(paths)
        elif self._session.writable:
            self._add(paths)
        else:
            self._complain(self._session.case.read_only)

    def open_case(self, folder: Path) -> None:
        if self._tasks.busy or (self._session.opened and self._session.case.folder == folder.absolute()):
            return

        def job(_: Progress) -> tuple[Case, bool]:
            try:
                return Case.open(folder), False
            except CaseInUse:
                return Case.open(folder, read_only=True), True

        def done(opened: tuple[Case, bool]) -> None:
            self._adopt(opened[0])
            if opened[1]:
                show_message(self._window, "Grainscope", "Another program has this case open, so here it is read-only.")

        self.after_leaving(lambda: self._tasks.run("Opening the case…", job, done, cancellable=False))

    def may_leave(self) -> bool:
        """Whether the case can be closed without losing any of the examiner's work."""
        return self._notebook.flush() and not self._session.has_unsaved_work

    def after_leaving(self, then: Callable[[], object]) -> None:
        """Go on, once the examiner has decided about work that is in no saved case."""
        if self.may_leave():
            then()
            return
        choices = QMessageBox.StandardButton
        box = QMessageBox(self._window)
        box.setWindowTitle("Grainscope")
        if self._session.has_unsaved_work:
            box.setText("Save this work as a case?")
            box.setInformativeText("Your notes and reviews are lost unless it is saved. Your photos are not affected.")
            box.setStandardButtons(choices.Save | choices.Discard | choices.Cancel)
            box.setDefaultButton(choices.Save)
            box.button(choices.Save).clicked.connect(lambda: self.save(then))
        else:
            box.setText("Some of your text could not be saved.")
            box.setInformativeText("Cancel, remove the cause, and close again; or discard the last change to it.")
            box.setStandardButtons(choices.Discard | choices.Cancel)
            box.setDefaultButton(choices.Cancel)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.button(choices.Discard).clicked.connect(lambda: then())
        box.open()

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        case = self._session.case

        def done(_: object) -> None:
            preferences.add_recent_case(case.folder)
            self.saved.emit()
            then()

        def chosen(folder: Path, details: Details) -> None:
            case.set_details(details)
            self._tasks.run("Saving the case…", lambda _: case.save_as(folder), done, cancellable=False)

        NewCaseDialog(self._window, "Save as case", "Save", case.details(), chosen).open()

    def _adopt(self, case: Case) -> None:
        self._session.switch(case)
        if not case.is_temporary:
            preferences.add_recent_case(case.folder)

    def _ask_for_new(self) -> None:
        def chosen(folder: Path, details: Details) -> None:
            self._adopt(Case.create(folder, details))

        NewCaseDialog(self._window, "New case", "Create", Details(), chosen).open()

    def _ask_for_case(self) -> None:
        if name := QFileDialog.getExistingDirectory(
            self._window, "Open a case", preferences.recall("cases folder", "")
        ):
            self.open_case(Path(name))

    def _ask_for_bag(self) -> None:
        if name := QFileDialog.getOpenFileName(self._window, "Open a hand-over bag", "", "Bags (*.zip)")[0]:
            self._open_bag(Path(name))

    def _open_bag(self, bag: Path) -> None:
        if folder := open_bag(self._window, bag):
            self.open_case(folder)

    def _ask_for_photos(self, title: str) -> list[Path]:
        names, _ = QFileDialog.getOpenFileNames(
            self._window, title, "", FILE_FILTER, options=QFileDialog.Option.HideNameFilterDetails
        )
        return [Path(name) for name in names]

    def _ask_for_folder(self, title: str) -> list[Path]:
        return [Path(name)] if (name := QFileDialog.getExistingDirectory(self._window, title)) else []

    def _ask_and_add(self, received_from: str, folder: bool) -> None:
        if folder:
            self._add(self._ask_for_folder("Add a folder, with all that is below it"), received_from)
        else:
            self._add(self._ask_for_photos("Add files"), received_from)

    def _add(self, paths: Sequence[Path], received_from: str = "") -> None:
        if paths:
            self._batch.take_in(paths, received_from)

    def _examine(self, paths: Sequence[Path]) -> None:
        def begin() -> None:
            self._adopt(Case.temporary())
            self._add(paths)
            if len(paths) == 1 and paths[0].is_file() and paths[0].suffix.lower() not in CONTAINER_SUFFIXES:
                self.examine_wanted.emit()

        if paths:
            self.after_leaving(begin)

    def _open_demo(self) -> None:
        def job(progress: Progress) -> Case:
            load_libraries(progress)
            from grainscope.demo import fill_demo_case

            case = Case.temporary()
            try:
                fill_demo_case(case, progress)
            except BaseException:
                case.close()
                raise
            return case

        self._tasks.run("Generating the demo's photos, and examining them…", job, self._adopt)

    def _list_recent(self) -> None:
        self._recent.clear()
        for folder in (folders := preferences.recent_cases()):
            self._recent.addAction(menu_text(str(folder))).triggered.connect(partial(self._open_recent, folder))
        self._recent.addSeparator()
        forget = self._recent.addAction("Clear this list")
        forget.setEnabled(bool(folders))
        forget.triggered.connect(self._forget_recent)

    def _open_recent(self, folder: Path, _: bool = False) -> None:
        self.open_case(folder)

    def _forget_recent(self) -> None:
        preferences.forget_recent_cases()
        self.saved.emit()

    def _report_intake(self, intake: Intake) -> None:
        """Only what may hide pictures is worth an interruption. Triage links to the list of all that was left out."""
        guessed = f" {counted(intake.guessed_names, 'name')} in ZIP files state no code page, and may be misread."
        self.told.emit(intake.summary + guessed * bool(intake.guessed_names))
        if problems := [visible(f"{each.path}: {each.statement}") for each in intake.problems]:
            heading = f"{intake.summary} {counted(len(problems), 'file')} could not be looked into:"
            more = [f"…and {len(problems) - MOST_LISTED:,} more."] if len(problems) > MOST_LISTED else []
            show_message(self._window, "Adding files", "\n".join([heading, "", *problems[:MOST_LISTED], *more]))

    def _complain(self, message: str) -> None:
        show_message(self._window, "Grainscope", message, error=True)


def _is_bag(archive: Path) -> bool:
    """One that cannot be read goes to intake, which puts on record what is wrong with it."""
    try:
        with zipfile.ZipFile(archive) as opened:
            return any(BAG_MARKER in name.split("/", 1) for name in opened.namelist())
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return False
