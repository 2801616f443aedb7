"""The `jpeg` test: does every part of the photo have the same compression history?"""

from dataclasses import dataclass

import numpy as np

from grainscope.detectors.contract import Detector
from grainscope.detectors.jpeg.chroma import weigh_chroma
from grainscope.detectors.jpeg.misfits import Misfits, weigh
from grainscope.detectors.jpeg.regions import Proposal, propose
from grainscope.model.blockmap import BlockMap
from grainscope.model.candidate import Candidate
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer, LayerSpec
from grainscope.model.outcome import Outcome
from grainscope.model.result import Result
from grainscope.model.settings import Settings
from grainscope.photo import Photo
from grainscope.photo.video_frame import is_video_frame
from grainscope.runtime.work import Progress, part
from grainscope.traces import planes
from grainscope.traces.jpeg.bias import earlier_bias
from grainscope.traces.jpeg.blocks import SIDE, on_grid
from grainscope.traces.jpeg.chroma import chroma_lattice
from grainscope.traces.jpeg.history import History, history, refined, sample
from grainscope.traces.jpeg.lattice import Lattice, fit_lattice
from grainscope.traces.lettering.words import lettering

MIN_SPREAD = 0.15
"""Of the blocks' log-likelihood ratios. A fainter trace cannot outline even a tenth of a photo."""
MIN_SPREAD_TO_APPLY = 0.5
MAX_STRAYS_TO_APPLY = 0.08
"""With a fainter trace, or more scattered misfits, an ordinary edit would pass unseen."""
CLEAR_SPREAD = 1.2
"""Beside a trace this clear, the encoder's bias adds nothing."""
OUTLINE_LEVEL = 0.66
"""A block that an edit merely touches is spoilt too, so the true border lies inside the outermost blocks."""

_LOCAL_CHANGE = (
    "A date stamp, watermark, border or caption added afterwards.",
    "A local adjustment of brightness or colour, or red-eye removal.",
    "A collage, or a screenshot that contains a photo.",
)


@dataclass(frozen=True)
class Trace:
    name: str
    statement: str
    layer: LayerSpec


def _layer(key: str, title: str, caption: str) -> LayerSpec:
    return LayerSpec(f"jpeg-{key}", title, caption, "evidence a block", (-3.0, 3.0), "inferno")


LATTICE = Trace(
    "JPEG lattice",
    "In this region the blocks lack the marks that an earlier JPEG compression left on the rest of the photo.",
    _layer("lattice", "JPEG lattice", "Above 0, a block lacks the marks of the photo's earlier JPEG compression."),
)
DOUBLE = Trace(
    "double JPEG compression",
    "This region was compressed once, while the rest of the photo bears the marks of two compressions.",
    _layer("double", "JPEG double compression", "Above 0, a block looks compressed once; below 0, twice."),
)
FOREIGN = Trace(
    "foreign JPEG grid",
    "This region bears the marks of a JPEG compression, on a grid of its own, that the rest of the photo lacks.",
    _layer("foreign", "Foreign JPEG grid", "Above 0, a block bears a JPEG grid that most of the photo lacks."),
)
CHROMA = Trace(
    "JPEG lattice of the colours",
    "In this region the colours lack the marks that an earlier JPEG compression left on the rest of the photo.",
    _layer("chroma", "JPEG lattice of the colours", "Above 0, a block's colours lack the earlier compression's marks."),
)
BIAS = Trace(
    "JPEG encoder's bias",
    "This region lacks the faint pattern that an earlier JPEG compression left in every block of the rest.",
    _layer("bias", "JPEG encoder's bias", "Above 0, blocks lack the faint pattern of the photo's earlier compression."),
)


def run(photo: Photo, settings: Settings, progress: Progress) -> Result:
    if is_video_frame(photo.data):
        return Result(Outcome.NOT_TESTABLE, "A video's coding treats each part of a frame differently by itself.")
    past = photo.shared(history)
    progress(0.3)
    layers, candidates, applied, maps = [], [], False, []
    for trace, misfits in _traces(photo, past, part(progress, 0.3, 1)):
        smoothed, proposals = propose(misfits)
        shown = misfits.as_map(np.where(misfits.untestable, np.nan, misfits.evidence / misfits.spread))
        candidates += [_candidate(photo, trace, misfits, shown, proposal) for proposal in proposals]
        layers.append(Layer(trace.layer, misfits.as_map(smoothed)))
        if trace is BIAS:  # It may be the last compression's own, so it never shows that the test applied.
            continue
        even = all(proposal.statistics["strays"] < MAX_STRAYS_TO_APPLY for proposal in proposals)
        applied |= not misfits.is_donors and misfits.spread > MIN_SPREAD_TO_APPLY and even
        maps.append(
            (misfits.as_map(0.5 + 0.5 * np.tanh(smoothed / misfits.spread)), misfits.as_map(misfits.untestable))
        )
    score, untestable = maps[0] if maps else (None, None)
    return Result(
        Outcome.NOTHING_FOUND if applied else Outcome.NOT_TESTABLE,
        "The marks of an earlier JPEG compression are present, and no region clearly lacks them."
        if applied
        else _why_not(past, faint=bool(maps)),
        layers=tuple(layers),
        score=score,
        untestable=untestable if applied else None,
        measurements={"grid_origin_as_stored": list(past.origin)} if layers else {},
        candidates=tuple(candidates),
    )


