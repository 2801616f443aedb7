"""The bookmarked views of the photo in hand, each with its comment and what reviewers say of it."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QWidget

from grainscope.case import Change, Role, Subject
from grainscope.case.examinations.views import VIEW, Bookmark, bookmarks, save_bookmark
from grainscope_app.window.controllers.judging import acts_as
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.examine.second_opinions import SecondOpinions
from grainscope_app.window.widgets.parts import STRETCH, ElidedLabel, column, icon_button, row


class Bookmarks(QWidget):
    picked = Signal(object)

    def __init__(self, examination: Examination, notebook: Notebook) -> None:
        super().__init__()
        self._examination, self._notebook, self._worker = examination, notebook, Worker(self)
        self._exhibit: int | None = None
        self.cards: dict[str, BookmarkCard] = {}
        self._list = column(gap=6)
        self.setLayout(self._list)
        self._worker.failed.connect(examination.session.problem)
        examination.changed.connect(lambda: self._refresh() if self._exhibit != examination.exhibit else None)
        examination.session.written.connect(self._follow)
        notebook.flushing.connect(self._save_all)

    def add(self, bookmark: Bookmark) -> None:
        case = self._examination.session.case
        self._worker.enqueue(partial(save_bookmark, case, bookmark), self._begin_writing)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._save_all()

    def _begin_writing(self, added: Bookmark) -> None:
        self._refresh()
        if card := self.cards.get(added.key):
            card.text.setFocus()

    def _save_all(self) -> None:
        for card in self.cards.values():
            card.save()

    def _follow(self, change: Change) -> None:
        if change.kind == VIEW or change.is_judgement:
            self._refresh()

    def _refresh(self) -> None:
        session = self._examination.session
        if self._exhibit != self._examination.exhibit:
            self._save_all()
            self._exhibit = self._examination.exhibit
        kept = {} if self._exhibit is None else {each.key: each for each in bookmarks(session.case, self._exhibit)}
        for key in self.cards.keys() - kept.keys():
            (card := self.cards.pop(key)).hide()
            card.deleteLater()
        for index, (key, bookmark) in enumerate(kept.items()):
            if key not in self.cards:
                self.cards[key] = BookmarkCard(session, self._notebook, bookmark)
                self.cards[key].picked.connect(self.picked)
                self._list.insertWidget(index, self.cards[key])
            self.cards[key].display(bookmark, index + 1)


class BookmarkCard(QFrame):
    picked = Signal(object)

    def __init__(self, session: Session, notebook: Notebook, bookmark: Bookmark) -> None:
        super().__init__()
        self._session, self._notebook, self.bookmark = session, notebook, bookmark
        self.setProperty("role", "card")
        self._title = ElidedLabel(role="section")
        self.text = QLineEdit(placeholderText="What did you see?")
        self.text.setAccessibleName("Comment on the view")
        self.text.editingFinished.connect(self.save)
        self.in_report = QCheckBox("In report")
        self.in_report.clicked.connect(lambda: self.save())
        self.go = icon_button("crosshair", "Show this view", lambda: self.picked.emit(self.bookmark))
        self.remove = icon_button("trash-2", "Remove", partial(self.save, removed=True))
        self.second_opinions = SecondOpinions(session, notebook)
        heading = row(self._title, STRETCH, self.in_report, self.go, self.remove, gap=2)
        self.setLayout(column(heading, self.text, self.second_opinions, margin=8, gap=4))

    def display(self, bookmark: Bookmark, number: int) -> None:
        self.bookmark = bookmark
        self._title.setText(f"{number}  {bookmark.title}")
        examiner = acts_as(self._session.opened, Role.EXAMINER)
        self.text.setReadOnly(not examiner)
        self.in_report.setEnabled(examiner)
        self.remove.setEnabled(examiner)
        self.in_report.setChecked(bookmark.in_report)
        if not self.text.isModified():
            self.text.setText(bookmark.text)
        self.second_opinions.display(Subject(bookmark.exhibit, VIEW, bookmark.key), "the view")

    def save(self, removed: bool = False) -> None:
        before = self.bookmark
        after = replace(before, text=self.text.text().strip(), in_report=self.in_report.isChecked(), removed=removed)
        if after != before and not before.removed:
            write, back = (partial(save_bookmark, self._session.case, each) for each in (after, before))
            verb = "remove" if removed else "edit"
            if self._notebook.attempt(lambda: self._notebook.do(before.exhibit, f"{verb} view", write, back)):
                self.bookmark = after
                self.text.setModified(False)
