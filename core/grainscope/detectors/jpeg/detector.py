"""The `jpeg` test: does every part of the photo have the same compression history?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from grainscope.detectors.contract import Detector
from grainscope.detectors.jpeg.misfits import Demands, Misfits, Verdict, decide, weigh
from grainscope.model.blockmap import BlockMap
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer, LayerSpec
from grainscope.model.outcome import Outcome
from grainscope.model.result import Result
from grainscope.model.settings import Settings
from grainscope.photo import Photo
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, part
from grainscope.traces import planes
from grainscope.traces.jpeg.blocks import SIDE, on_grid
from grainscope.traces.jpeg.history import History, history, sample
from grainscope.traces.jpeg.lattice import Lattice, fit_lattice

FAINTEST = 0.15
"""Nats a block. A trace that is fainter cannot outline even a tenth of a photo."""
EXACT = Demands(evidence=30, most_kept=0.12, most_strays=0.03)
"""Where nothing but rounding has touched the lattice."""
WORN = Demands(evidence=90, most_kept=0.05, most_strays=0.003)
"""Whatever blurred a lattice may not have blurred it evenly."""
TWICE = Demands(evidence=30, most_kept=0.26, most_strays=0.008)
"""For double compression. A pasted part's own first compression can mimic some of the marks."""
COARSEST_LAST = 6.0
"""A last compression with larger steps in the low frequencies wipes out a pasted part's own grid."""
_LOW_FREQUENCIES = [1, 2, 8, 9, 10, 16, 17, 18]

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
    return LayerSpec(f"jpeg-{key}", title, caption, "nats a block", (-3.0, 3.0), "inferno")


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


@dataclass(frozen=True, eq=False)
class Examined:
    trace: Trace
    misfits: Misfits
    verdict: Verdict


def run(photo: Photo, settings: Settings, progress: Progress) -> Result:
    past = photo.shared(history)
    progress(0.3)
    examined = list(_own_traces(photo, past, part(progress, 0.3, 0.8)))
    if any(each.verdict.uneven for each in examined):
        reason = "The marks of an earlier compression fade in and out, as after an adjustment of the whole photo."
        return Result(Outcome.NOT_TESTABLE, reason)
    if not any(each.verdict.regions for each in examined):
        examined += _foreign_grid(photo, past, part(progress, 0.8, 1.0))
    if not examined:
        return _without_trace(photo, past)
    findings = tuple(
        Finding(outline, each.trace.name, each.trace.statement, strength, each.trace.layer.key, _LOCAL_CHANGE)
        for each in examined
        for outline, strength in each.verdict.regions
    )
    deciding = max(examined, key=lambda each: bool(each.verdict.regions))
    misfits = deciding.misfits
    score = 0.5 + 0.5 * np.tanh(deciding.verdict.smoothed / max(misfits.spread, FAINTEST))
    return Result(
        Outcome.INCONSISTENT if findings else Outcome.NOTHING_FOUND,
        f"The compression history of {counted(len(findings), 'region')} differs from that of the rest."
        if findings
        else "The marks of an earlier JPEG compression are present, and no region lacks them.",
        tuple(replace(finding, undecided=deciding.trace is FOREIGN) for finding in findings),
        tuple(Layer(each.trace.layer, each.misfits.as_map(each.verdict.smoothed)) for each in examined),
        score=misfits.as_map(score),
        untestable=misfits.as_map(misfits.untestable),
        measurements={"grid_origin_as_stored": list(past.origin)},
    )


def _own_traces(photo: Photo, past: History, progress: Progress) -> Iterator[Examined]:
    """Test the photo against each compression that it shows, the latest first, until one gives a finding."""
    for trace, compression in ((LATTICE, past.lattice), (DOUBLE, past.double)):
        if compression is None:
            continue
        misfits = weigh(photo, past.origin, compression, progress)
        if misfits.spread < FAINTEST:
            continue
        demands = TWICE if compression is past.double else _demands(past.lattice)
        if past.is_guests:
            trace, misfits = FOREIGN, misfits.reversed()
        verdict = decide(misfits, photo, demands)
        yield Examined(trace, misfits, verdict)
        if verdict.regions or verdict.uneven or past.is_guests:
            return


def _demands(lattice: Lattice | None) -> Demands:
    return EXACT if lattice and lattice.is_exact else WORN


def _foreign_grid(photo: Photo, past: History, progress: Progress) -> Iterator[Examined]:
    if past.survey is None:
        return
    known = [(0, 0)] * (past.own_steps is not None) + [past.origin] * (past.lattice is not None)
    for origin, sites in past.survey.local_grids(known):
        blocks = BlockMap(on_grid(photo.shared(planes.luma), origin), SIDE, origin)
        within = sites.sample(*blocks.centres())
        if lattice := fit_lattice(sample(photo, origin, within), past.last_steps):
            misfits = weigh(photo, origin, lattice, progress).reversed()
            verdict = decide(misfits, photo, _demands(lattice))
            if verdict.regions:
                yield Examined(FOREIGN, misfits, verdict)
                return


def _without_trace(photo: Photo, past: History) -> Result:
    if past.survey is None:
        return Result(Outcome.NOT_TESTABLE, "The photo is too small, or its colours are not coded as a camera's are.")
    if past.own_steps is None:
        return Result(Outcome.NOT_TESTABLE, "The pixels show no usable marks of a JPEG compression.")
    blank = photo.shared(planes.blank)
    if past.own_steps[_LOW_FREQUENCIES].mean() > COARSEST_LAST or blank.all():
        return Result(Outcome.NOT_TESTABLE, "The file's own compression hides any marks of an earlier one.")
    return Result(
        Outcome.NOTHING_FOUND,
        "No region bears a JPEG grid of its own. No earlier compression of the whole photo can be used, "
        "so only parts pasted from a coarser JPEG could have been seen.",
        untestable=BlockMap(blank, planes.CELL),
    )


DETECTOR = Detector(
    "jpeg",
    "JPEG compression history",
    "JPEG compression cuts a photo into blocks of 8 by 8 pixels and rounds 64 numbers in each to fixed steps. The "
    "rounding can still be measured after the photo is saved again without loss, or as a finer JPEG. The test finds "
    "the grid and the steps from the photo itself, and looks for regions whose blocks lack these marks, or bear "
    "those of another compression.",
    "It needs an earlier compression that the last one has not wiped out: resizing, or saving again at lower quality, "
    "removes the trace. It cannot test clipped or flat areas, and it misses a paste that keeps both grid and steps.",
    (
        "Z. Lin, J. He, X. Tang and C.-K. Tang, Pattern Recognition, 2009 (double quantisation).",
        "T. Bianchi and A. Piva, IEEE Transactions on Information Forensics and Security, 2012 (block likelihoods).",
        "T. Nikoukhah and others, ZERO, Image Processing On Line, 2021 (grid origins).",
    ),
    run,
)
