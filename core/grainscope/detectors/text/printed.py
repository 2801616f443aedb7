"""On paper: the words that are printed unlike those around them."""

from collections.abc import Iterator

import numpy as np

from grainscope.detectors.text.proposal import Proposal, amid_print, with_margin, words_near
from grainscope.detectors.text.styles import Styles
from grainscope.traces.lettering.glyphs import Glyphs
from grainscope.traces.lettering.words import Floats, Lettering

MOST = 3
LEAST_ODDNESS = 3.0
_SIGNS = {
    "sharper": "its edges are sharper",
    "softer": "its edges are softer",
    "other_stroke": "its strokes have another width",
    "other_ink": "its ink is lighter or darker",
    "other_tint": "its ink has another colour",
    "smoother_ground": "the paper behind it has less grain",
    "other_ground": "the paper behind it has another shade",
    "lost_marks": "it lacks the marks of an earlier compression",
}


def signs(styles: Styles) -> dict[str, Floats]:
    """The ways in which each unit differs from its peers, in standard deviations."""
    scores = styles.scores
    edges = (scores["sharpness"] + scores["crispness"]) / 1.6
    return {
        "sharper": edges.clip(0),
        "softer": (-edges).clip(0),
        "other_stroke": np.abs(scores["stroke"]),
        "other_ink": np.hypot(scores["contrast"], scores["body"]) / 1.2,
        "other_tint": np.hypot(scores["red"], scores["blue"]),
        "smoother_ground": (-scores["grain"]).clip(0),
        "other_ground": np.abs(scores["ground"]),
        "lost_marks": scores["marks"].clip(0),
    }


def oddness(styles: Styles) -> Floats:
    """All signs together. Those that a pen or a bold font also gives count for less."""
    weights = {"other_stroke": 0.4, "other_ink": 0.4, "other_tint": 0.4, "other_ground": 0.6, "lost_marks": 1.5}
    return styles.judged * sum(weights.get(name, 1) * (each - 1).clip(0, 6) for name, each in signs(styles).items())


def odd_print(found: Lettering, measured: Glyphs, styles: Styles, apart: Floats) -> Iterator[Proposal]:
    """The few units that differ most from their peers. `apart` is each glyph's distance from its twin."""
    dark = np.sign(measured.ground - measured.ink)
    # Light marks on a dark ground, in a page of dark print, are a heading's or the gaps in a shading.
    odd, own = oddness(styles) * (np.add.reduceat(dark, styles.starts) * dark.sum() > 0), signs(styles)
    for unit in np.argsort(-odd, kind="stable")[:MOST]:
        if odd[unit] < LEAST_ODDNESS:
            return
        glyphs, beside, peers = (
            styles.glyphs(unit),
            styles.peer_glyphs(unit),
            styles.peers[unit][styles.peers[unit] >= 0],
        )
        box = found.box_of(glyphs)
        statistics = {name: float(each[unit]) for name, each in own.items()} | {
            "rougher_ground": float(styles.offsets["grain"][unit]),
            "lone_sign": float(np.count_nonzero(found.word == found.word[glyphs[0]]) == len(glyphs) == 1),
            "mottled": float(-styles.offsets["body"][unit]),
            "alone": float(styles.alone[unit]),
            "length": float(box[2] - box[0]) / found.height,
            "odd_peers": float(np.median(odd[peers])),
            "odd_elsewhere": float(np.mean(odd[styles.judged] > odd[unit] / 2)),
            "other_height": abs(float(np.log(found.heights[glyphs].max() / np.quantile(found.heights[beside], 0.8)))),
            "off_line": abs(float(styles.baseline[unit])) / found.height,
            "in_line": float(np.count_nonzero(found.line == found.line[glyphs[0]]) - len(glyphs)),
            "ragged": float(np.median(np.abs(measured.foot[glyphs] - np.median(measured.foot[glyphs])))) / found.height,
            "typeset_peers": float(np.median(apart[beside])),
            "unlike_letters": float(np.median(apart[glyphs])),
            "amid_print": amid_print(found, box),
            "marks_offset": float(styles.offsets["marks"][unit]),
        }
        strongest = sorted(_SIGNS, key=lambda name: -statistics[name])[:3]
        said = [_SIGNS[name] for name in strongest if statistics[name] >= min(2.5, statistics[strongest[0]])]
        statement = f"The print in this region differs from the words around it: {', and '.join(said)}."
        yield Proposal(with_margin(box), statistics, statement, words_near(found, box))
