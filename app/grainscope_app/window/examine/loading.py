"""The slow steps of showing an exhibit. Each runs in a worker, and returns layers for the viewer."""

import threading
from collections import OrderedDict
from dataclasses import dataclass
from typing import TYPE_CHECKING

from grainscope import analysis as analysing
from grainscope.analysis import DEFAULTS, Analysis, Outcome
from grainscope.case import Case, Run
from grainscope.photo import Photo
from grainscope.photo.video_frame import for_the_screen
from grainscope.render.aids import AIDS
from grainscope.render.opening import is_plain
from grainscope.runtime.work import Progress
from grainscope_app.window.shell.libraries import load_libraries
from grainscope_app.window.viewer.layers import PHOTO, Group, ViewLayer
from grainscope_app.window.viewer.sources import InLevels, MapSource, Pyramid, Tiled

if TYPE_CHECKING:
    from grainscope.methods.paper.stages import Stages
    from grainscope.render.overlays import Overlays

STAGES_CACHE_BYTES = 400_000_000  # Those of five 12-megapixel photos, for going back and forth.

_stages_cache: OrderedDict[object, "Stages"] = OrderedDict()
_cache_lock = threading.Lock()


@dataclass(frozen=True)
class LoadedRun:
    analysis: Analysis | None
    titles: dict[str, str]
    """Of the detectors, by name."""
    layers: list[ViewLayer]
    """The stored layers, and a place for each that can be derived."""
    empty: frozenset[str] = frozenset()
    """The keys of the layers that show nothing."""


def load_photo(case: Case, exhibit: int, progress: Progress) -> tuple[Photo, ViewLayer]:
    photo = case.exhibits.photo(exhibit)
    progress(0.8)
    return photo, ViewLayer(
        PHOTO, Group.PHOTO, Pyramid(photo.pixels, photo.orientation), for_screen=for_the_screen(photo.data)
    )


def load_run(case: Case, run: Run | None, progress: Progress) -> LoadedRun:
    titles = {name: detector.title for name, detector in load_libraries(progress).items()}
    from grainscope.methods.paper.stages import CORRELATION, MIXTURE_SCORE, PATTERN, RESIDUAL

    layers = [ViewLayer(aid.spec, Group.AID) for aid in AIDS]
    layers += [ViewLayer(spec, Group.STAGE) for spec in (RESIDUAL, PATTERN, CORRELATION, MIXTURE_SCORE)]
    if run is None or not run.has_result:
        return LoadedRun(None, titles, layers)
    analysis = case.runs.analysis(run)
    stored = analysis.layers()
    derived = {layer.spec.key for layer in layers}
    groups = {
        layer.spec.key: Group.COMPARISON if result.outcome is Outcome.UNCALIBRATED else Group.TEST
        for result in analysis.detectors.values()
        for layer in result.layers
    }
    layers += [
        ViewLayer(layer.spec, groups.get(layer.spec.key, Group.RESULT), MapSource(layer.map))
        for layer in stored
        if layer.spec.key not in derived
    ]
    empty = frozenset(layer.spec.key for layer in stored if is_plain(layer))
    return LoadedRun(analysis, titles, layers, empty)


def derive_stages(photo: Photo, analysis: Analysis | None, progress: Progress) -> tuple["Overlays", list[ViewLayer]]:
    from grainscope.render.overlays import Overlays

    key = photo.sha256, analysis and analysis.settings
    with _cache_lock:
        stages = _stages_cache.pop(key, None)
    stages = stages or analysing.stages(photo, analysis or DEFAULTS, progress)
    with _cache_lock:
        _stages_cache[key] = stages
        while sum(each.residual.values.nbytes for each in _stages_cache.values()) > STAGES_CACHE_BYTES:
            _stages_cache.popitem(last=False)
    layers = [ViewLayer(layer.spec, Group.STAGE, MapSource(layer.map)) for layer in stages.layers()]
    overlays = Overlays(photo, stages, analysis)
    return overlays, [*layers, ViewLayer(overlays.pattern, Group.STAGE, Tiled(stages.pattern_layer().map))]


def derive_aid(photo: Photo, key: str, progress: Progress) -> ViewLayer:
    aid = next(each for each in AIDS if each.spec.key == key)
    return ViewLayer(aid.spec, Group.AID, InLevels(Pyramid(aid.compute(photo, progress), photo.orientation)))
