"""One finding or lead in plain words, with what to rule out and how unusual it is."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPixmap
from PySide6.QtWidgets import QFrame, QLabel, QLayout, QWidget

from grainscope.case import Judgement, Role, Sides, Subject
from grainscope.decision import error_rates
from grainscope.model.finding import Finding
from grainscope.render import words
from grainscope.runtime.text import capitalised
from grainscope.runtime.version import __version__
from grainscope_app.window.controllers.judging import Judging, acts_as, author
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.dialogs.form import TextDialog
from grainscope_app.window.examine.adoption import Adoption
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.examine.second_opinions import SecondOpinions
from grainscope_app.window.examine.sides import SidesDialog
from grainscope_app.window.viewer.tiles import as_image
from grainscope_app.window.widgets.parts import STRETCH, Label, button, column, frame, restyle, row, tooltip

STRENGTH = "The deciding statistic over its threshold: 1 is just enough. It is not a probability."
UNDECIDED = "The test cannot tell which part is the original: an alteration, if there was one, may lie in the other."
NO_PROBABILITY = "That is a count, and not the probability that this photo was altered."
STRIP_WIDTH = 264
_LEFT = Qt.AlignmentFlag.AlignLeft
_VERBS = {Judgement.CONFIRMED: "Confirm", Judgement.DISMISSED: "Dismiss"}


class RegionCard(QFrame):
    """What the cards of a finding and of a lead share. The chosen one unfolds."""

    picked = Signal(object)

    def __init__(self, examination: Examination, notebook: Notebook, finding: Finding, heading: Label) -> None:
        super().__init__()
        assert examination.run is not None
        self._examination, self._notebook, self.finding = examination, notebook, finding
        self._run = examination.run  # A new run may replace this card while one of its dialogs is open.
        self.setAccessibleName(f"{heading.text()}: {finding.trace}")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        rarity = finding.rarity
        self.rarity = Label(
            rarity.label if rarity else f"{finding.strength:.1f} times the threshold", "muted", wrap=True
        )
        self.rarity.setToolTip(tooltip(f"{rarity.sentence} {NO_PROBABILITY}" if rarity else STRENGTH))
        self.sides = Label(role="warning", wrap=True)
        self.swap = button("Swap sides…", self._ask_for_sides)
        self._details: QWidget | None = None
        self._statement = column(gap=6)
        self._column = column(heading, self._statement, self.rarity, self.sides, margin=10, gap=6)
        self.setLayout(self._column)

    @property
    def chosen(self) -> bool:
        return self._examination.chosen is self.finding

    def refresh(self) -> None:
        if self.chosen and self._details is None:
            self._details = frame(self._explanation())
            self._column.addWidget(self._details)
        if self._details is not None:
            self._details.setVisible(self.chosen)
        sides = self._named_sides()
        self.sides.setText(f"The copy was named by {author(sides.who)}: {sides.reason}" if sides else "")
        self.sides.setVisible(sides is not None)
        self.swap.setVisible(self.finding.linked is not None and self._may_judge())
        restyle(self, "chosen", self.chosen)

    def _may_judge(self) -> bool:
        return self.chosen and acts_as(self._examination.session.opened, Role.EXAMINER)

    def _named_sides(self) -> Sides | None:
        own = self._examination.session.case.own_findings
        return own.sides(self._run.id).get(self.finding.label) if self.finding.linked else None

    def _ask_for_sides(self) -> None:
        judging = Judging(self._examination.session.case, self._notebook)
        name_copy = partial(judging.name_copy, self._run.exhibit, self._run.id, self.finding.label)
        SidesDialog(self.window(), self.finding, self._named_sides(), name_copy).open()

    def _explanation(self) -> QLayout:
        finding, analysis, titles = self.finding, self._examination.analysis, self._examination.titles
        assert analysis is not None
        left, top, width, height = finding.outline.box
        share = finding.outline.area / (analysis.width * analysis.height)
        where = (
            f"{width} × {height} pixels from x {left}, y {top}; {share:.{1 if share >= 0.001 else 3}%} of the photo."
        )
        if finding.linked:
            where += f" Linked to {finding.label}′ (dashed), from x {finding.linked.box[0]}, y {finding.linked.box[1]}."
        layer = self._examination.stack.get(finding.layer)
        traces = "; ".join(titles.get(name, name) for name in finding.supported_by or (finding.detector,))
        decided = f" Decided on the layer “{layer.spec.title}”." if layer else ""
        causes = [row(_bullet(), _small(capitalised(cause)), gap=5) for cause in finding.innocent_causes]
        rate = rate_words(self._examination, finding.detector)
        flagged = finding.label in [each.label for each in analysis.findings]
        strength = f"at {finding.strength:.1f} times the threshold" if flagged else "below the threshold for a finding"
        entries: dict[str, Sequence[QWidget | QLayout]] = {
            "Beside other words": self._words(),
            "Where": [_small(where)],
            "Seen by": [_small(f"{traces}, {strength}.{decided}")],
            "Innocent causes to rule out": causes,
            "How unusual it is": [_small(f"{finding.rarity.sentence} {NO_PROBABILITY}")] if finding.rarity else [],
            "How often this test is wrong": [_small(rate)] if flagged else [],
        }
        explanation = column(
            *(column(Label(title, "section"), *parts, gap=2) for title, parts in entries.items() if parts)
        )
        explanation.setContentsMargins(0, 2, 0, 4)
        return explanation

    def _words(self) -> list[QWidget]:
        if not (self.finding.compared and (photo := self._examination.photo)):
            return []
        strip = QPixmap.fromImage(as_image(words.word_strip(photo.upright(), self.finding)))
        strip.setDevicePixelRatio(max(1.0, strip.width() / STRIP_WIDTH))
        picture = QLabel(pixmap=strip, scaledContents=True)
        picture.setFixedSize(strip.deviceIndependentSize().toSize())
        picture.setAccessibleName(words.CAPTION)
        return [picture, Label(words.CAPTION, "muted", wrap=True)]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.picked.emit(self.finding)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return):
            self.picked.emit(self.finding)
        else:
            event.ignore()


class FindingCard(RegionCard):
    def __init__(self, examination: Examination, notebook: Notebook, finding: Finding) -> None:
        super().__init__(examination, notebook, finding, Label(f"Region {finding.label}", "strong"))
        self.setProperty("role", "card")
        self._statement.addWidget(Label(finding.statement, wrap=True))
        if finding.undecided:
            self._statement.addWidget(Label(UNDECIDED, "strong", wrap=True))
        self.verdict = Label(role="warning", wrap=True)
        self.confirm = button("Confirm…", partial(self._ask, Judgement.CONFIRMED))
        self.dismiss = button("Dismiss…", partial(self._ask, Judgement.DISMISSED))
        self.reopen = button("Reopen", partial(notebook.judge, self._run, finding.label, Judgement.OPEN))
        self._buttons = frame(row(self.confirm, self.dismiss, self.reopen, STRETCH, gap=6))
        self.second_opinions = SecondOpinions(examination.session, notebook)
        for part in (self.verdict, self._buttons, self.swap, self.second_opinions):
            self._column.addWidget(part, alignment=_LEFT if part is self.swap else Qt.AlignmentFlag(0))
        self.refresh()

    def refresh(self) -> None:
        super().refresh()
        verdict = self._examination.verdicts.get(self.finding.label)
        judged = verdict is not None and verdict.status is not Judgement.OPEN
        self.verdict.setText(
            f"{verdict.status.capitalize()} by {author(verdict.who)}: {verdict.reason}" if verdict else ""
        )
        self.verdict.setVisible(judged)
        self._buttons.setVisible(self._may_judge())
        self.confirm.setVisible(not judged)
        self.dismiss.setVisible(not judged)
        self.reopen.setVisible(judged)
        what = f"the {'judgement of' if judged else 'finding in'} region {self.finding.label}"
        self.second_opinions.display(Subject.finding(self._run.exhibit, self._run.id, self.finding.label), what)

    def _ask(self, status: Judgement) -> None:
        title = f"{_VERBS[status]} region {self.finding.label}"
        explanation = "This is your judgement, and the report shows it as such. The finding itself is never deleted."
        judge = partial(self._notebook.judge, self._run, self.finding.label, status)
        TextDialog(self.window(), title, explanation, _VERBS[status], "Reason", judge).open()


class LeadCard(RegionCard):
    """Unfilled, dotted and in small grey type, so that it is not taken for a finding."""

    def __init__(self, examination: Examination, notebook: Notebook, lead: Finding) -> None:
        super().__init__(examination, notebook, lead, Label(f"Lead {lead.label}", "section"))
        self.setProperty("role", "lead")
        self._statement.addWidget(Label(lead.statement, "muted", wrap=True))
        exhibit, run = self._run.exhibit, self._run.id
        self.adoption = Adoption(
            examination.session,
            notebook,
            exhibit,
            f"{run}/{lead.label}",
            lambda judging, reason: judging.adopt_lead(exhibit, run, lead.label, reason),
        )
        self._column.addWidget(self.adoption)
        self._column.addWidget(self.swap, alignment=_LEFT)
        self.refresh()

    def refresh(self) -> None:
        super().refresh()
        self.adoption.refresh(offered=self.chosen)


def rate_words(examination: Examination, test: str | None = None) -> str:
    """Today's error rates, which say nothing of a result from another release."""
    assert examination.analysis is not None
    if (release := examination.analysis.versions.get("grainscope")) != __version__:
        return f"This result was made by Grainscope {release}. Today's error rates hold only for a new run."
    if test is None and examination.run and examination.run.left_out:
        return "This run left out some of the usual tests, so the measured rates do not hold for it."
    return error_rates.sentence(examination.analysis.condition, test)


def _small(text: str) -> Label:
    return Label(text, "small", wrap=True)


def _bullet() -> Label:
    bullet = Label("•", "muted")
    bullet.setAlignment(Qt.AlignmentFlag.AlignTop)
    bullet.setFixedWidth(8)
    return bullet
