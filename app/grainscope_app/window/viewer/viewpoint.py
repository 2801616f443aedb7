"""Where the examiner is looking. Panes that share a `Viewpoint` zoom and pan in step."""

from grainscope_app.window.viewer.events import Event

Shape = tuple[int, int]
"""A photo's rows and columns."""
Size = tuple[int, int]
"""A pane's width and height."""
Box = tuple[float, float, float, float]
"""Left, top, width and height, in the photo's pixels."""

GREATEST_ZOOM = 128.0
FIT_MARGIN = 10  # Screen pixels left free around a whole photo.


class Viewpoint:
    """It is kept in shares of the photo, so that a photo and a resized copy of it show the same part."""

    def __init__(self) -> None:
        self.changed = Event()
        self._centre = (0.5, 0.5)
        self._length: float | None = None  # Screen pixels for the photo's longer side; None fits the pane.

    @property
    def fitted(self) -> bool:
        return self._length is None

    def zoom(self, shape: Shape, size: Size) -> float:
        """Screen pixels for each of the photo's."""
        return _fitting(shape, size) if self._length is None else self._length / max(shape)

    def box(self, shape: Shape, size: Size) -> Box:
        """What a pane shows. It starts on a whole screen pixel, so that 100% is not resampled."""
        zoom = self.zoom(shape, size)
        left = round(self._centre[0] * shape[1] * zoom - size[0] / 2) / zoom
        top = round(self._centre[1] * shape[0] * zoom - size[1] / 2) / zoom
        return left, top, size[0] / zoom, size[1] / zoom

    def centre(self, shape: Shape) -> tuple[float, float]:
        return self._centre[0] * shape[1], self._centre[1] * shape[0]

    def fit(self) -> None:
        self._centre, self._length = (0.5, 0.5), None
        self.changed.emit()

    def look_at(self, x: float, y: float, zoom: float, shape: Shape) -> None:
        """The centre stays on the photo, so that it cannot be lost from sight."""
        self._centre = min(max(x / shape[1], 0), 1), min(max(y / shape[0], 0), 1)
        self._length = float(min(zoom, GREATEST_ZOOM)) * max(shape)
        self.changed.emit()

    def zoom_about(self, x: float, y: float, zoom: float, shape: Shape, size: Size) -> None:
        """Zoom, and keep this place of the photo where it is on the screen."""
        if zoom < min(_fitting(shape, size), 0.25):
            self.fit()
            return
        ratio = self.zoom(shape, size) / min(zoom, GREATEST_ZOOM)
        centre = self.centre(shape)
        self.look_at(x + (centre[0] - x) * ratio, y + (centre[1] - y) * ratio, zoom, shape)

    def frame(self, box: Box, shape: Shape, size: Size, room: float = 1.0) -> None:
        """Show all of a box, which is first enlarged by the factor `room`."""
        left, top, width, height = box
        zoom = min(size[0] / max(width, 1), size[1] / max(height, 1)) / room
        if zoom <= _fitting(shape, size):
            self.fit()
        else:
            zoom = min(zoom, GREATEST_ZOOM)
            x = _within(left + width / 2, size[0] / zoom, shape[1])
            self.look_at(x, _within(top + height / 2, size[1] / zoom, shape[0]), zoom, shape)


def _fitting(shape: Shape, size: Size) -> float:
    width, height = (max(side - 2 * FIT_MARGIN, 1) for side in size)
    return min(width / shape[1], height / shape[0], GREATEST_ZOOM)


def _within(centre: float, span: float, length: int) -> float:
    """The nearest centre that wastes none of the pane on what is beyond the photo."""
    return length / 2 if span >= length else min(max(centre, span / 2), length - span / 2)
