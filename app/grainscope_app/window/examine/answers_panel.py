"""The five answers for the exhibit in hand, each with its verdict, and what else a reviewer can dispute."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from grainscope.case import Answer, Change, Question, State, Weight
from grainscope.case.examinations.contract import Scope, disputable_records
from grainscope.runtime.text import capitalised
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.examine.second_opinions import SecondOpinions
from grainscope_app.window.examine.verdict_card import VerdictCard
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.widgets.icons import icon
from grainscope_app.window.widgets.parts import Label, clear, column, frame, restyle, row
from grainscope_app.window.widgets.theme import themes

_EMBLEMS = {State.FOUND: "triangle-alert", State.NOTHING_FOUND: "circle-minus", State.NOT_TESTABLE: "circle-help"}


class AnswerView(QWidget):
    """The first question has a heading of its own; the others stand below it, smaller."""

    def __init__(self, session: Session, notebook: Notebook, question: Question) -> None:
        super().__init__()
        first = question is Question.ALTERED
        self._emblem, self.brief = QLabel(), Label(role="heading" if first else "section", wrap=True)
        self.statement = Label(role="" if first else "small", wrap=True, selectable=True)
        self.further = Label(role="muted", wrap=True, selectable=True)
        self.verdict = VerdictCard(session, notebook, question)
        self._question, self.due = question, False
        self._emblem.setVisible(first)
        self._emblem.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        heading = row(self._emblem, self.brief)
        heading.setStretch(1, 1)
        self.setLayout(column(heading, self.statement, self.further, self.verdict, gap=5 if first else 2))

    def show_answer(self, answer: Answer) -> None:
        first = self._question is Question.ALTERED
        colour = themes.current.finding if answer.first.weight is Weight.FINDING else themes.current.muted
        self._emblem.setPixmap(icon(_EMBLEMS.get(answer.state, "clock"), colour).pixmap(18))
        self.due = answer.first.matters and self._question is not Question.VERSION  # A difference is an alteration.
        self.brief.setText(answer.brief if first else self._question.words + f" {answer.brief}" * self.due)
        if not first:
            restyle(self.brief, "role", "strong" if self.due else "section")
        self.statement.setText(answer.statement)
        self.further.setText("\n".join(each.sentence for each in answer.further if each.weight is not Weight.LEAD))
        self.further.setVisible(bool(self.further.text()))


class AnswersPanel(QWidget):
    """Its `first` and its `rest` can be placed apart; left alone, they stand one above the other."""

    def __init__(self, session: Session, exhibits: Exhibits, notebook: Notebook) -> None:
        super().__init__()
        self._session, self._exhibits, self._notebook = session, exhibits, notebook
        self._shown: tuple[int, object] | None = None
        self.views = {question: AnswerView(session, notebook, question) for question in Question}
        self.disputes: list[SecondOpinions] = []
        self._disputable = column(gap=6)
        self.first, *others = self.views.values()
        self.rest = frame(column(*others, self._disputable, gap=12))
        self.setLayout(column(self.first, self.rest, gap=14))
        session.exhibit_changed.connect(self._refresh)
        exhibits.changed.connect(self._refresh)
        session.written.connect(self._follow)
        self._refresh()

    def _refresh(self) -> None:
        in_hand = self._exhibits.rows.get(self._session.exhibit or 0)
        for part in (self.first, self.rest):
            part.setVisible(in_hand is not None)
        if in_hand and (in_hand.id, in_hand.answers) != self._shown:
            for question, view in self.views.items():
                view.show_answer(in_hand.answers[question])
            self._show_judgements(in_hand.id)
        self._shown = (in_hand.id, in_hand.answers) if in_hand else None

    def _follow(self, change: Change) -> None:
        if self._shown and change.is_judgement and change.exhibit in (None, self._shown[0]):
            self._show_judgements(self._shown[0])

    def _show_judgements(self, exhibit: int) -> None:
        for view in self.views.values():
            view.verdict.display(exhibit, view.due)
        clear(self._disputable)
        self.disputes = []
        for each in disputable_records(Scope(self._session.case, [exhibit])):
            card = frame(column(Label(capitalised(each.words), "section", wrap=True), gap=4))
            opinions = SecondOpinions(self._session, self._notebook)
            card.layout().addWidget(opinions)  # type: ignore[union-attr]
            self._disputable.addWidget(card)
            opinions.display(each.subject, each.words)
            card.setVisible(not opinions.isHidden())
            self.disputes.append(opinions)
