"""What every candidate region has, whichever test proposed it."""

from dataclasses import replace

import cv2
import numpy as np

from grainscope.decision import text_terms
from grainscope.decision.interactions import derived
from grainscope.model.blockmap import BlockMap
from grainscope.model.candidate import Candidate
from grainscope.model.outline import Outline
from grainscope.photo import Photo
from grainscope.traces import planes
from grainscope.traces.border import Border
from grainscope.traces.detail import detail
from grainscope.traces.likeness import alike_elsewhere
from grainscope.traces.regions import Region, local_mean

_NO_BORDER = {"step": 0.0, "evenness": 0.0, "slope": 1.0}
_NO_SCENE = {"scene_edge": 1.0, "colour_jump": 1.0, "colour_shift": 1.0}
"""For a region that fills the photo: no sign of an edit."""


def with_features(candidate: Candidate, photo: Photo) -> Candidate:
    """With the shared features among its statistics, and without the map that they were read from."""
    if candidate.kind in text_terms.SPANS:  # A word is judged beside other words, not as a part of a scene.
        return candidate
    outline = candidate.finding.outline
    features = _of_scene(outline, photo) | (_of_trace(outline, candidate.trace, photo) if candidate.trace else {})
    statistics = {name: float(value) for name, value in (features | dict(candidate.statistics)).items()}
    return replace(candidate, statistics=statistics | derived(statistics), trace=None)


def _of_scene(outline: Outline, photo: Photo) -> dict[str, float]:
    scene = photo.shared(detail)
    region = Region.of(outline, scene.as_map(scene.fine))
    border = Border.of(region, scene.fine.shape)
    colours = region.values(scene.colour)
    drawn = photo.shared(planes.drawn)
    around = Region.of(outline, BlockMap(drawn, planes.CELL)).grown(3)
    return (border.scene(scene) if border else _NO_SCENE) | {
        "size": float(np.sqrt(region.size)),
        "solidity": region.size / region.hull().size,
        "width": 2 * region.size / region.perimeter,
        "enclosed": border.closed if border else 0.0,
        "clipped": 1 - float(region.grown(1).values(scene.testable).mean()),
        "drawn": float(around.values(drawn).mean()),
        "graphic": float(drawn.mean()),
        "vivid": float(np.median(np.ptp(colours, axis=1))),
        "midtone": 127.5 - abs(float(np.exp(colours.max(axis=1).mean())) - 12 - 127.5),
        "colourless": photo.shared(planes.colourless),
    }


def _of_trace(outline: Outline, trace: BlockMap, photo: Photo) -> dict[str, float]:
    region, known = Region.of(outline, trace), np.isfinite(trace.values)
    border = Border.of(region, known.shape)
    core = (region.grown(-1) if region.grown(-1).size else region).on(known.shape) & known
    others = known & ~region.grown(2).on(known.shape)
    features = border.step(trace.values) if border else _NO_BORDER
    if not core.any() or not others.any():
        return features | {"unlike": 0.0, "as_high_elsewhere": 1.0, "abruptness": 0.0}
    scene = photo.shared(detail)
    content = scene.as_map(photo.shared(_content)).sample(*trace.centres())
    level = local_mean(np.nan_to_num(trace.values), known, 3)
    inside = float(trace.values[core].mean())
    as_bright = others & (np.abs(content[..., 0] - np.median(content[core, 0])) < 1)
    return features | {
        "unlike": inside - float(alike_elsewhere(content, level, core, others, 48)[0].mean()),
        "as_high_elsewhere": float((level[as_bright] > np.median(level[core])).mean()) if as_bright.sum() > 50 else 0.2,
        "abruptness": features["step"] / (abs(inside - float(trace.values[others].mean())) + 0.05),
    }


def _content(photo: Photo) -> np.ndarray:
    """Brightness and coarse detail, scaled so that cells within a distance of 1 are alike."""
    scene = photo.shared(detail)
    return np.dstack([scene.colour.mean(axis=2) / 0.25, cv2.blur(scene.coarse, (3, 3)) / 0.4])
