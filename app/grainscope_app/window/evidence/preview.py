"""The pages of the report."""

from PySide6.QtCore import QBuffer, QByteArray, QIODevice, QMargins, QPointF
from PySide6.QtGui import QColor, QPalette
from PySide6.QtPdf import QPdfDocument
from PySide6.QtPdfWidgets import QPdfView
from PySide6.QtWidgets import QFrame

from grainscope_app.window.widgets.theme import themes


class Preview(QPdfView):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Preview of the report")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setPageMode(QPdfView.PageMode.MultiPage)
        self.setZoomMode(QPdfView.ZoomMode.FitToWidth)
        self.setPageSpacing(12)
        self.setDocumentMargins(QMargins(16, 16, 16, 16))
        self.pages = QPdfDocument(self)
        self._source = QBuffer(self)
        self.setDocument(self.pages)
        themes.changed.connect(self._recolour)
        self._recolour()

    def show_pdf(self, pdf: bytes) -> None:
        """It stays scrolled to where it was."""
        place = self.verticalScrollBar().value()
        self.pages.close()
        self._source.close()
        self._source.setData(QByteArray(pdf))
        self._source.open(QIODevice.OpenModeFlag.ReadOnly)
        self.pages.load(self._source)
        self.verticalScrollBar().setValue(place)

    def turn(self, pages: int) -> None:
        self._go_to(self.pageNavigator().currentPage() + pages)

    def fit_page(self, whole: bool) -> None:
        page = self.pageNavigator().currentPage()
        self.setZoomMode(QPdfView.ZoomMode.FitInView if whole else QPdfView.ZoomMode.FitToWidth)
        self.verticalScrollBar().setValue(0)
        self._go_to(page)

    def _go_to(self, page: int) -> None:
        if 0 <= page < self.pages.pageCount():
            self.pageNavigator().jump(page, QPointF())

    def _recolour(self) -> None:
        palette = self.palette()
        palette.setColor(QPalette.ColorRole.Dark, QColor(themes.current.canvas))
        self.setPalette(palette)
