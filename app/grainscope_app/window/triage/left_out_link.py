"""Says how many files are no exhibits, so that the list never passes for all that was offered."""

from PySide6.QtWidgets import QToolButton

from grainscope.case import Change, Sources
from grainscope.case.exhibits.sources import INTAKE, LEFT_OUT
from grainscope.runtime.text import counted
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.shell.commands import Actions


class LeftOutLink(QToolButton):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session, self._worker = session, Worker(self)
        self.setProperty("role", "link")
        self.setAccessibleName("Files left out")
        self.clicked.connect(actions["left-out"].trigger)
        session.case_changed.connect(self._begin)
        session.written.connect(self._follow)
        self.hide()

    def _begin(self) -> None:
        self.hide()
        if self._session.opened is not None:
            self._count()

    def _follow(self, change: Change) -> None:
        if change.kind in (INTAKE, LEFT_OUT):
            self._count()

    def _count(self) -> None:
        sources = Sources(self._session.case.ledger)
        self._worker.request(lambda _: (sources.left_out_count(), bool(sources.unfinished())), self._show)

    def _show(self, answer: tuple[int, bool]) -> None:
        count, unfinished = answer
        parts = [f"{counted(count, 'file')} left out"] * bool(count) + ["Intake not finished"] * unfinished
        self.setText(". ".join(parts))
        self.setVisible(bool(parts))
