"""The `text` test: was every word of a page or a screenshot made in the same way?"""

from dataclasses import dataclass, replace

import numpy as np

from grainscope.detectors.contract import Detector
from grainscope.detectors.text.compression import coding_error, lost_marks, unmarked_runs
from grainscope.detectors.text.copies import copies
from grainscope.detectors.text.drawn import Drawing
from grainscope.detectors.text.grounds import patches
from grainscope.detectors.text.mosaics import mosaics
from grainscope.detectors.text.printed import odd_print, oddness
from grainscope.detectors.text.proposal import Proposal
from grainscope.detectors.text.styles import Styles, compare, glyph_values
from grainscope.model import orientation as turns
from grainscope.model.blockmap import BlockMap
from grainscope.model.candidate import Candidate
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer, LayerSpec
from grainscope.model.outcome import Outcome
from grainscope.model.outline import Outline
from grainscope.model.result import Result
from grainscope.model.settings import Settings
from grainscope.photo import Photo
from grainscope.runtime.work import Progress
from grainscope.traces.lettering.glyphs import glyphs
from grainscope.traces.lettering.twins import Twins, is_drawn, twins
from grainscope.traces.lettering.words import Lettering, Numbers, lettering

LEAST_LETTERS = 30
EXACT, LEAST_EXACT = 0.01, 0.08
"""On a screen, at least this share of the letters must have a twin whose pixels differ by less than so much."""
MOST_CODING_ERROR = 7.5
"""Levels: a JPEG of about quality 87, the best that messengers deliver."""

WORDS = LayerSpec(
    "text-words",
    "Words unlike their neighbours",
    "How far each word's edges, strokes, ink and ground are from those of the words around it. "
    "Headings, bold type and handwriting are bright by themselves.",
    "standard deviations",
    (0.0, 12.0),
    "inferno",
)


@dataclass(frozen=True)
class Trace:
    name: str
    innocent_causes: tuple[str, ...]


_ADDED = "A note, number or stamp that was added openly, by hand or in a program."
_HIDDEN = "A name or number that was hidden for privacy."
TRACES = {
    "text-print": Trace("unlike print", (_ADDED, "Bold type, a second printer, a fold or faded ink.", _HIDDEN)),
    "text-twin": Trace(
        "exact twin", ("A scanner that stores one picture for all like letters.", "Text added by a program.")
    ),
    "text-paper": Trace(
        "painted paper", (_HIDDEN, "Correction fluid, a sticker or glare.", "A scanner's cleaning of the paper.")
    ),
    "text-drawing": Trace(
        "unlike lettering", ("A symbol or word that the app draws in another font, size or weight.", _ADDED)
    ),
    "text-shade": Trace("painted ground", (_HIDDEN, "A field or a highlight that the app itself shades faintly.")),
    "text-marks": Trace(
        "lost compression marks", (_ADDED, _HIDDEN, "Very dark or coloured print, which a compression clips.")
    ),
    "text-mosaic": Trace("pixelation", (_HIDDEN, "A small picture or code that was enlarged.")),
}


