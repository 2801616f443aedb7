"""The dialogs for an exhibit's verdict, and for the scale on which it is given."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from grainscope.case import Case, Question
from grainscope.case.examinations.contract import Scope
from grainscope.case.examinations.registry import answers
from grainscope.case.review.scale import save_laboratory_scale
from grainscope.runtime.text import counted, visible
from grainscope_app.window.controllers.judging import Wording
from grainscope_app.window.dialogs.form import FormDialog
from grainscope_app.window.evidence.parts import text_box
from grainscope_app.window.widgets.parts import button, row

Give = Callable[[Sequence[int], Callable[[Wording], Wording], Question], object]


def _likeliest(case: Case, exhibit: int) -> Question:
    """The first question on which something that matters was found."""
    own = answers(Scope(case, [exhibit]), [exhibit])[exhibit]
    return next((question for question, answer in own.items() if answer.first.matters), Question.ALTERED)


class VerdictDialog(FormDialog):
    def __init__(
        self, parent: QWidget, case: Case, exhibits: Sequence[int], give: Give, question: Question | None = None
    ) -> None:
        question = question or _likeliest(case, exhibits[0])
        several = len(exhibits) > 1
        subject = counted(len(exhibits), "exhibit") if several else case.exhibits.get(exhibits[0]).label
        explanation = "This is your opinion. It leads the report under your name, beside what the tests observed."
        if several and case.verdicts.all(exhibits):
            explanation += " It replaces their earlier verdicts on the same question."
        super().__init__(parent, f"Verdict on {subject}", explanation, "Save", width=580)
        self._case, self._exhibits, self._give = case, exhibits, give
        self.question = QComboBox()
        self.question.setAccessibleName("Question")
        self.question.addItems([each.words for each in Question])
        self.question.setCurrentIndex(list(Question).index(question))
        self.question.currentIndexChanged.connect(self._change_question)
        before = self._given()
        self.level = QComboBox(maxVisibleItems=16)
        self.level.setAccessibleName("Verdict")
        self._list_levels(before.level)
        self.words = text_box(
            "In your words", "A sentence or two that a juror can read in the statement.", 4, before.words
        )
        self.reasons = text_box("Reasons", "Why. They are printed with the exhibit.", 8, before.reasons)
        self.level.currentIndexChanged.connect(lambda index: self.words.setEnabled(index > 0))
        self.words.setEnabled(self.level.currentIndex() > 0)
        choice = row(self.level, button("Edit scale…", self._edit_scale))
        choice.setStretch(0, 1)
        self.form.addRow("Question", self.question)
        self.form.addRow("Verdict", choice)
        self.form.addRow("In your words", self.words)
        self.form.addRow("Reasons", self.reasons)
        self.form.setRowVisible(self.reasons, not several)
        self.level.setFocus()

    def submit(self) -> None:
        new = Wording(self.level.currentData(), self.words.toPlainText(), self.reasons.toPlainText(), self._asked)
        several = self._exhibits[1:]
        self._give(self._exhibits, lambda old: replace(new, reasons=old.reasons) if several else new, self._asked)

    @property
    def _asked(self) -> Question:
        return list(Question)[self.question.currentIndex()]

    def _given(self) -> Wording:
        return Wording("", "", "") if self._exhibits[1:] else Wording.of(self._case, self._exhibits[0], self._asked)

    def _change_question(self) -> None:
        """Words that were typed stay, unless this question has some already."""
        before = self._given()
        self._list_levels(before.level)
        if before.words or not self.words.document().isModified():
            self.words.setPlainText(before.words)

    def _list_levels(self, chosen: str) -> None:
        """A level that has left the scale stays in the list, so that saving cannot withdraw a verdict unseen."""
        self.level.clear()
        for level in dict.fromkeys(("", *self._case.verdicts.scale(self._asked), chosen)):
            self.level.addItem(visible(level) or "No verdict", level)
        self.level.setCurrentIndex(self.level.findData(chosen))

    def _edit_scale(self) -> None:
        dialog = ScaleDialog(self, self._case, self._asked)
        dialog.accepted.connect(lambda: self._list_levels(self.level.currentData()))
        dialog.open()


class ScaleDialog(FormDialog):
    def __init__(self, parent: QWidget, case: Case, question: Question = Question.ALTERED) -> None:
        explanation = "One level on each line. Verdicts that have been given keep their words."
        super().__init__(parent, f"Scale for verdicts on {question.subject}", explanation, "Save")
        self._case, self._question = case, question
        self.levels = text_box("Levels", "", 10, "\n".join(case.verdicts.scale(question)))
        self.for_all = QCheckBox("Also make it the laboratory's scale, for new cases")
        self.form.addRow(self.levels)
        self.form.addRow(self.for_all)

    def submit(self) -> None:
        levels = self.levels.toPlainText().splitlines()
        self._case.verdicts.set_scale(levels, self._question)
        if self.for_all.isChecked():
            save_laboratory_scale(levels, self._question)
