"""Asks who supplied the photos that are about to be added."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QWidget

from grainscope_app.window.dialogs.form import TextDialog


class SupplierDialog(TextDialog):
    """`answered` is told the name, and whether a whole folder is to be added."""

    def __init__(self, parent: QWidget, answered: Callable[[str, bool], object]) -> None:
        super().__init__(
            parent,
            "Who supplied the photos?",
            "The name goes into each photo's intake record, and into the report. It cannot be changed afterwards.",
            "Choose…",
            "Received from",
            lambda name: answered(name, self.what.currentIndex() == 0),
        )
        self.what = QComboBox()
        self.what.setAccessibleName("What to add")
        self.what.addItems(["A folder, with all that is below it", "Single photos"])
        self.form.addRow("Add", self.what)
