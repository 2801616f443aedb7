"""Every layer that the window can show of one exhibit, each loaded or derived once."""

from dataclasses import replace
from functools import cache

import numpy as np

from grainscope.analysis import DEFAULTS, Analysis, Settings, stages
from grainscope.case import Case, Note
from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer
from grainscope.photo import Photo
from grainscope.render.aids import AIDS
from grainscope.runtime.work import Progress


class ExhibitLayers:
    def __init__(self, case: Case, exhibit: int, photo: Photo, progress: Progress) -> None:
        self._case, self._exhibit, self._photo, self._progress = case, exhibit, photo, progress
        self._stored: dict[int, tuple[Analysis, dict[str, Layer]]] = {}
        self.stages = cache(lambda settings: stages(photo, settings, progress))

    def stored(self, run: int) -> tuple[Analysis, dict[str, Layer]]:
        """A run's result, and its layers by their keys."""
        if run not in self._stored:
            analysis = self._case.runs.analysis(self._case.runs.get(run))
            self._stored[run] = analysis, {layer.spec.key: layer for layer in analysis.layers()}
        return self._stored[run]

    def as_bookmarked(self, note: Note, key: str) -> Layer | None:
        """With the colours and limits that the examiner had chosen. None if this version does not have the layer."""
        layer = self._find(key, note.run)
        look = note.view.get("looks", {}).get(key)
        if layer is None or not look:
            return layer
        return Layer(replace(layer.spec, colours=look["colours"], limits=tuple(look["limits"])), layer.map)

    def _find(self, key: str, run: int | None) -> Layer | None:
        settings: Settings = DEFAULTS
        if run and self._case.runs.get(run).has_result:
            analysis, layers = self.stored(run)
            if key in layers:
                return layers[key]
            settings = analysis.settings
        for aid in AIDS:
            if aid.spec.key == key:
                values = aid.compute(self._photo, self._progress)
                levels = values / np.float32(257) if values.dtype == np.uint16 else values
                return Layer(aid.spec, BlockMap(levels).upright(self._photo.shape, self._photo.orientation))
        for layer in self._case.cameras.layers(self._exhibit):
            if layer.spec.key == key:
                return layer
        steps = self.stages(settings)
        return next((layer for layer in (*steps.layers(), steps.pattern_layer()) if layer.spec.key == key), None)
