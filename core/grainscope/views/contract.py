"""What a view is: a pure function from a selection and its options to a sheet of pictures, plots and listings."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from grainscope.errors import SettingsError
from grainscope.photo import Photo
from grainscope.runtime.work import Progress, unwatched
from grainscope.views.selection import Box, Selection
from grainscope.views.sheet import Sheet

DECIDES_NOTHING = "This view decides nothing: it has no threshold and no error rate."
LONGEST_TEXT = 200

Value = int | str


@dataclass(frozen=True)
class Option:
    key: str
    """Also the name of the view's argument."""
    title: str
    default: Value
    choices: range | tuple[str, ...] = ()
    """Empty for any text."""

    def checked(self, value: Value) -> Value:
        if isinstance(self.choices, range):
            with suppress(ValueError):
                if (number := int(value, 16) if str(value).startswith("0x") else int(value)) in self.choices:  # type: ignore[arg-type]
                    return number
            allowed = f"a whole number from {self.choices[0]:,} to {self.choices[-1]:,}"
        elif str(value) in self.choices or (not self.choices and len(str(value)) <= LONGEST_TEXT):
            return str(value)
        else:
            allowed = f"one of {', '.join(self.choices)}" if self.choices else f"at most {LONGEST_TEXT} characters"
        raise SettingsError(f"The option {self.key} must be {allowed}; not {str(value)[:40]}.")


@dataclass(frozen=True)
class View:
    key: str
    title: str
    caption: str
    """What to look at, in one sentence."""
    caution: str
    """What else produces the same look."""
    compute: Callable[..., Sheet] = field(repr=False)
    """Takes the `Selection`, a `Progress`, and the options by name."""
    options: tuple[Option, ...] = ()
    of_pixels: bool = True
    """False for a view of the file, which takes no selection."""

    def settings(self, chosen: Mapping[str, Value]) -> dict[str, Any]:
        """Every option's value. Raises `SettingsError` for one that is unknown or out of range."""
        known = {option.key: option for option in self.options}
        if unknown := sorted(chosen.keys() - known.keys()):
            raise SettingsError(f"The view {self.key} has no option {unknown[0]}. It has {', '.join(known)}.")
        return {key: option.checked(chosen.get(key, option.default)) for key, option in known.items()}

    def of(self, photo: Photo, box: Box | None = None, progress: Progress = unwatched, /, **chosen: Value) -> Sheet:
        """The view of a box of the upright photo, or of all of it."""
        return self.compute(Selection.of(photo, box if self.of_pixels else None), progress, **self.settings(chosen))


GRID_SHIFTS = (
    Option("across", "Grid shift across", 0, range(8)),
    Option("down", "Grid shift down", 0, range(8)),
)
"""Of the blocks, in the pixels as stored: a crop or a paste moves an earlier compression's grid."""
