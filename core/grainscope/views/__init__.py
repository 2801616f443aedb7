"""Views of a photo or a selection for the examiner's eye. They decide nothing."""

from grainscope.errors import SettingsError
from grainscope.views import coefficients, file_bytes, ghosts, planes, spectrum
from grainscope.views.contract import DECIDES_NOTHING, View

__all__ = ["DECIDES_NOTHING", "VIEWS", "View", "view"]

VIEWS = {
    each.key: each
    for each in (
        spectrum.SPECTRUM,
        coefficients.HISTOGRAMS,
        ghosts.GHOSTS,
        planes.CHANNELS,
        planes.BIT_PLANES,
        planes.LEVELS,
        file_bytes.BYTES,
    )
}


def view(key: str) -> View:
    if key not in VIEWS:
        raise SettingsError(f"There is no view called {key}. Choose from {', '.join(VIEWS)}.")
    return VIEWS[key]
