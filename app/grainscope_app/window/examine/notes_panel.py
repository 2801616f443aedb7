"""The examiner's review, tags, notes, drawn regions and bookmarked views of the exhibit in hand."""

from dataclasses import replace
from typing import Protocol

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer, Signal, SignalInstance
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QFrame, QLineEdit, QPlainTextEdit, QWidget

from grainscope.case import Change, Note, NoteKind, Review, readable_time
from grainscope_app.window.controllers.judging import author
from grainscope_app.window.controllers.notebook import Notebook, split_tags
from grainscope_app.window.controllers.session import Session
from grainscope_app.window.examine.adoption import Adoption
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.widgets.parts import (
    MARGIN,
    STRETCH,
    ElidedLabel,
    Label,
    button,
    column,
    frame,
    icon_button,
    row,
    scrolling,
    tooltip,
)

AUTOSAVE = 1500  # Milliseconds without typing. Each save is a revision in the log, so not after every letter.


class InHand(Protocol):
    """What follows the exhibit in hand: a photo's examination, or a video's side panel."""

    @property
    def session(self) -> Session: ...
    @property
    def exhibit(self) -> int | None: ...
    @property
    def marks_changed(self) -> SignalInstance: ...


class NotesPanel(QWidget):
    picked = Signal(object)

    def __init__(self, examination: InHand, notebook: Notebook, actions: Actions | None) -> None:
        """Without `actions` only plain notes can be added, as for a video."""
        super().__init__()
        self._examination, self._notebook = examination, notebook
        self._exhibit: int | None = None
        self.cards: dict[str, NoteCard] = {}
        self.review = QComboBox()
        self.review.setAccessibleName("Review")
        self.review.addItems([each.words.capitalize() for each in Review])
        self.review.activated.connect(self._save_review)
        self.tags = QLineEdit(placeholderText="Separated by commas")
        self.tags.setAccessibleName("Tags")
        self.tags.editingFinished.connect(self._save_tags)
        form = QFormLayout(verticalSpacing=6)
        form.addRow("Review", self.review)
        form.addRow("Tags", self.tags)
        adding = [
            button(text, actions[key].trigger, icon)
            for text, key, icon in (
                ("Note", "note", "sticky-note"),
                ("Region", "box", "square-pen"),
                ("View", "bookmark", "bookmark"),
            )
            if actions
        ] or [button("Note", lambda: notebook.add(Note(self._exhibit or 0)), "sticky-note")]
        self._editing = frame(column(form, Label("Add", "section"), row(*adding, gap=6)))
        self._hint = Label("Notes are saved as you type, with their history. Ctrl+Z undoes.", "muted", wrap=True)
        self._list = column(gap=6)
        self._area = scrolling(frame(column(self._editing, self._hint, self._list, STRETCH, margin=MARGIN, gap=12)))
        self.setLayout(column(self._area))
        examination.marks_changed.connect(self._refresh)
        examination.session.written.connect(self._follow)
        notebook.added.connect(self._begin_writing)
        notebook.flushing.connect(self._save_all)

    def _save_all(self) -> None:
        self._save_tags()
        for card in self.cards.values():
            card.save()

    def _save_review(self, index: int) -> None:
        assert self._exhibit is not None
        self._notebook.review([self._exhibit], list(Review)[index])

    def _save_tags(self) -> None:
        if self.tags.isModified() and self._exhibit is not None:
            self.tags.setModified(False)
            self._notebook.review([self._exhibit], retag=lambda _: split_tags(self.tags.text()))

    def _follow(self, change: Change) -> None:
        if change.kind == "review" and change.exhibit == self._exhibit:
            self._show_review()
        elif change.is_judgement and change.exhibit in (None, self._exhibit):
            self._show(self._stored())

    def _show_review(self) -> None:
        session = self._examination.session
        status, tags = (Review.UNREVIEWED, ()) if self._exhibit is None else session.case.exhibits.review(self._exhibit)
        self.review.setCurrentIndex(list(Review).index(status))
        if not self.tags.isModified():
            self.tags.setText(", ".join(tags))
        self._editing.setEnabled(self._exhibit is not None and session.writable)

    def _refresh(self) -> None:
        if self._exhibit != self._examination.exhibit:
            self._save_all()
            self._exhibit = self._examination.exhibit
            self._show_review()
        self._show(self._stored())

    def _stored(self) -> list[Note]:
        """Straight from the case: news of a save comes a moment later, and older text must not replace it."""
        return [] if self._exhibit is None else self._examination.session.case.notes.of(self._exhibit)

    def _show(self, notes: list[Note]) -> None:
        for key in self.cards.keys() - {note.key for note in notes}:
            self.cards.pop(key).discard()
        for index, note in enumerate(notes):
            if note.key not in self.cards:
                self.cards[note.key] = NoteCard(self._examination.session, self._notebook, note)
                self.cards[note.key].picked.connect(self.picked)
                self._list.insertWidget(index, self.cards[note.key])
            self.cards[note.key].display(self._notebook.refused.get(note.key, note), index + 1)
        self._hint.setVisible(not notes)

    def _begin_writing(self, note: Note) -> None:
        if note.exhibit != self._exhibit:  # It is another page's.
            return
        self._show(self._stored())
        card = self.cards[note.key]
        card.editor.setFocus()
        QTimer.singleShot(50, card, lambda: self._area.ensureWidgetVisible(card))


