"""The frame that the small dialogs share."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from grainscope.errors import GrainscopeError
from grainscope_app.window.widgets.parts import STRETCH, Label, button, column, frame, row


class FormDialog(QDialog):
    """A heading, an explanation, a form and two buttons. A `GrainscopeError` from `submit` is shown in it."""

    def __init__(self, parent: QWidget, title: str, explanation: str, verb: str, width: int = 480) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.form = QFormLayout(horizontalSpacing=14, verticalSpacing=8)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.complaint = Label(role="warning", wrap=True)
        self.complaint.hide()
        self.submit_button = button(verb, self._try, primary=True)
        heading = column(Label(title, "heading"), Label(explanation, "muted", wrap=True), gap=4)
        self._buttons = frame(row(STRETCH, button("Cancel", self.reject), self.submit_button))
        self._column = column(heading, self.form, self.complaint, margin=20, gap=16)
        self.setLayout(self._column)
        self.setFixedWidth(width + 40)

    def event(self, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Polish:  # Only now, so that they come after the fields in the order of tabs.
            self._column.addWidget(self._buttons)
            self.submit_button.setDefault(True)
            if (item := self.form.itemAt(0, QFormLayout.ItemRole.FieldRole)) and (first := item.widget()):
                first.setFocus()
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Polish):  # Qt does not shrink a dialog by itself.
            self.setFixedHeight(self._column.totalHeightForWidth(self.width()))
        return super().event(event)

    def field(self, name: str, text: str = "", hint: str = "") -> QLineEdit:
        edit = QLineEdit(text, placeholderText=hint)
        edit.setAccessibleName(name)
        self.form.addRow(name, edit)
        return edit

    def remark(self, text: str = "") -> Label:
        """Two lines of explanation below the last field."""
        label = Label(text, "muted", wrap=True)
        label.setAlignment(Qt.AlignmentFlag.AlignTop)
        label.setFixedHeight(2 * label.fontMetrics().lineSpacing() + 4)  # A form misjudges the height of wrapped text.
        self.form.addRow("", label)
        return label

    def submit(self) -> None:
        raise NotImplementedError

    def _try(self) -> None:
        try:
            self.submit()
        except GrainscopeError as error:
            self.complaint.setText(str(error))
            self.complaint.show()
        else:
            self.accept()


class TextDialog(FormDialog):
    """Asks for one line of text."""

    def __init__(
        self, parent: QWidget, title: str, explanation: str, verb: str, name: str, answered: Callable[[str], object]
    ) -> None:
        super().__init__(parent, title, explanation, verb)
        self._answered = answered
        self.answer = self.field(name)
        self.submit_button.setEnabled(False)
        self.answer.textChanged.connect(lambda text: self.submit_button.setEnabled(bool(text.strip())))

    def submit(self) -> None:
        self._answered(self.answer.text().strip())
