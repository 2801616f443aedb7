"""The commands for verdicts, people and the second review."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget

from grainscope.case.review.returned_reviews import Returned, take_in_review
from grainscope_app.window.controllers.judging import Judging
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.dialogs.waiting import TaskRunner
from grainscope_app.window.evidence.people import PersonDialog, SignOffDialog
from grainscope_app.window.evidence.verdict import ScaleDialog, VerdictDialog
from grainscope_app.window.widgets.parts import show_message

MOST_LISTED = 12


class Reviewing(QObject):
    def __init__(
        self,
        window: QWidget,
        session: Session,
        notebook: Notebook,
        tasks: TaskRunner,
        selected: Callable[[], list[int]],
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._notebook, self._tasks = window, session, notebook, tasks
        self._selected = selected

    def handlers(self) -> dict[str, Callable[[], object]]:
        window, session = self._window, self._session
        return {
            "verdict": self._ask_for_verdict,
            "scale": lambda: ScaleDialog(window, session.case).open(),
            "add-person": lambda: PersonDialog(window, session.case, self._notebook.work_as).open(),
            "sign-off": self._sign_off,
            "take-review": self._take_in_review,
        }

    def _ask_for_verdict(self) -> None:
        self._notebook.flush()
        case = self._session.case
        VerdictDialog(self._window, case, self._selected(), Judging(case, self._notebook).give_verdicts).open()

    def _sign_off(self) -> None:
        self._notebook.flush()
        SignOffDialog(self._window, self._session.case).open()

    def _take_in_review(self) -> None:
        kinds = "The reviewer's copy, or a bag of it (case.sqlite *.zip)"
        if chosen := QFileDialog.getOpenFileName(self._window, "Take in a reviewer's copy", "", kinds)[0]:
            self._notebook.flush()
            case = self._session.case
            self._tasks.run(
                "Reading the copy…", lambda progress: take_in_review(case, Path(chosen), progress), self._tell
            )

    def _tell(self, returned: Returned) -> None:
        left = [f"{entry.summary}. {why}" for entry, why in returned.left[:MOST_LISTED]]
        show_message(self._window, "The reviewer's copy", "\n\n".join([returned.summary, *left]))
