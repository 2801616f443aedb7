"""The answers to the five questions for the exhibit in hand, on one line. Each leads to where its details are."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton

from grainscope.case import Question
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.triage import answers
from grainscope_app.window.triage.badges import LINE, Line, line_width, paint_line
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.widgets.parts import STRETCH, row, tooltip

_PADDING = 5


class _Answer(QToolButton):
    def __init__(self, question: str) -> None:
        super().__init__()
        self.line: Line = ()
        self.setAccessibleName(question)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def show_answer(self, line: Line, details: str) -> None:
        self.setToolTip(tooltip(f"{self.accessibleName()}\n{details}"))
        self.setAccessibleDescription(details)
        self.setVisible(bool(line))
        if line != self.line:
            self.line = line
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(line_width(self.line) + 2 * _PADDING, LINE + 4)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(40, LINE + 4))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            paint_line(painter, self.rect().adjusted(_PADDING, 0, -_PADDING, 0), self.line)


class AtAGlance(QFrame):
    def __init__(self, session: Session, exhibits: Exhibits) -> None:
        super().__init__()
        self._session, self._exhibits = session, exhibits
        self.answers = [_Answer(question.words) for question in Question]
        self.setProperty("role", "bar")
        self.setLayout(row(*self.answers, STRETCH, margin=2, gap=2))
        self.setFixedHeight(LINE + 10)
        session.exhibit_changed.connect(self._refresh)
        exhibits.changed.connect(self._refresh)

    def lead_to(self, *details: Callable[[], object]) -> None:
        """What a click on each answer does, in the order of the questions."""
        for answer, show in zip(self.answers, details, strict=True):
            answer.clicked.connect(lambda _=False, show=show: show())

    def _refresh(self) -> None:
        in_hand = self._exhibits.rows.get(self._session.exhibit or 0)
        for answer, question in zip(self.answers, Question, strict=True):
            if in_hand:
                answer.show_answer(answers.in_brief(question, in_hand), in_hand.answers[question].statement)
            else:
                answer.show_answer((), "")