def run(photo: Photo, settings: Settings, progress: Progress) -> Result:
    progress(0)
    found = photo.shared(lettering)
    if found is None:
        return Result(Outcome.NOT_TESTABLE, "The picture shows no lines of print.")
    measured, alike = photo.shared(glyphs), photo.shared(twins)
    drawn = photo.shared(is_drawn)
    progress(0.4)
    marks = lost_marks(photo, found)
    values = glyph_values(measured, marks)

    def styles(unit: Numbers) -> Styles:
        return compare(found, measured, values, alike.shaped, unit)

    words, letters = styles(found.word), styles(np.arange(len(values)))
    if drawn:
        drawing = Drawing(found, measured, alike)
        proposals = {
            "text-drawing": [*drawing.odd_ones(words), *drawing.odd_ones(letters)],
            "text-shade": [*patches(found, drawn=True)],
        }
    else:
        units = styles(found.line), words, letters
        proposals = {
            "text-print": [each for own in units for each in odd_print(found, measured, own, alike.apart)],
            "text-twin": [*copies(found, measured, alike, coding_error(photo))],
            "text-marks": [*unmarked_runs(found, measured, marks)],
            "text-paper": [*patches(found, drawn=False)],
        }
    proposals["text-mosaic"] = [*mosaics(found)]
    candidates = tuple(_candidate(photo, kind, each) for kind, own in proposals.items() for each in own)
    progress(1)
    shown, why_not = _as_map(photo, found, words), _why_not(photo, alike, drawn=drawn)
    return Result(
        Outcome.NOT_TESTABLE if why_not else Outcome.NOTHING_FOUND,
        why_not or "No word clearly differs from the others.",
        layers=(Layer(WORDS, shown),),
        score=replace(shown, values=np.nan_to_num(shown.values / (shown.values + 12))),
        untestable=None if why_not else replace(shown, values=np.isnan(shown.values)),
        measurements={"words": len(found.starts), "drawn_by_a_computer": drawn},
        candidates=candidates,
    )


def _why_not(photo: Photo, alike: Twins, *, drawn: bool) -> str:
    """Why a changed word would have passed unseen, if it would. A gross one may be found all the same."""
    if alike.shaped.sum() < LEAST_LETTERS:
        return "There are too few letters to compare with each other."
    if drawn and np.mean(alike.difference[alike.shaped] < EXACT) < LEAST_EXACT:
        return "Resizing or compression has made every letter differ a little, which would hide a retyped one."
    if coding_error(photo) > MOST_CODING_ERROR:
        return "The compression is so strong that it would hide a changed word."
    return ""


def _candidate(photo: Photo, kind: str, proposal: Proposal) -> Candidate:
    def outline(box: Numbers) -> Outline:
        left, top, right, bottom = np.clip(box - (0, 0, 1, 1), 0, np.tile(photo.upright_shape[::-1], 2) - 1)
        corners = np.array([[left, top], [left, bottom], [right, bottom], [right, top]], np.int32)
        return Outline((corners,)).upright(photo.upright_shape, turns.inverse(photo.orientation))

    trace, twin = TRACES[kind], None if proposal.twin is None else outline(proposal.twin)
    finding = Finding(
        outline(proposal.box),
        trace.name,
        proposal.statement,
        0,
        WORDS.key,
        trace.innocent_causes,
        twin,
        undecided=twin is not None,
        compared=tuple(map(outline, proposal.compared)),
    )
    statistics = {name: float(value) for name, value in proposal.statistics.items()}
    return Candidate(kind, finding, statistics, reverse_statement=proposal.statement)


def _as_map(photo: Photo, found: Lettering, words: Styles) -> BlockMap:
    """Each word's oddness in its box, on the pixels as stored."""
    values = np.full(found.ground.shape, np.nan, np.float32)
    for (left, top, right, bottom), odd in zip(
        (found.word_boxes // found.step).tolist(), oddness(words).tolist(), strict=True
    ):
        values[top : bottom + 1, left : right + 1] = odd
    return BlockMap(values, found.step).upright(photo.upright_shape, turns.inverse(photo.orientation))


DETECTOR = Detector(
    "text",
    "Words and print",
    "The test finds the words of a page or a screenshot, in any script and without reading them, and compares each "
    "with those around it. On paper no two prints of a letter are quite alike, so an exact twin is a copy. On a "
    "screen one font draws a letter alike every time, so the odd one out is suspect. It also looks for words with "
    "other edges, ink or ground, for painted patches, and for pixelation.",
    "It needs lines of print that run across the picture. It misses a word that was retyped in the very font, or "
    "copied or erased on an even ground, and it cannot see a page that was altered before it was printed or shown. "
    "Resizing and strong compression remove most of its traces.",
    ("R. Bertrand and others, International Conference on Document Analysis and Recognition, 2013 (odd letters).",),
    run,
)
