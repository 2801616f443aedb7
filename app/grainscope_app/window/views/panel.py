"""The Views tab: which view, of what selection and with which options. Its sheet takes the place of the photo."""

from functools import partial

from PySide6.QtCore import QRectF, QSignalBlocker, Signal
from PySide6.QtGui import QHideEvent, QPainterPath, QShowEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from grainscope.case import Role
from grainscope.case.examinations.views import Bookmark
from grainscope.views import VIEWS, View
from grainscope.views.contract import LONGEST_TEXT, Option, Value
from grainscope_app.window.controllers.judging import acts_as
from grainscope_app.window.controllers.notebook import Notebook
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.examine.examination import Examination
from grainscope_app.window.viewer.layers import PHOTO
from grainscope_app.window.viewer.marks import SELECTION, Mark
from grainscope_app.window.viewer.pane import Pane, Tool
from grainscope_app.window.viewer.tiles import StyledLayer
from grainscope_app.window.viewer.viewpoint import Viewpoint
from grainscope_app.window.views.bookmarks import Bookmarks
from grainscope_app.window.views.sheet import Prepared, SheetView, prepare
from grainscope_app.window.widgets.parts import (
    MARGIN,
    STRETCH,
    ElidedLabel,
    Label,
    button,
    column,
    frame,
    row,
    scrolling,
)

PHOTO_HEIGHT = 170
Control = QComboBox | QSpinBox | QLineEdit