class NoteCard(QFrame):
    picked = Signal(object)

    def __init__(self, session: Session, notebook: Notebook, note: Note) -> None:
        super().__init__()
        self._session, self._notebook, self.note = session, notebook, note
        self.setProperty("role", "card")
        self._title = ElidedLabel(role="section")
        self.editor = QPlainTextEdit(placeholderText="What did you see?", tabChangesFocus=True)
        self.editor.setAccessibleName(f"Text of the {note.kind.words.lower()}")
        self.editor.setFixedHeight(74)
        self.editor.installEventFilter(self)
        self._autosave = QTimer(self, singleShot=True, interval=AUTOSAVE)
        self._autosave.timeout.connect(self.save)
        self.editor.textChanged.connect(self._autosave.start)
        self.in_report = QCheckBox("In report")
        self.in_report.clicked.connect(self.save)
        self.go = icon_button("crosshair", "Show on the photo", lambda: self.picked.emit(self.note))
        self.remove = icon_button("trash-2", "Remove", self._remove)
        self._author = ElidedLabel(role="muted")
        self.adoption = Adoption(
            session,
            notebook,
            note.exhibit,
            note.key,
            lambda judging, reason: judging.adopt_region(note.exhibit, note.key, reason),
        )
        heading = row(self._title, STRETCH, self.in_report, self.go, self.remove, gap=2)
        self.setLayout(column(heading, self.editor, self._author, self.adoption, margin=8, gap=4))
        self.go.setVisible(note.kind is not NoteKind.TEXT)

    def display(self, note: Note, number: int) -> None:
        self.note = note
        self._title.setText(f"{number}  {note.kind.words}")
        self._title.setToolTip(tooltip(f"Last changed {readable_time(note.time)} by {author(note.who)}"))
        writable = self._session.writable and self._session.case.notes.may_change(note)
        self.editor.setReadOnly(not writable)
        self.in_report.setEnabled(writable)
        self.remove.setEnabled(writable)
        self._author.setText(f"By {author(note.who)}")
        self._author.setVisible(not writable)
        self.adoption.refresh(offered=writable and note.kind is NoteKind.REGION)
        self.in_report.setChecked(note.in_report)
        if not self.editor.document().isModified() and self.editor.toPlainText() != note.text:
            with QSignalBlocker(self.editor):
                self.editor.setPlainText(note.text)

    def save(self) -> None:
        self._autosave.stop()
        text = self.editor.toPlainText() if self.editor.document().isModified() else self.note.text
        self.editor.document().setModified(False)
        if (note := replace(self.note, text=text, in_report=self.in_report.isChecked())) != self.note:
            self.note = note
            self._notebook.revise(note)

    def _remove(self) -> None:
        self.save()  # So that an undo brings back all that was typed.
        self._notebook.revise(replace(self.note, removed=True))

    def discard(self) -> None:
        self._autosave.stop()
        self.editor.removeEventFilter(self)
        self.hide()
        self.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.FocusOut:
            self.save()
        elif isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            self.editor.clearFocus()  # The one-letter shortcuts work again.
        return False
