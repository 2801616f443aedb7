"""On paper: the words that are exact twins. Two prints of one letter never share their noise."""

from collections.abc import Iterator

import numpy as np

from grainscope.detectors.text.proposal import Proposal, amid_print, with_margin, words_near
from grainscope.traces.lettering.glyphs import Glyphs
from grainscope.traces.lettering.twins import Twins, difference
from grainscope.traces.lettering.words import Lettering, Numbers

MOST = 4
TRIED = 12
LEAST_TWINS = 6
CLOSER = 0.62
"""A twin is tried if it differs by less than this share of what the picture's better twins do."""


def copies(found: Lettering, measured: Glyphs, twins: Twins, coding_error: float) -> Iterator[Proposal]:
    """`coding_error` is the levels by which the file's own compression makes copies of print differ."""
    paired = np.flatnonzero((twins.other >= 0) & (found.heights > 0.5 * found.height))
    if len(paired) < LEAST_TWINS:
        return
    usual = float(np.quantile(twins.difference[paired], 0.3))
    contrast, taken, proposed = np.abs(measured.ink - measured.ground).clip(1), np.zeros(len(twins.other), np.bool_), []
    for seed in paired[np.argsort(twins.difference[paired], kind="stable")[:TRIED]]:
        if twins.difference[seed] > CLOSER * usual or taken[seed]:
            continue
        shift, limit = twins.shift[seed], min(1.6 * twins.difference[seed] + 0.01, 0.8 * usual)
        run = {int(seed): float(twins.difference[seed])}
        for way in (-1, 1):
            glyph = int(seed) + way
            while 0 <= glyph < len(taken) and found.line[glyph] == found.line[seed]:
                if (apart := difference(found.grey, found.boxes[glyph], *shift) / contrast[glyph]) > limit:
                    break
                run[glyph], glyph = apart, glyph + way
        glyphs = np.array(sorted(run))
        box = found.box_of(glyphs)
        twin = box + np.tile(shift, 2)
        for each in (box, twin):
            taken |= (measured.x > each[0]) & (measured.x < each[2]) & (measured.y > each[1]) & (measured.y < each[3])
        if (np.abs(shift) >= box[2:] - box[:2]).any():
            proposed.append(
                (glyphs, box, twin, float(np.average([run[each] for each in glyphs], weights=measured.edge[glyphs])))
            )
    for glyphs, box, twin, apart in proposed[:MOST]:
        others = np.setdiff1d(paired, np.r_[glyphs, twins.other[glyphs]])
        statistics = {
            "twin_difference": apart,
            "closer": usual / (apart + 0.004),
            "beyond_coding": apart * float(contrast[glyphs].mean()) / coding_error,
            "twin_outline": float(measured.edge[glyphs][twins.shaped[glyphs]].sum()),
            "twin_letters": float(twins.shaped[glyphs].sum()),
            "twins_elsewhere": float(np.count_nonzero(twins.difference[others] < 1.5 * apart + 0.01))
            / (len(others) + 10),
            "shared_grain": _shared_grain(found, box, twin),
            "amid_print": max(amid_print(found, box), amid_print(found, twin)),
            "two_levels": float(measured.sharpness[glyphs].mean()),
        }
        statement = (
            "The print in this region and in the linked one is the same down to its specks, "
            "while other letters that recur on the page differ each time."
        )
        yield Proposal(with_margin(box), statistics, statement, words_near(found, box)[:2], with_margin(twin))


def _shared_grain(found: Lettering, box: Numbers, twin: Numbers) -> float:
    """The correlation of the paper between the letters, less for a few pixels or a faint grain."""
    here, there = (np.s_[each[1] : each[3], each[0] : each[2]] for each in (box, twin))
    if found.grey[here].shape != found.grey[there].shape:
        return 0.0
    paper = (found.owner[here] == 0) & (found.owner[there] == 0)
    paper = paper[:, 1:] & paper[:, :-1]
    one, two = (np.diff(found.grey[each].astype(np.float32))[paper] for each in (here, there))
    return float(one @ two / (np.sqrt((one @ one) * (two @ two)) + 100))
