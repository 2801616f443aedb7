"""The dialog in which the examiner says which of two matching regions is the copy."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QWidget

from grainscope.case import Side, Sides
from grainscope.model.finding import Finding
from grainscope_app.window.dialogs.form import FormDialog


class SidesDialog(FormDialog):
    def __init__(
        self, parent: QWidget, shown: Finding, before: Sides | None, name_copy: Callable[[Side | None, str], object]
    ) -> None:
        explanation = "The report prints this as your judgement, beside what the test said."
        super().__init__(parent, "Which side is the copy?", explanation, "Save")
        assert shown.linked is not None
        self._name_copy = name_copy
        swapped = before is not None and before.copy is Side.LINKED
        here, there = (Side.LINKED, Side.OUTLINED) if swapped else (Side.OUTLINED, Side.LINKED)
        self.side = QComboBox()
        self.side.setAccessibleName("The copy")
        for name, outline, side in (f"{shown.label}′", shown.linked, there), (shown.label, shown.outline, here):
            self.side.addItem(f"{name}, from x {outline.box[0]}, y {outline.box[1]}", side.value)
        if before:
            self.side.addItem("As the test said", "")
        self.form.addRow("The copy is", self.side)
        self.reason = self.field("Reason")

    def submit(self) -> None:
        side = self.side.currentData()
        self._name_copy(Side(side) if side else None, self.reason.text())
