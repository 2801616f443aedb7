"""A video's timeline as a panel of a figure. It holds no pixel of the video."""

from collections.abc import Sequence

import numpy as np

from grainscope.report.typesetting import Asset, Content
from grainscope.video.chart import COLOURS, LEGEND, bars, chart_rows
from grainscope.video.findings import Findings
from grainscope.video.formats import clock
from grainscope.video.timeline import Timeline

WIDTH, LEFT, TOP, UNIT, GAP = 900, 96, 22, 16, 5
LABEL_WIDTH = 60


def draw_timeline(timeline: Timeline, findings: Findings, marks: Sequence[tuple[int, str]]) -> Content:
    """`marks` are the numbers of the frames before which a line stands, each with its label."""
    span, top, parts = WIDTH - LEFT - 2 * GAP, TOP, []
    for row in chart_rows(timeline, findings):
        top += (height := row.height * UNIT)
        parts += [f'<rect x="{LEFT}" y="{top - height}" width="{span}" height="{height}" fill="#f1f3f5"/>']
        parts.append(_text(2 * GAP, top - height / 2 + 4, row.name))
        for colour, values in row.series:
            shown = bars(values, span // 2)
            step = span / len(shown)
            path = (
                f"M{LEFT + at * step:.1f} {top}v{-shown[at] * height:.1f}h{0.85 * step:.1f}V{top}z"
                for at in np.flatnonzero(shown)
            )
            parts.append(f'<path d="{"".join(path)}" fill="{colour}"/>')
        top += GAP
    named = -LABEL_WIDTH
    for number, label in sorted(marks):
        x = LEFT + span * (number - 1) / len(timeline)
        parts.append(f'<path d="M{x:.1f} {TOP - 3}V{top}" stroke="#111" stroke-dasharray="3 3"/>')
        if x - named >= LABEL_WIDTH:
            parts.append(_text(named := round(x), TOP - 6, label.replace("-", " "), "middle"))
    for share, anchor in ((0, "start"), (0.25, "middle"), (0.5, "middle"), (0.75, "middle"), (1, "end")):
        at = round(share * (len(timeline) - 1))
        parts.append(
            _text(LEFT + share * span, top + 10, f"{clock(timeline.seconds[at])[:-2]} (frame {at + 1:,})", anchor)
        )
    for place, (words, key) in enumerate(LEGEND.items()):
        x = LEFT + 170 * place
        parts += [
            f'<rect x="{x}" y="{top + 21}" width="10" height="10" fill="{COLOURS[key]}"/>',
            _text(x + 15, top + 30, words),
        ]
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top + 40}">{"".join(parts)}</svg>'
    return {
        "picture": Asset(svg),
        "aspect": WIDTH / (top + 40),
        "title": "",
        "outlines": None,
        "labels": [],
        "legends": [],
    }


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" font-family="Noto Sans" font-size="13" text-anchor="{anchor}">{words}</text>'
