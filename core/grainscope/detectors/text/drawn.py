"""On a screen: the words that were not drawn as the words around them were.

One font draws a letter alike every time, in one colour, on one line, and softens its edges with one set of shades.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.text.proposal import MOST_SHOWN, Proposal, with_margin, words_near
from grainscope.detectors.text.shades import NEAR_INK, new_shades
from grainscope.detectors.text.styles import Styles
from grainscope.traces.lettering.glyphs import Glyphs
from grainscope.traces.lettering.twins import ALIKE, Twins
from grainscope.traces.lettering.words import Floats, Lettering, Numbers

MOST = 4
SAME_LETTER = 0.2
"""Sketches that are nearer than this mostly show one letter, in whatever font."""
RIPPLE = 0.25, 6
"""The grain, in levels, that a JPEG leaves around letters. A picture behind them has more."""


class Drawing:
    """The lettering of a screen. A glyph is `matched` if another word has one that is drawn alike."""

    def __init__(self, found: Lettering, measured: Glyphs, twins: Twins) -> None:
        self.found, self.measured, self.twins = found, measured, twins
        usual = np.median(np.r_[0, twins.apart[twins.apart < ALIKE]])
        self.matched = twins.apart < np.clip(0.02 + 2 * usual, 0.025, 0.06)
        self.new_shades = new_shades(found, measured, twins)
        even = np.quantile(measured.grain, 0.7) < 0.1
        self.rippled = even & (measured.grain > RIPPLE[0]) & (measured.grain < RIPPLE[1]) & (twins.apart < SAME_LETTER)
        self.rippled &= measured.flat < 0.85  # The dither of a gradient stays within a level.
        self.lone = twins.shaped & (~self.matched | self.rippled)

    def odd_ones(self, styles: Styles) -> Iterator[Proposal]:
        """The few words or glyphs that a rough sum of the signs puts first."""
        found, starts = self.found, styles.starts
        lone, shaped, rippled, novel = (
            np.add.reduceat(1.0 * each, starts)
            for each in (self.lone, self.twins.shaped, self.rippled, self.new_shades)
        )
        in_line = np.bincount(found.line, self.matched) / np.bincount(found.line, self.twins.shaped).clip(1)
        hints = sum(np.abs(styles.scores[name]).clip(0, 4) for name in ("sharpness", "stroke", "ground")) / 3
        hints += 2 * np.abs(styles.baseline).clip(0, 1) + 3 * in_line[found.line[starts]] + np.minimum(rippled, 2)
        rough = 1 - np.add.reduceat(self.measured.flat, starts) / (styles.stops - starts)
        odd = np.minimum(lone, 4) - (shaped - lone) + novel.clip(-2, 12) + hints - 4 * rough
        on_a_picture = (rough > 0.35 + np.median(1 - self.measured.flat)) & (2 * rippled <= shaped)
        on_a_picture |= np.maximum.reduceat(self.measured.grain, starts) > RIPPLE[1] + 2 * np.median(
            self.measured.grain
        )
        odd = np.where(styles.judged & (2 * lone > shaped) & ~on_a_picture, odd, 0)
        for unit in np.argsort(-odd, kind="stable")[:MOST]:
            if odd[unit] > 1.5:
                yield self._proposal(styles, int(unit))

    def _proposal(self, styles: Styles, unit: int) -> Proposal:
        found, measured, matched = self.found, self.measured, self.matched
        own, others = styles.glyphs(unit), self.twins.shaped.copy()
        others[own] = False
        contrast = measured.ink - measured.ground
        lone, fullest = own[self.lone[own]], own[np.abs(contrast[own]).argmax()]
        # Icons in its line, and print of another colour, are other things with a baseline of their own.
        alike = (np.abs(contrast - contrast[fullest]) < 2 * NEAR_INK) & (self.twins.apart < 1.5 * SAME_LETTER)
        company = np.flatnonzero(others & alike & (found.line == found.line[own[0]]))
        beside = company if len(company) > 1 else styles.peer_glyphs(unit)
        inks = np.abs(measured.ink[beside] - measured.ink[fullest])
        beside = beside[inks <= inks.min() + NEAR_INK]
        one_ink = np.mean(measured.ink[beside] == np.median(measured.ink[beside])) > 0.6
        font = self._font_of(beside, others)
        shapes = np.sqrt((2 - 2 * measured.sketch[lone] @ measured.sketch.T).clip(0))
        in_font = shapes[:, font] + (np.abs(np.log(measured.high[lone, None] / measured.high[font])) > 0.2)
        rivals = [font[row.argmin()] for row in in_font if row.min() < SAME_LETTER]
        stroke, edge = (
            abs(np.log(np.median(each[lone]) / np.median(each[font])))
            for each in (measured.mass / measured.edge, measured.sharpness)
        )
        ground, box = abs(np.median(measured.ground[own]) - np.median(measured.ground[beside])), found.box_of(own)
        one_ground = np.mean(measured.ground[beside] == np.median(measured.ground[beside])) > 0.75  # and no gradient
        widths = (found.boxes[lone, 2] - found.boxes[lone, 0]) / found.heights[lone]
        ripple = self.rippled[own].sum() * (np.median(measured.grain[beside]) < 0.1) * (self.rippled[own].mean() > 0.5)
        statistics = {
            "new_shades": self.new_shades[own].sum(),
            "unmatched": len(lone),
            "matched_letters": 1 - len(lone) / self.twins.shaped[own].sum(),
            "rivals": ((SAME_LETTER + 0.05 - in_font.min(axis=1)) / 0.1).clip(0, 1).sum(),
            "no_letter": shapes[:, others].min(axis=1, initial=1).mean(),
            "matched_beside": matched[beside].sum() / (len(beside) + 1),
            "font_known": matched[font].sum(),
            "in_line": len(company),
            "stroke_offset": stroke,
            "bolder": stroke,
            "edge_offset": edge,
            "second_ink": inks.min() * (inks.min() < NEAR_INK) * one_ink,
            "far_ink": inks.min(),
            "second_ground": np.clip(min(ground, 12 - ground), 0, 2) * one_ground,
            "ripple": ripple,
            "rough_ground": 1 - measured.flat[beside].mean(),
            "own_rough": 0 if ripple > 1 else 1 - measured.flat[own].mean(),
            "mixed_ink": np.median(1 - contrast[lone] / contrast[fullest]),
            "off_baseline": abs(styles.baseline[unit]) * (len(company) > 1),
            "foot_offset": _unlike(measured.foot, lone, company, 0.13 * found.heights[own].max()),
            "head_offset": _unlike(measured.head, lone, company, 0.2 * found.heights[own].max()),
            "gap_offset": _gap_offset(found, own) * (len(company) > 1),
            "lone_sign": len(own) == 1 and np.count_nonzero(found.word == found.word[own[0]]) == 1,
            "taller": found.heights[own].max() / found.heights[font].max(),
            "narrow": widths.max(),
            "broad": widths.min(),
            "lost_marks": styles.scores["marks"][unit],
            "unmatched_elsewhere": 1 - matched.sum() / self.twins.shaped.sum(),
        }
        shown = [with_margin(found.word_boxes[word]) for word in dict.fromkeys(found.word[rivals].tolist())][:2]
        shown += [each for each in words_near(found, box) if not any((each == other).all() for other in shown)]
        return Proposal(with_margin(box), statistics, _statement(statistics, bool(rivals)), tuple(shown[:MOST_SHOWN]))

    def _font_of(self, beside: Numbers, among: NDArray[np.bool_]) -> Numbers:
        """These glyphs, and those of the lines that share letters with them."""
        line, nearest, matched = self.found.line, self.twins.nearest, self.matched
        linked = np.zeros(len(line), np.bool_)
        linked[beside] = True
        lines = np.zeros(line[-1] + 1, np.bool_)
        lines[line[linked | (matched & linked[nearest])]] = lines[line[nearest[matched & linked]]] = True
        return np.flatnonzero(linked | (among & lines[line]))


def _statement(statistics: dict[str, float], has_rivals: bool) -> str:
    said = {
        "letters like its own are drawn otherwise there": has_rivals,
        "its edges have shades that theirs never have": statistics["new_shades"] > 3,
        "its colour is slightly off": statistics["second_ink"] > 1,
        "its ground is a slightly different shade": statistics["second_ground"] >= 1,
        "its ground ripples as a JPEG's does": statistics["ripple"] > 1,
        "it lacks the marks of an earlier compression": statistics["lost_marks"] > 3,
        "it stands off their line": statistics["off_baseline"] > 0.5,
    }
    reasons = ", and ".join(words for words, holds in said.items() if holds) or "its letters do not recur in them"
    return f"This region was not drawn like the words around it: {reasons}."


def _unlike(values: Floats, own: Numbers, others: Numbers, most: float) -> float:
    """How far a typical one of these glyphs just misses the nearest of the others. Beyond `most` it is no miss."""
    apart = float(np.median(np.abs(values[own, None] - values[others]).min(axis=1))) if len(others) > 1 else 0.0
    return apart * (apart < most)


def _gap_offset(found: Lettering, own: Numbers) -> float:
    """How far a gap beside these glyphs is from all others in lines of their height, as a share of that height."""
    gaps = found.boxes[1:, 0] - found.boxes[:-1, 2]
    height = found.heights[found.line == found.line[own[0]]].max()
    tallest = np.maximum.reduceat(found.heights, np.flatnonzero(np.diff(found.line, prepend=-1)))[found.line[1:]]
    known = (np.diff(found.line) == 0) & (np.abs(tallest - height) <= 0.25 * height)
    beside = [each for each in (own[0] - 1, own[-1]) if 0 <= each < len(gaps) and known[each]]
    known[max(own[0] - 1, 0) : own[-1] + 1] = False
    if known.sum() < 10 or not beside:
        return 0.0
    return float(np.sort(np.abs(gaps[beside, None] - gaps[known]), axis=1)[:, 2].max() / height)
