"""The photo in hand: its answers and verdicts, its findings and leads, every test, and its condition."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QLabel, QLayout, QWidget

from grainscope.analysis import Analysis
from grainscope.case import Change
from grainscope.case.runs.current_results import corrections_to
from grainscope.case.runs.rates import edits_found_words
from grainscope.decision.corrections import CORRECTED
from grainscope.model.outcome import Outcome
from grainscope.model.result import Result
from grainscope.runtime.text import capitalised
from grainscope_app.window.controllers.batch import Batch
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.examine.answers_panel import AnswersPanel
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.examine.finding_card import FindingCard, LeadCard
from grainscope_app.window.examine.runs import RunChooser
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.widgets.icons import outcome_icon
from grainscope_app.window.widgets.parts import (
    MARGIN,
    STRETCH,
    ElidedLabel,
    Label,
    button,
    clear,
    column,
    frame,
    icon_button,
    row,
    scrolling,
    section,
)

LEADS = "Where to look first. Up to 1 in 20 untouched photos have one. The report prints only those you adopt."
AFTER_THE_PHOTO = 60  # Milliseconds. Laying out the text and painting the photo in one go would hold the window.


class FindingsPanel(QWidget):
    picked = Signal(object)
    help_wanted = Signal(str)
    """The name of a detector."""

    def __init__(self, examination: Examination, exhibits: Exhibits, batch: Batch, notebook: Notebook) -> None:
        super().__init__()
        self._examination, self._batch, self._notebook = examination, batch, notebook
        self.cards: list[FindingCard] = []
        self.leads: list[LeadCard] = []
        self.answers = AnswersPanel(examination.session, exhibits, notebook)
        first = self.answers.first
        self.outcome, self.reason, self.verdict = first.brief, first.statement, first.verdict
        self.cautions, self.waiting = (Label(role="warning", wrap=True, selectable=True) for _ in range(2))
        self._name = ElidedLabel(role="muted", where=Qt.TextElideMode.ElideMiddle)
        self.runs = RunChooser(examination)
        self.analyse = button("Analyse this photo", self._analyse, "play", primary=True)
        self._details = column()
        self._details.setContentsMargins(0, 6, 0, 0)
        heading = column(self._name, self.waiting, first, self.cautions, gap=5)
        self._regions = column()
        parts = heading, self.runs, self.analyse, self._regions, self.answers.rest, self._details
        self._area = scrolling(frame(column(*parts, STRETCH, margin=MARGIN)))
        self.setLayout(column(self._area))
        self._filling = QTimer(self, singleShot=True, interval=AFTER_THE_PHOTO)
        self._filling.timeout.connect(self._fill)
        examination.changed.connect(self._restart)
        examination.marks_changed.connect(self._refresh_cards)
        examination.session.written.connect(self._follow)
        batch.changed.connect(self._refresh_heading)
        self._restart()

    @property
    def filled(self) -> bool:
        return not self._filling.isActive()

    def _analyse(self) -> None:
        assert self._examination.exhibit is not None
        self._batch.analyse([self._examination.exhibit])
        self._refresh_heading()

    def _refresh_heading(self) -> None:
        examination, run = self._examination, self._examination.run
        queued = examination.exhibit is not None and self._batch.has(examination.exhibit)
        pending = examination.exhibit is not None and not (examination.problem or (run and run.outcome))
        remark = ("Being analysed…" if queued else run.reason if run else "") if pending else examination.problem
        self.waiting.setText(remark)
        self.waiting.setVisible(bool(remark) and remark != self.reason.text())
        self.analyse.setVisible(pending and not queued and examination.session.writable)

    def _restart(self) -> None:
        examination = self._examination
        exhibit = None if examination.exhibit is None else examination.session.case.exhibits.get(examination.exhibit)
        self._name.setText(f"{exhibit.label}  {exhibit.name}" if exhibit else "No exhibit is chosen.")
        self.runs.setVisible(self.runs.count() > 1)
        self._refresh_heading()
        self._show_beside_outcome()
        clear(self._regions)
        clear(self._details)
        self.cards, self.leads = [], []
        self._filling.start()

    def _show_beside_outcome(self) -> None:
        examination, analysis, run = self._examination, self._examination.analysis, self._examination.run
        cautions = []
        if analysis and run:
            if corrections := corrections_to(analysis):
                cautions.append(f"{capitalised(CORRECTED)}. {' '.join(corrections)}")
            standing = examination.session.case.runs.standing(run.exhibit)
            if standing and (standing.outcome, len(standing.findings)) != (run.outcome, len(analysis.findings)):
                cautions.append(f"This is run {run.number} alone. Of all runs together: {standing.reason}")
        self.cautions.setText("\n".join(cautions))
        self.cautions.setVisible(bool(cautions))

    def _follow(self, change: Change) -> None:
        if change.is_judgement and change.exhibit in (None, self._examination.exhibit):
            self._refresh_cards()

    def _fill(self) -> None:
        examination = self._examination
        self.cards = [FindingCard(examination, self._notebook, finding) for finding in examination.findings]
        self.leads = [LeadCard(examination, self._notebook, lead) for lead in examination.leads]
        for card in (*self.cards, *self.leads):
            card.picked.connect(self.picked)
        remarks = examination.photo.remarks if examination.photo else ()
        parts: list[QWidget | QLayout] = [Label(remark, "warning", wrap=True) for remark in remarks]
        parts += [column(*self.cards, gap=6)] if self.cards else []
        if examination.analysis and examination.analysis.outcome is Outcome.NOTHING_FOUND:
            standing = examination.session.case.runs.standing(examination.exhibit or 0)
            worth = Label(edits_found_words(standing.edits_found if standing else None), "muted", wrap=True)
            parts.append(section("What the tests' “nothing found” is worth", worth))
        if self.leads:
            parts.append(section("Leads (not findings)", Label(LEADS, "muted", wrap=True), *self.leads))
        self._regions.addWidget(frame(column(*parts, gap=18)))
        if examination.analysis:
            self._details.addWidget(frame(column(*self._sections(examination.analysis), gap=18)))

    def _sections(self, analysis: Analysis) -> list[QLayout]:
        history = [Label(sentence, "muted", wrap=True) for sentence in analysis.history]
        return [
            section("Tests", *(self._test(name, result) for name, result in analysis.detectors.items())),
            section(
                "What the picture has been through", Label(capitalised(analysis.condition.words), wrap=True), *history
            ),
        ]

    def _test(self, name: str, result: Result) -> QLayout:
        title = self._examination.titles.get(name, name)
        emblem = QLabel()
        emblem.setPixmap(outcome_icon(result.outcome).pixmap(16))
        about = icon_button("info", f"About the test: {title}", partial(self.help_wanted.emit, name))
        about.setProperty("role", "quiet")
        words = Label(f"{result.outcome.words.capitalize()}. {result.reason}", "muted", wrap=True, selectable=True)
        words.setContentsMargins(24, 0, 0, 0)
        return column(row(emblem, ElidedLabel(title), STRETCH, about), words, gap=0)

    def _refresh_cards(self) -> None:
        for card in (*self.cards, *self.leads):
            card.refresh()
