"""Who is at work on the case, and a reviewer's sign-off."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QWidget

from grainscope.case import Case, Change, Person, ReviewState, Role, open_items
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.dialogs.form import FormDialog
from grainscope_app.window.evidence.parts import text_box
from grainscope_app.window.widgets.parts import Label, menu_text, restyle, tooltip

WIDEST_NAME = 150


class WorkingAs(QPushButton):
    """Says under whose name entries are made, and offers the case's other people."""

    changed = Signal()

    def __init__(self, session: Session, notebook: Notebook, add_person: QAction) -> None:
        super().__init__()
        self._session, self._notebook, self._add_person = session, notebook, add_person
        self.role: Role | None = None
        """None while nothing can be entered."""
        self.setAccessibleName("Who is at work")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.people = QMenu(self)
        self.setMenu(self.people)
        session.case_changed.connect(self._refresh)
        session.written.connect(self._follow)

    def _follow(self, change: Change) -> None:
        if change.kind in ("acting", "person", "details"):
            self._refresh()

    def _refresh(self) -> None:
        self.setVisible(self._session.writable)
        self.role = self._session.case.people.acting().role if self._session.writable else None
        self.changed.emit()
        if self.role is None:
            return
        people = self._session.case.people
        acting, everyone = people.acting(), people.all()
        name = self.fontMetrics().elidedText(acting.name, Qt.TextElideMode.ElideRight, WIDEST_NAME)
        reviewing = acting.role is Role.REVIEWER
        self.setText(menu_text(f"{'Reviewing' if reviewing else 'Working'} as {name or 'an unnamed examiner'}"))
        self.setToolTip(tooltip("Everything that is entered now bears this name."))
        restyle(self, "role", "reviewer" if reviewing else "examiner")
        self.people.clear()
        unnamed = [] if self._session.case.details().examiner else [Person("", Role.EXAMINER)]
        for person in (*unnamed, *everyone):
            entry = self.people.addAction(menu_text(f"{person.name or 'Unnamed'}, {person.role}"))
            entry.setCheckable(True)
            entry.setChecked(person.name == acting.name)
            entry.triggered.connect(partial(self._choose, person.name))
        self.people.addSeparator()
        self.people.addAction(self._add_person)

    def _choose(self, name: str, *_: object) -> None:
        self._notebook.work_as(name)


class PersonDialog(FormDialog):
    def __init__(self, parent: QWidget, case: Case, work_as: Callable[[str], object]) -> None:
        explanation = (
            "A reviewer agrees or disagrees with the examiner's verdicts and findings, and signs off the case. "
            "From now until the case is closed, entries bear this name."
        )
        super().__init__(parent, "Work as another person", explanation, "Work as this person")
        self._case, self._work_as = case, work_as
        self.name = self.field("Name")
        self.role = QComboBox()
        self.role.setAccessibleName("Role")
        for role in (Role.REVIEWER, Role.EXAMINER):
            self.role.addItem(role.capitalize(), role.value)
        self.form.addRow("Role", self.role)
        self.qualifications = self.field("Qualifications", hint="The report prints them")

    def submit(self) -> None:
        known = self._case.people.named(self.name.text())
        qualifications = self.qualifications.text() or (known.qualifications if known else "")
        person = Person(self.name.text(), Role(self.role.currentData()), qualifications)
        self._work_as(self._case.people.add(person).name)


class SignOffDialog(FormDialog):
    def __init__(self, parent: QWidget, case: Case) -> None:
        explanation = (
            f"{case.people.acting().name} signs off the case as it stands. Disagreements stay, and are printed. "
            "Whatever is changed later shows as unreviewed."
        )
        super().__init__(parent, "Sign off the review", explanation, "Sign off", width=540)
        self._case = case
        self.statement = text_box("Statement", "What you checked, and how. The report prints it under your name.", 6)
        self.outstanding = Label(role="warning", wrap=True)
        self.form.addRow(self.statement)
        self.form.addRow(self.outstanding)
        self.statement.setFocus()
        self._worker = Worker(self)
        self._worker.request(
            lambda _: [each.words for each in open_items(case) if each.key in tuple(ReviewState)],
            lambda words: self.outstanding.setText("\n".join(words)),
        )

    def submit(self) -> None:
        self._case.reviews.sign_off(self.statement.toPlainText())