class ViewsPanel(QWidget):
    drawn = Signal(object, object)
    """As `Pane.drawn`."""

    def __init__(self, examination: Examination, notebook: Notebook) -> None:
        super().__init__()
        self._examination, self._worker = examination, Worker(self)
        self._chosen: dict[str, dict[str, Value]] = {key: {} for key in VIEWS}
        self._asked: object = None
        self._exhibit: int | None = None
        self.sheet = SheetView()
        self.choice = QComboBox(maxVisibleItems=len(VIEWS))
        self.choice.setAccessibleName("View")
        for key, view in VIEWS.items():
            self.choice.addItem(view.title, key)
        self.pane = Pane(Viewpoint(), "The photo, to select in")
        self.pane.use(Tool.SELECT)
        self.pane.setFixedHeight(PHOTO_HEIGHT)
        self._selection = ElidedLabel(role="muted")
        self.whole = button("Whole photo", partial(examination.select, None))
        self._selecting = frame(column(self.pane, row(self._selection, STRETCH, self.whole), gap=4))
        self.controls: dict[str, Control] = {}
        self._form = QFormLayout(verticalSpacing=4)
        self._caption, self._caution = Label(role="small", wrap=True), Label(role="muted", wrap=True)
        self.keep = button("Bookmark for the report", self.bookmark, "bookmark")
        self.bookmarks = Bookmarks(examination, notebook)
        parts = self.choice, self._caption, self._caution, self._selecting, self._form, row(self.keep, STRETCH)
        self.setLayout(column(scrolling(frame(column(*parts, self.bookmarks, STRETCH, margin=MARGIN)))))
        self.pane.drawn.connect(self.drawn)
        self.choice.currentIndexChanged.connect(self._follow_choice)
        self.sheet.followed.connect(self._go_to_offset)
        self.bookmarks.picked.connect(self.open)
        examination.marks_changed.connect(self._refresh)
        examination.session.written.connect(lambda change: self._offer() if change.kind == "acting" else None)
        self._follow_choice()

    @property
    def view(self) -> View:
        return VIEWS[self.choice.currentData()]

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._refresh()

    def open(self, bookmark: Bookmark) -> None:
        self._chosen[bookmark.view] = dict(bookmark.options)
        with QSignalBlocker(self.choice):
            self.choice.setCurrentIndex(self.choice.findData(bookmark.view))
        if self.view.of_pixels:
            self._examination.select(bookmark.box)
        self._follow_choice()

    def bookmark(self) -> None:
        if self.keep.isEnabled() and (exhibit := self._examination.exhibit) is not None:
            box = self._examination.selection if self.view.of_pixels else None
            self.bookmarks.add(Bookmark(exhibit, self.view.key, box, dict(self._chosen[self.view.key])))

    def _follow_choice(self) -> None:
        view = self.view
        self._caption.setText(view.caption)
        self._caution.setText(view.caution)
        self._selecting.setVisible(view.of_pixels)
        self.controls = {}
        while self._form.rowCount():
            self._form.removeRow(0)
        for option in view.options:
            self.controls[option.key] = control = self._control(view, option)
            control.setAccessibleName(option.title)
            self._form.addRow(option.title, control)
        self._refresh()

    def _control(self, view: View, option: Option) -> Control:
        value, choose = self._chosen[view.key].get(option.key, option.default), partial(self._choose, view, option)
        if isinstance(option.choices, range):
            number = QSpinBox(minimum=option.choices[0], maximum=option.choices[-1])
            number.setDisplayIntegerBase(16 if option.key == "offset" else 10)
            number.setSingleStep(256 if option.key == "offset" else 1)
            number.setKeyboardTracking(False)
            number.setValue(int(value))
            number.valueChanged.connect(choose)
            return number
        if option.choices:
            choice = QComboBox()
            choice.addItems(option.choices)
            choice.setCurrentText(str(value))
            choice.currentTextChanged.connect(choose)
            return choice
        text = QLineEdit(str(value), maxLength=LONGEST_TEXT)
        text.textChanged.connect(choose)
        return text

    def _choose(self, view: View, option: Option, value: Value) -> None:
        self._chosen[view.key][option.key] = value
        self._refresh()

    def _go_to_offset(self, offset: int) -> None:
        if isinstance(control := self.controls.get("offset"), QSpinBox):
            control.setValue(offset)

    def _refresh(self) -> None:
        examination, view = self._examination, self.view
        if self._exhibit != examination.exhibit:
            self._exhibit = examination.exhibit
            self._chosen["bytes"].pop("offset", None)
            self.pane.viewpoint.fit()
            self._go_to_offset(0)
        photo, box = examination.photo if self.isVisible() else None, examination.selection
        self._show_photo()
        chosen = dict(self._chosen[view.key])
        if (wanted := (photo, view, box, chosen, examination.problem)) == self._asked:
            return
        before, self._asked = self._asked, wanted
        self._worker.cancel()
        self.keep.setEnabled(False)
        tell = partial(self.sheet.tell, view.title)
        if photo is None:
            tell(examination.problem or "No photo is open.")
            return
        if not (isinstance(before, tuple) and before[:2] == wanted[:2]):  # Never another photo's or view's sheet.
            tell("Working it out…")
        self._worker.request(lambda progress: prepare(view.of(photo, box, progress, **chosen)), self._show, tell)

    def _show(self, prepared: Prepared) -> None:
        selected = self.view.of_pixels and self._examination.selection
        self.sheet.display(self.view.title + ", of the selection" * bool(selected), prepared)
        self._offer()

    def _offer(self) -> None:
        shown = self.sheet.shown is not None and bool(self.sheet.shown.sheet.panels) and not self._worker.busy
        self.keep.setEnabled(shown and acts_as(self._examination.session.opened, Role.EXAMINER))

    def _show_photo(self) -> None:
        stack, box = self._examination.stack, self._examination.selection
        if (photo := stack.get(PHOTO.key)) is None or not self.isVisible():
            self.pane.display((0, 0), ())
            return
        path = QPainterPath()
        path.addRect(QRectF(*box or (0, 0, 0, 0)))
        self.pane.display(
            stack.shape, [StyledLayer(photo, PHOTO, 1)], [Mark(path, SELECTION, dashed=True)] if box else ()
        )
        self._selection.setText(
            "{2} × {3} from x {0}, y {1}".format(*box) if box else "Drag a box to view only a part."
        )
        self.whole.setVisible(box is not None)