def _traces(photo: Photo, past: History, progress: Progress) -> list[tuple[Trace, Misfits]]:
    """The photo against each compression that it shows, the latest first; one that a part shows; the fainter traces."""
    lattice = past.lattice and weigh(photo, past.origin, past.lattice, progress)
    found = [_sided(lattice, framed=past.is_framed(photo.shape))] if lattice and lattice.spread > MIN_SPREAD else []
    if past.double and not any(misfits.is_donors for _, misfits in found):
        double = weigh(photo, past.origin, past.double, progress)
        found += [(DOUBLE, double)] * (double.spread > MIN_SPREAD)
    if local := _local_lattice(photo, past, progress):
        found.append((FOREIGN, local.reversed()) if found else _sided(local, framed=local.origin == (0, 0)))
    if chroma := photo.shared(chroma_lattice):
        colours = weigh_chroma(photo, chroma, progress)
        found += [(CHROMA, colours)] * (colours.spread > MIN_SPREAD)
    if all(misfits.spread < CLEAR_SPREAD for _, misfits in found) and (bias := earlier_bias(photo)):
        biased = weigh(photo, (0, 0), bias, progress)
        found += [(BIAS, biased)] * (biased.spread > MIN_SPREAD)
    return [each for index, each in enumerate(found) if each[0] not in dict(found[:index])]


def _sided(misfits: Misfits, *, framed: bool) -> tuple[Trace, Misfits]:
    """A lattice is the photo's own if most of the photo bears it, or if an edit has left it along the photo's sides."""
    bearing, lacking = misfits.evidence < -misfits.spread / 4, misfits.evidence > misfits.spread / 4
    sides = sum(side.mean() > 0.12 for side in (bearing[0], bearing[-1], bearing[:, 0], bearing[:, -1]))
    own = bearing.sum() > lacking.sum() or sides >= (1 if framed else 3)
    return (LATTICE, misfits) if own else (FOREIGN, misfits.reversed())


def _local_lattice(photo: Photo, past: History, progress: Progress) -> Misfits | None:
    known = [(0, 0)] * (past.own_steps is not None) + [past.origin] * (past.lattice is not None)
    for origin, sites in past.survey.local_grids(known) if past.survey else ():
        blocks = BlockMap(on_grid(photo.shared(planes.luma), origin), SIDE, origin)
        values = sample(photo, origin, sites.sample(*blocks.centres()))
        if lattice := refined(fit_lattice(values, past.last_steps), values, past.last_steps):
            misfits = weigh(photo, origin, lattice, progress)
            if misfits.spread > MIN_SPREAD:
                return misfits
    return None


def _candidate(photo: Photo, trace: Trace, misfits: Misfits, shown: BlockMap, proposal: Proposal) -> Candidate:
    region, shape = proposal.region, misfits.evidence.shape
    statistics = proposal.statistics | {
        "foreign": misfits.is_donors,
        "exact": isinstance(misfits.compression, Lattice) and misfits.compression.is_exact,
        # A lens correction moves everything but the middle of the photo's own grid.
        "spared_middle": misfits.origin == (0, 0)
        and region.on(shape)[shape[0] // 2, shape[1] // 2] == misfits.is_donors,
    }
    # Of two histories, the smaller area's is likelier the guest, but not if it is nearly half or has its own grid.
    undecided = misfits.is_donors or region.size > 0.4 * np.prod(shape)
    outline = region.outline(shown, photo.shape, OUTLINE_LEVEL)
    finding = Finding(
        outline, trace.name, trace.statement, 0, trace.layer.key, _LOCAL_CHANGE, undecided=bool(undecided)
    )
    kind = "jpeg-lattice" if isinstance(misfits.compression, Lattice) else "jpeg-double"
    kind = "jpeg-page" if photo.shared(lettering) else kind
    return Candidate(trace.layer.key if trace in (CHROMA, BIAS) else kind, finding, statistics, shown)


def _why_not(past: History, *, faint: bool) -> str:
    if past.survey is None:
        return "The photo is too small, or its colours are not coded as a camera's are."
    if faint:
        return "The marks of an earlier compression are too faint or uneven, as after an adjustment of the whole photo."
    if past.own_steps is None:
        return "The pixels show no usable marks of a JPEG compression."
    return "Only the file's own compression shows. An edit would have gone through it like the rest."


DETECTOR = Detector(
    "jpeg",
    "JPEG compression history",
    "JPEG compression cuts a photo into blocks of 8 by 8 pixels and rounds 64 numbers in each to fixed steps. The "
    "rounding can still be measured after the photo is saved again without loss, or as a finer JPEG. The test finds "
    "the grid and the steps from the photo itself, and looks for regions whose blocks lack these marks, or bear "
    "those of another compression. Colours are rounded apart from brightness, in larger blocks, and are tested too.",
    "It needs an earlier compression that the last one has not wiped out: resizing, or saving again at lower quality, "
    "removes the trace. It cannot test clipped or flat areas, and it misses a paste that keeps both grid and steps.",
    (
        "Z. Lin, J. He, X. Tang and C.-K. Tang, Pattern Recognition, 2009 (double quantisation).",
        "T. Bianchi and A. Piva, IEEE Transactions on Information Forensics and Security, 2012 (block likelihoods).",
        "T. Nikoukhah and others, ZERO, Image Processing On Line, 2021 (grid origins).",
        "S. Agarwal and H. Farid, IEEE Workshop on Information Forensics and Security, 2017 (the encoder's bias).",
    ),
    run,
)
