"""Making a lead or a drawn region the examiner's own finding."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from grainscope.case import Adopted, Role, Subject
from grainscope_app.window.controllers.judging import Judging, acts_as, author
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.dialogs.form import TextDialog
from grainscope_app.window.examine.second_opinions import SecondOpinions
from grainscope_app.window.widgets.parts import STRETCH, Label, button, column, frame, row

EXPLANATION = (
    "It is printed as your finding, under your name and with your reason. It does not change the outcome of the tests."
)


class Adoption(QWidget):
    def __init__(
        self, session: Session, notebook: Notebook, exhibit: int, key: str, adopt: Callable[[Judging, str], object]
    ) -> None:
        """`key` is that which `Adopted` would have, and `adopt` is given the reason."""
        super().__init__()
        self._session, self._notebook, self._exhibit, self._key, self._adopt = session, notebook, exhibit, key, adopt
        self._adopted: Adopted | None = None
        self.said = Label(role="warning", wrap=True)
        self.adopt = button("Adopt as my finding…", self._ask)
        self.withdraw = button("Withdraw finding", self._withdraw)
        self._buttons = frame(row(self.adopt, self.withdraw, STRETCH, gap=6))
        self.second_opinions = SecondOpinions(session, notebook)
        self.setLayout(column(self.said, self._buttons, self.second_opinions, gap=6))

    def refresh(self, offered: bool = True) -> None:
        case = self._session.case
        own = case.own_findings.adopted(self._exhibit)
        adopted = self._adopted = next((each for each in own if each.key == self._key), None)
        offered = offered and acts_as(case, Role.EXAMINER)
        self.said.setText(f"Finding {adopted.label} of {author(adopted.who)}: {adopted.reason}" if adopted else "")
        self.said.setVisible(adopted is not None)
        self._buttons.setVisible(offered)
        self.adopt.setVisible(adopted is None)
        self.withdraw.setVisible(adopted is not None)
        self.second_opinions.display(Subject.adopted(adopted) if adopted else None, "the examiner's finding")
        self.setVisible(offered or adopted is not None)

    def _ask(self) -> None:
        self._notebook.flush()
        adopt = partial(self._adopt, Judging(self._session.case, self._notebook))
        TextDialog(self.window(), "Adopt as your finding", EXPLANATION, "Adopt", "Reason", adopt).open()

    def _withdraw(self) -> None:
        assert self._adopted is not None
        self._notebook.attempt(partial(Judging(self._session.case, self._notebook).withdraw, self._adopted))
