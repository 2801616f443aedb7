"""Where a report's figures are drawn: from redacted pixels only, and not again while nothing has changed."""

from collections.abc import Callable, Hashable
from typing import Any

from grainscope.case import Case
from grainscope.photo import UnreadablePhoto
from grainscope.report.canvas import Canvas
from grainscope.report.layers import ExhibitLayers
from grainscope.report.redaction import Redactions, safe_to_decode
from grainscope.report.typesetting import Content
from grainscope.runtime.work import Progress, unwatched

FigureCache = dict[Hashable, Any]
"""Start with an empty one. It spares a preview from drawing again what has not changed."""


class Figures:
    """One serves one exhibit's pages, on one thread, and holds the photos that it has decoded until it is dropped."""

    def __init__(
        self,
        case: Case,
        redactions: Redactions,
        cache: FigureCache,
        pictures: bool = True,
        progress: Progress = unwatched,
    ) -> None:
        self.drawn: set[Hashable] = set()
        """The keys in the cache that were used."""
        self._case, self._redactions, self._cache, self._pictures = case, redactions, cache, pictures
        self._progress = progress
        self._canvases: dict[int, Canvas] = {}
        self._layers: dict[int, ExhibitLayers] = {}

    def draw(self, key: Hashable, paint: Callable[..., list[Content]], *exhibits: int) -> list[Content]:
        """The panels that `paint` makes, given a `Canvas` for each of the exhibits.

        None if the report has no pictures, or a photo is withheld or cannot be decoded.
        `key` names all else that they depend on.
        """
        if not all(self._can_draw(each) and not self._redactions.hidden(each).whole for each in exhibits):
            return []
        key = key, exhibits, tuple(self._redactions.of(each) for each in exhibits)
        if (panels := self._cache.get(key)) is None:
            try:
                panels = self._cache[key] = paint(*map(self._canvas, exhibits))
            except UnreadablePhoto:
                return []
        self.drawn.add(key)
        return panels

    def layers(self, exhibit: int) -> ExhibitLayers:
        """For use within `paint`."""
        if exhibit not in self._layers:
            self._layers[exhibit] = ExhibitLayers(self._case, exhibit, self._canvas(exhibit).source, self._progress)
        return self._layers[exhibit]

    def redaction_words(self, exhibit: int) -> str:
        return self._redactions.words(exhibit) if self._can_draw(exhibit) else ""

    def _can_draw(self, exhibit: int) -> bool:
        try:
            return self._pictures and safe_to_decode(self._case, exhibit) and bool(self._redactions.hidden(exhibit))
        except UnreadablePhoto:
            return False

    def _canvas(self, exhibit: int) -> Canvas:
        if exhibit not in self._canvases:
            self._canvases[exhibit] = Canvas(self._case.exhibits.photo(exhibit), self._redactions.of(exhibit))
        return self._canvases[exhibit]
