"""The examiner's verdict on one question about the exhibit in hand."""

from PySide6.QtWidgets import QFrame

from grainscope.case import Question, Role, Subject
from grainscope_app.window.controllers.judging import Judging, acts_as, author
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.evidence.verdict import VerdictDialog
from grainscope_app.window.examine.second_opinions import SecondOpinions
from grainscope_app.window.widgets.parts import ElidedLabel, Label, button, column, row


class VerdictCard(QFrame):
    def __init__(self, session: Session, notebook: Notebook, question: Question = Question.ALTERED) -> None:
        super().__init__()
        self._question = question
        self._session, self._notebook = session, notebook
        self._exhibit: int | None = None
        self.setProperty("role", "opinion")
        self._title = ElidedLabel(role="section")
        self.level, self.words = Label(role="strong", wrap=True), Label(wrap=True, selectable=True)
        self.reasons = Label(role="muted", wrap=True, selectable=True)
        self.own_findings = Label(role="muted", wrap=True)
        self.give = button("Give verdict…", self._ask)
        self.second_opinions = SecondOpinions(session, notebook)
        heading = row(self._title, self.give)
        heading.setStretch(0, 1)
        parts = heading, self.level, self.words, self.reasons, self.second_opinions, self.own_findings
        self.setLayout(column(*parts, margin=8, gap=5))

    def display(self, exhibit: int | None, due: bool = False) -> None:
        """Beyond the first question it shows only if there is a verdict, or if one is `due`."""
        self._exhibit = exhibit
        self.setVisible(exhibit is not None)
        if exhibit is None:
            return
        case = self._session.case
        verdict, examining = case.verdicts.of(exhibit, self._question), acts_as(case, Role.EXAMINER)
        first = self._question is Question.ALTERED
        self.setVisible(first or due or verdict is not None)
        self._title.setText(f"Verdict of {author(verdict.who)}" if verdict else "No verdict yet")
        self.give.setText("Change…" if verdict else "Give verdict…")
        self.give.setVisible(examining)
        drawn = ", ".join(each.label for each in case.own_findings.adopted(exhibit) if first and not each.lead)
        texts = {
            self.own_findings: drawn and f"The examiner's drawn findings are under Notes: {drawn}.",
            self.level: verdict.level if verdict else "",
            self.words: verdict.words if verdict else "",
            self.reasons: ""
            if examining or not first
            else case.reporting.opinion(exhibit),  # A reviewer needs them to judge by.
        }
        for label, text in texts.items():
            label.setText(text)
            label.setVisible(bool(text))
        self.second_opinions.display(
            Subject.verdict(exhibit, self._question) if verdict else None, self._question.verdict_words
        )

    def _ask(self) -> None:
        assert self._exhibit is not None
        self._notebook.flush()
        case = self._session.case
        VerdictDialog(
            self.window(), case, [self._exhibit], Judging(case, self._notebook).give_verdicts, self._question
        ).open()
