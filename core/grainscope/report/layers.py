"""Every layer that the window can show of one exhibit, each loaded or derived once."""

from dataclasses import replace

import numpy as np

from grainscope.analysis import DEFAULTS, Analysis, stages
from grainscope.case import Case, Note
from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer
from grainscope.photo import Photo
from grainscope.render.aids import AIDS
from grainscope.render.overlays import Overlays
from grainscope.runtime.work import Progress


class ExhibitLayers:
    def __init__(self, case: Case, exhibit: int, photo: Photo, progress: Progress) -> None:
        self._case, self._exhibit, self._photo, self._progress = case, exhibit, photo, progress
        self._stored: dict[int, tuple[Analysis, dict[str, Layer]]] = {}
        self._overlays: dict[int | None, Overlays] = {}

    def stored(self, run: int) -> tuple[Analysis, dict[str, Layer]]:
        """A run's result, and its layers by their keys."""
        if run not in self._stored:
            analysis = self._case.runs.analysis(self._case.runs.get(run))
            self._stored[run] = analysis, {layer.spec.key: layer for layer in analysis.layers()}
        return self._stored[run]

    def as_bookmarked(self, note: Note, key: str, reduction: float) -> Layer | None:
        """With the colours and limits that the examiner had chosen. None if this version does not have the layer."""
        run = note.run if note.run and self._case.runs.get(note.run).has_result else None
        if (layer := self._find(key, run)) is None:
            return None
        if look := note.view.get("looks", {}).get(key):
            layer = Layer(replace(layer.spec, colours=look["colours"], limits=tuple(look["limits"])), layer.map)
        return self.overlays(run).at(layer, reduction) if key.startswith("paper-") else layer

    def overlays(self, run: int | None) -> Overlays:
        """The paper's stages under a run's settings, or given None under the defaults."""
        if run not in self._overlays:
            analysis = self.stored(run)[0] if run else None
            steps = stages(self._photo, analysis.settings if analysis else DEFAULTS, self._progress)
            self._overlays[run] = Overlays(self._photo, steps, analysis)
        return self._overlays[run]

    def _find(self, key: str, run: int | None) -> Layer | None:
        if run and key in (layers := self.stored(run)[1]):
            return layers[key]
        for aid in AIDS:
            if aid.spec.key == key:
                values = aid.compute(self._photo, self._progress)
                levels = values / np.float32(257) if values.dtype == np.uint16 else values
                return Layer(aid.spec, BlockMap(levels).upright(self._photo.shape, self._photo.orientation))
        for layer in self._case.cameras.layers(self._exhibit):
            if layer.spec.key == key:
                return layer
        steps = self.overlays(run).stages
        return next((layer for layer in (*steps.layers(), steps.pattern_layer()) if layer.spec.key == key), None)
