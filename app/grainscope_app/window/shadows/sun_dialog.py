"""Asks when and where a photo was taken and how the camera was held, to set the sun against the marked shadows."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QWidget

from grainscope.errors import SettingsError
from grainscope.photo import Photo
from grainscope.shadows import sun
from grainscope.shadows.geometry import Pair
from grainscope.shadows.sun import Sighting
from grainscope_app.window.dialogs.form import FormDialog
from grainscope_app.window.widgets.parts import STRETCH, button, row

EXPLANATION = (
    "What the file records is filled in; anyone may have changed it. Time and place give the sun's position. With the "
    "lens and the tilt, it is also set against the marked shadows. This decides nothing."
)
_NUMBERS = {
    "latitude": ("Latitude, ° north", "South is negative"),
    "longitude": ("Longitude, ° east", "West is negative"),
    "focal": ("Lens, mm", "As for 35 mm film; none if the photo is cropped"),
    "tilt": ("Tilt, ° upwards", "Left empty, it comes from a ruler's horizon"),
    "tilt_error": ("Tilt, give or take", "Degrees"),
    "heading": ("Heading, °", "Clockwise from north, if known"),
    "heading_error": ("Heading, give or take", "Degrees"),
}


class SunDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        photo: Photo,
        ruler: Sequence[Pair],
        before: Sighting | None,
        answered: Callable[[Sighting | None], object],
    ) -> None:
        super().__init__(parent, "The sun's position", EXPLANATION, "Compare")
        self._answered, self._ruler, self._shape = answered, ruler, photo.upright_shape
        given = before or sun.recorded(photo.data, photo.upright_shape, ruler)
        self.time = self.field("Time and zone", given.time, "2024-06-01 14:30+02:00")
        self.numbers = {
            name: self.field(title, "" if (value := getattr(given, name)) is None else f"{value:.7g}", hint)
            for name, (title, hint) in _NUMBERS.items()
        }
        if before:
            self.form.addRow("", row(button("Remove the comparison", self._remove), STRETCH))

    def submit(self) -> None:
        typed = {name: text for name, field in self.numbers.items() if (text := field.text().strip())}
        numbers: dict[str, Any] = {name: _number(name, text) for name, text in typed.items()}
        sighting = sun.completed(Sighting(self.time.text().strip(), **numbers), self._shape, self._ruler)
        sun.check(sighting)
        self._answered(sighting)

    def _remove(self) -> None:
        self._answered(None)
        self.accept()


def _number(name: str, text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise SettingsError(
            f"The {name.replace('_', ' ')} must be a number, such as 51.5; not “{text[:40]}”."
        ) from None
