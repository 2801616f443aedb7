"""How one exhibit came into the case, and who has held it."""

from PySide6.QtWidgets import QFormLayout, QTabWidget, QWidget

from grainscope.case import Case, Sources, readable_time
from grainscope.runtime.text import visible
from grainscope_app.window.evidence.custody import CustodyPanel
from grainscope_app.window.evidence.parts import Dialog
from grainscope_app.window.widgets.parts import (
    GAP,
    MARGIN,
    STRETCH,
    ElidedLabel,
    Label,
    button,
    column,
    frame,
    row,
    scrolling,
)


class IntakeDialog(Dialog):
    def __init__(self, parent: QWidget, case: Case, exhibit: int) -> None:
        found = case.exhibits.get(exhibit)
        super().__init__(parent, f"Intake and custody of {found.label}", 820, 640)
        twins = [each.label for each in case.exhibits.with_hash(found.sha256) if each.id != exhibit]
        times = {"modified": found.modified, "accessed": found.accessed, "created": found.created}
        facts = {
            "SHA-256": found.sha256,
            "Size": f"{found.size:,} bytes",
            "Source": found.source,
            "Received from": found.received_from or "not stated",
            "Taken in": f"{readable_time(found.time)} by {found.who}",
            **{f"File {name}": readable_time(time) for name, time in times.items() if time},
            "Duplicates": ", ".join(twins) or "none",
        }
        self.rows = [*facts.items(), *Sources(case.ledger).provenance_rows(exhibit)]
        form = QFormLayout()
        form.setContentsMargins(0, 0, 0, 0)
        for name, text in self.rows:
            value = Label(visible(text), "mono" if name.endswith("SHA-256") else "", wrap=True, selectable=True)
            form.addRow(Label(name, "muted"), value)
        self.custody = CustodyPanel(case, exhibit, GAP)
        tabs = QTabWidget()
        tabs.addTab(scrolling(frame(column(form, STRETCH, margin=GAP))), "Intake")
        tabs.addTab(self.custody, "Custody")
        closing = row(STRETCH, button("Close", self.accept))
        heading = ElidedLabel(f"{found.label}  {found.name}", "heading")
        self.setLayout(column(heading, tabs, closing, margin=MARGIN))


def show_intake(parent: QWidget, case: Case, exhibit: int) -> IntakeDialog:
    dialog = IntakeDialog(parent, case, exhibit)
    dialog.open()
    return dialog
