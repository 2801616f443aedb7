"""Runs the self-test and shows its record. It has a process of its own, since it opens a window and a case."""

import sys
from pathlib import Path

from PySide6.QtCore import QProcess, QProcessEnvironment
from PySide6.QtWidgets import QFileDialog, QPlainTextEdit, QProgressBar, QWidget

from grainscope.errors import GrainscopeError
from grainscope.runtime.outputs import Output, check_file, whole_or_nothing
from grainscope_app.window.dialogs.help import Sheet
from grainscope_app.window.widgets.parts import Label, button, column, show_message

_FROM_SOURCE = ("-P", "-c", "import sys; from grainscope_app.cli import main; sys.exit(main())")
COMMAND = (sys.executable, *(() if getattr(sys, "frozen", False) else _FROM_SOURCE), "selftest")


class SelftestSheet(Sheet):
    def __init__(self, parent: QWidget) -> None:
        self.verdict = Label("Checking every test and decoder against known answers…", "heading", wrap=True)
        self.record = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self._bar = QProgressBar(maximum=0, textVisible=False)
        super().__init__(parent, "Self-test", column(self.verdict, self._bar, self.record))
        self.resize(860, 600)
        self.record.setAccessibleName("Validation record")
        self.record.setProperty("role", "mono")
        self.save = button("Save record…", self._save, "download")
        self.save.setEnabled(False)
        self.buttons.insertWidget(0, self.save)
        environment = QProcessEnvironment.systemEnvironment()
        environment.insert("PYTHONIOENCODING", "utf-8")
        self._process = QProcess(self)
        self._process.setProcessEnvironment(environment)
        self._process.finished.connect(self._finish)
        self._process.errorOccurred.connect(lambda _: self._finish(1))
        self._process.start(COMMAND[0], list(COMMAND[1:]))

    def done(self, result: int) -> None:
        self._process.blockSignals(True)
        self._process.kill()
        self._process.waitForFinished()
        super().done(result)

    def _finish(self, status: int) -> None:
        written = self._process.readAllStandardOutput()
        if status:
            written += self._process.readAllStandardError()
        self.record.appendPlainText(bytes(written.data()).decode("utf-8", "replace"))
        self.record.verticalScrollBar().setValue(0)
        self.verdict.setText("The self-test did not pass." if status else "The self-test passed.")
        self._bar.hide()
        self.save.setEnabled(True)

    def _save(self) -> None:
        if name := QFileDialog.getSaveFileName(self, "Save the record", "grainscope-selftest.txt", "Text (*.txt)")[0]:
            try:
                check_file(Path(name), _RECORD)
                with whole_or_nothing(Path(name)) as file:
                    file.write(self.record.toPlainText().encode())
            except (GrainscopeError, OSError) as error:
                show_message(self, "Self-test", str(error), error=True)


def _is_record(path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(200).startswith(b"Grainscope validation record")


_RECORD = Output("a record of the self-test", _is_record)
