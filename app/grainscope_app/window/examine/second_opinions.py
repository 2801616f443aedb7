"""What reviewers have said of one judgement and, for a reviewer, the buttons to say it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from grainscope.case import Role, SecondOpinion, Subject, person_of
from grainscope_app.window.controllers.judging import Judging, acts_as, author
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.dialogs.form import TextDialog
from grainscope_app.window.widgets.parts import STRETCH, Label, button, column, frame, restyle, row


class SecondOpinions(QWidget):
    def __init__(self, session: Session, notebook: Notebook) -> None:
        super().__init__()
        self._session, self._notebook = session, notebook
        self._subject: Subject | None = None
        self._what = ""
        self.said = Label(role="reviewer", wrap=True)
        self.agree = button("Agree", partial(self._give, True))
        self.disagree = button("Disagree…", self._ask)
        self.withdraw = button("Withdraw mine", partial(self._give, None))
        self._buttons = frame(row(self.agree, self.disagree, self.withdraw, STRETCH, gap=6))
        self.setLayout(column(self.said, self._buttons, gap=6))

    def display(self, subject: Subject | None, what: str = "") -> None:
        """`what` names the subject, as in `the verdict`. With nothing to show or offer, it hides itself."""
        self._subject, self._what = subject, what
        if subject is None:
            self.hide()
            return
        case = self._session.case
        opinions, reviewing = case.reviews.opinions(subject.exhibit).get(subject, []), acts_as(case, Role.REVIEWER)
        name = case.people.acting().name
        given = any(person_of(each.who) == name and not each.outdated for each in opinions)
        self.said.setText("\n".join(map(_words, opinions)))
        restyle(
            self.said, "role", "reviewer" if all(each.agrees and not each.outdated for each in opinions) else "warning"
        )
        self.said.setVisible(bool(opinions))
        self._buttons.setVisible(reviewing)
        self.agree.setVisible(not given)
        self.disagree.setVisible(not given)
        self.withdraw.setVisible(given)
        self.setVisible(bool(opinions) or reviewing)

    def _give(self, agrees: bool | None) -> None:
        assert self._subject is not None
        judging = Judging(self._session.case, self._notebook)
        self._notebook.attempt(partial(judging.give_second_opinion, self._subject, agrees))

    def _ask(self) -> None:
        assert self._subject is not None
        give = partial(Judging(self._session.case, self._notebook).give_second_opinion, self._subject, False)
        explanation = "The report prints both opinions, each under its author's name."
        TextDialog(self.window(), f"Disagree with {self._what}", explanation, "Disagree", "Reason", give).open()


def _words(opinion: SecondOpinion) -> str:
    stance = "agree" if opinion.agrees else "disagree"
    if opinion.outdated:
        return f"Unreviewed: changed since {author(opinion.who)} {stance}d."
    return f"{author(opinion.who)} {stance}s" + (f": {opinion.reason}" if opinion.reason else ".")
