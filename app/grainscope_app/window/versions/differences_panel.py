"""What a comparison found, in words, and the examiner's judgement of it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from grainscope.case import Judgement, Role, Subject
from grainscope.case.versions import comparisons, links
from grainscope.runtime.text import capitalised
from grainscope.versions import wording
from grainscope.versions.rates import RATES
from grainscope.versions.result import Relation
from grainscope_app.window.controllers.judging import acts_as, author
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.dialogs.form import TextDialog
from grainscope_app.window.examine.second_opinions import SecondOpinions
from grainscope_app.window.versions.pairing import Compared, Pairing
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, frame, row, scrolling, section
from grainscope_app.window.widgets.table import ROW_HEIGHT, Table

VISIBLE_REGIONS = 5
CROP_SIZE = 280, 200
_HEADINGS = {
    Relation.SAME: "The same picture",
    Relation.DIFFERS: "The content differs",
    Relation.SIMILAR: "Similar, but no version",
}


class DifferencesPanel(QWidget):
    picked = Signal(object)
    """A `Region`."""

    def __init__(self, pairing: Pairing, notebook: Notebook) -> None:
        super().__init__()
        self._pairing, self._notebook = pairing, notebook
        self.second_opinions = SecondOpinions(pairing.session, notebook)
        self.heading, self.reason = Label(role="heading"), Label(wrap=True)
        self._caution, self.verdict = Label(role="warning", wrap=True), Label(role="warning", wrap=True)
        self.confirm = button("Confirm…", partial(self._ask, Judgement.CONFIRMED, "Confirm"))
        self.dismiss = button("Dismiss…", partial(self._ask, Judgement.DISMISSED, "Dismiss"))
        self.reopen = button("Reopen", lambda: notebook.attempt(partial(self._judging(Judgement.OPEN), "")))
        self._buttons = frame(row(self.confirm, self.dismiss, self.reopen, STRETCH, gap=6))
        self.regions = Table("Regions that differ", ("Region", "Size"), (48,))
        self.regions.horizontalHeader().hide()
        self.regions.chosen_changed.connect(self._pick)
        self.changes, self.nearer, self._crop = Label(wrap=True), Label(wrap=True), QLabel()
        causes = "\n".join(f"• {capitalised(cause)}" for cause in wording.INNOCENT_CAUSES)
        rates = "\n".join(f"• {rate.pairs}: {rate.words} {rate.error}" for rate in RATES)
        self._parts = {
            key: frame(section(title, content))
            for key, title, content in (
                ("regions", "Regions", self.regions),
                ("changes", "Changes to the whole picture", self.changes),
                ("crop", "Cropped away (tinted)", self._crop),
                ("nearer", "Nearer the source", self.nearer),
                ("causes", "Innocent causes to rule out", Label(causes, "small", wrap=True)),
                ("rates", "How often this method is wrong", Label(rates, "small", wrap=True)),
            )
        }
        top = column(self.heading, self.reason, self._caution, self.verdict, self._buttons, self.second_opinions, gap=6)
        self.setLayout(column(scrolling(frame(column(top, *self._parts.values(), STRETCH, margin=MARGIN, gap=14)))))
        pairing.changed.connect(self._refresh)
        pairing.marks_changed.connect(self._refresh_judgement)
        self._refresh()

    def _refresh(self) -> None:
        pairing = self._pairing
        shown = self._fill(pairing.compared) if pairing.compared else set()
        if pairing.compared is None:
            self.heading.setText("Failed" if pairing.problem else "Comparing…" if pairing.pair else "")
            self.reason.setText(pairing.problem or ("" if pairing.pair else "Choose two exhibits to see what differs."))
        for key, part in self._parts.items():
            part.setVisible(key in shown)
        self._caution.setVisible("caution" in shown)
        self._refresh_judgement()

    def _fill(self, compared: Compared) -> set[str]:
        """Returns the parts that have something to show."""
        found = compared.comparison
        self.heading.setText(_HEADINGS.get(found.outcome, found.outcome.words.capitalize()))
        self.reason.setText(wording.reason(found))
        self._caution.setText(wording.caution(found))
        self.changes.setText(wording.changes_sentence(found, compared.names))
        self.nearer.setText(wording.nearer_sentence(found, compared.names))
        self.regions.clearSelection()
        self.regions.show_rows([(each.label, wording.region_size(found, each)) for each in found.regions])
        self.regions.setFixedHeight(min(len(found.regions), VISIBLE_REGIONS) * ROW_HEIGHT + 4)
        if (small := compared.cropped) is not None:
            image = QImage(small.data, small.shape[1], small.shape[0], small.strides[0], QImage.Format.Format_RGB888)
            smoothly = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            self._crop.setPixmap(QPixmap.fromImage(image.scaled(*CROP_SIZE, *smoothly)))
        facts = {
            "caution": self._caution.text(),
            "changes": self.changes.text(),
            "nearer": self.nearer.text(),
            "crop": small is not None,
            **dict.fromkeys(("regions", "causes", "rates"), bool(found.regions)),
        }
        return {key for key, holds in facts.items() if holds}

    def _refresh_judgement(self) -> None:
        compared, verdict = self._pairing.compared, self._pairing.verdict
        if verdict:
            self.verdict.setText(f"{verdict.status.capitalize()} by {author(verdict.who)}: {verdict.reason}")
        self.verdict.setVisible(verdict is not None)
        pair = compared.on_record if compared and compared.comparison.regions else None
        self._buttons.setVisible(pair is not None and acts_as(self._pairing.session.opened, Role.EXAMINER))
        judged = pair and verdict and links.difference_in(self._pairing.session.case.ledger, pair)
        self.second_opinions.display(Subject.difference(judged.judged) if judged else None, "the judgement")
        self.confirm.setVisible(verdict is None)
        self.dismiss.setVisible(verdict is None)
        self.reopen.setVisible(verdict is not None)

    def _pick(self) -> None:
        if (rows := self.regions.chosen()) and self._pairing.compared:
            self.picked.emit(self._pairing.compared.comparison.regions[rows[0]])

    def _ask(self, status: Judgement, verb: str) -> None:
        explanation = "This is your judgement, and the report shows it as such. The comparison itself is never deleted."
        TextDialog(self.window(), f"{verb} the difference", explanation, verb, "Reason", self._judging(status)).open()

    def _judging(self, status: Judgement) -> Callable[[str], None]:
        """What records this judgement of the present comparison, given its reason."""
        compared, before = self._pairing.compared, self._pairing.verdict
        assert compared is not None
        assert compared.on_record is not None
        exhibit, judge = (
            compared.on_record.questioned,
            partial(comparisons.judge, self._pairing.session.case, compared.on_record),
        )
        back = partial(judge, before.status, before.reason) if before else partial(judge, Judgement.OPEN)
        return lambda reason: self._notebook.do(exhibit, "judge a difference", partial(judge, status, reason), back)
