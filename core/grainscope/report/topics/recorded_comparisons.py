"""Comparisons that a case holds as words."""

from collections.abc import Collection
from itertools import groupby

from grainscope.case import Comparison, readable_time
from grainscope.report.blocks import Block, facts, figure, heading, paragraph, table
from grainscope.report.easel import Easel
from grainscope.report.panels import whole_layer
from grainscope.report.topics import Topic


class RecordedComparisons(Topic):
    def exhibit(self, exhibit: int, easel: Easel) -> list[Block]:
        blocks = []
        for each in self.case.cameras.comparisons(exhibit):
            blocks += _blocks(each)
            if layer := self.case.cameras.layer(each):
                panels = easel.draw(each.key, lambda canvas, layer=layer: [whole_layer(canvas, layer, 560)], exhibit)
                blocks.append(figure(panels, layer.spec.caption))
        return blocks

    def whole_case(self, in_full: Collection[int]) -> list[Block]:
        return [
            block for each in self.case.cameras.comparisons() if each.exhibit not in in_full for block in _blocks(each)
        ]


def _blocks(comparison: Comparison) -> list[Block]:
    blocks = [heading(comparison.title), paragraph(f"{comparison.statement} ({readable_time(comparison.time)})")]
    for _, group in groupby(comparison.rows, key=len):
        rows = list(group)
        headed = comparison.kind == "control"
        blocks.append(table(rows[0], rows[1:]) if headed else facts([(row[0], "; ".join(row[1:])) for row in rows]))
    return [*blocks, paragraph(comparison.caveat, small=True)]
