"""Beside a video: its answers with the places to judge, what its file tells, and the examiner's notes."""

from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QTabWidget, QWidget

from grainscope.case import Description, Judgement
from grainscope.case.videos.judgements import Place, judge
from grainscope.runtime.text import capitalised
from grainscope_app.window.controllers.judging import author
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.dialogs.form import TextDialog
from grainscope_app.window.examine.answers_panel import AnswersPanel
from grainscope_app.window.examine.notes_panel import NotesPanel
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.widgets.parts import MARGIN, Label, button, clear, column, frame, link, row, scrolling

Rows = Sequence[tuple[str, str]]

MOST_CARDS, MOST_TAGS, LONGEST_TAG = 30, 60, 300
_VERBS = {Judgement.CONFIRMED: "Confirm", Judgement.DISMISSED: "Dismiss"}


class PlaceCard(QFrame):
    picked = Signal(object)

    def __init__(self, session: Session, notebook: Notebook, place: Place) -> None:
        super().__init__()
        self._session, self._notebook, self.place = session, notebook, place
        self.setProperty("role", "card")
        self.look = link("Show both sides", lambda: self.picked.emit(place))
        self.buttons = [
            button(verb, partial(self._ask, status)) for status, verb in _VERBS.items() if not place.verdict
        ]
        self.buttons = self.buttons or [button("Reopen", partial(self.judge, Judgement.OPEN, ""))]
        title = Label(capitalised(place.label.replace("-", " ")), "section")
        parts: list[QWidget] = [
            frame(row(title, None, self.look)),
            Label(place.words, "small", wrap=True, selectable=True),
        ]
        if given := place.verdict:
            parts.append(Label(f"{capitalised(given.status)} by {author(given.who)}: {given.reason}", wrap=True))
        parts.append(offered := frame(row(*self.buttons, None, gap=6)))
        self.setLayout(column(*parts, margin=8, gap=4))
        offered.setVisible(session.writable)

    def judge(self, status: Judgement, reason: str) -> None:
        write, place = partial(judge, self._session.case, self.place), self.place
        back = partial(write, place.status, place.verdict.reason if place.verdict else "")
        self._notebook.attempt(
            lambda: self._notebook.do(place.exhibit, f"judge {place.label}", partial(write, status, reason), back)
        )

    def _ask(self, status: Judgement) -> None:
        explanation = "This is your judgement, and the report shows it as such. What was measured is never deleted."
        title = f"{_VERBS[status]} {self.place.label.replace('-', ' ')}"
        TextDialog(self.window(), title, explanation, _VERBS[status], "Reason", partial(self.judge, status)).open()


class VideoSide(QTabWidget):
    picked = Signal(object)
    """A `Place`."""
    marks_changed = Signal()

    def __init__(self, session: Session, exhibits: Exhibits, notebook: Notebook) -> None:
        super().__init__(documentMode=True, usesScrollButtons=False)
        self.setAccessibleName("About this video")
        self.tabBar().setExpanding(True)
        self.session, self._notebook = session, notebook
        self.exhibit: int | None = None
        self.cards: list[PlaceCard] = []
        self.answers = AnswersPanel(session, exhibits, notebook)
        self._places, self._facts = column(gap=6), column(gap=8)
        self.notes = NotesPanel(self, notebook, None)
        answers = column(self.answers.first, self._places, self.answers.rest, None, margin=MARGIN, gap=12)
        self.addTab(scrolling(frame(answers)), "Answers")
        self.addTab(scrolling(frame(column(self._facts, None, margin=MARGIN))), "File")
        self.addTab(self.notes, "Notes")

    def follow(self, exhibit: int | None) -> None:
        self.exhibit = exhibit
        self.marks_changed.emit()
        self.show_places([])
        clear(self._facts)

    def show_places(self, places: Sequence[Place]) -> None:
        clear(self._places)
        listed = [each for number, each in enumerate(places) if number < MOST_CARDS or each.verdict]
        self.cards = []
        for place in listed:
            self.offer(place)
        if len(places) > len(listed):
            self._places.addWidget(Label("Click a later mark on the timeline to list it here.", "muted", wrap=True))

    def offer(self, place: Place) -> None:
        """Give a place a card, unless it has one."""
        if all(each.place.key != place.key for each in self.cards):
            self.cards.append(card := PlaceCard(self.session, self._notebook, place))
            card.picked.connect(self.picked)
            self._places.insertWidget(len(self.cards) - 1, card)

    def show_facts(self, description: Description | None, video: Rows, timeline: Rows, tags: Rows) -> None:
        clear(self._facts)
        recorded = [(name, value[:LONGEST_TAG]) for name, value in tags[:MOST_TAGS]]
        history = list(_history(description)) if description else []
        for title, rows in {
            "Video": video,
            "History": history,
            "Timeline": timeline,
            "Tags, as recorded": recorded,
        }.items():
            if rows:
                self._facts.addWidget(Label(title, "heading"))
            for name, value in rows:
                shown = Label(_breakable(value), wrap=True, selectable=True)
                self._facts.addWidget(frame(column(Label(_breakable(name), "muted", wrap=True), shown, gap=0)))


def _history(description: Description) -> Iterator[tuple[str, str]]:
    named = {"Camera": description.camera, "Software": description.software, "Its name": description.name_suggests}
    yield from ((name, value) for name, value in named.items() if value)
    yield from (("Built", f"{each.words}. {each.basis}") for each in description.origins)
    yield from ((each.title, each.statement) for each in description.observed)
    yield from description.times
    yield "Content Credentials", description.credentials
    yield from description.credential_facts


def _breakable(text: str) -> str:
    """Cut long words, such as hashes, so that they do not widen the panel."""
    return " ".join(word[at : at + 32] for word in text.split() for at in range(0, len(word), 32))
