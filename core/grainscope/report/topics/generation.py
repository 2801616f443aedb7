"""The pattern and the watermarks that image generators leave in a whole picture."""

from functools import cached_property, partial

import cv2
import numpy as np

from grainscope.decision.generator_rates import INNOCENT_CAUSES, generator_rates, watermark_rates
from grainscope.model.whole_picture import SPARKLE
from grainscope.report.blocks import Block, bullets, figure, heading, paragraph
from grainscope.report.canvas import Canvas, Picture, View, compressed, lossless
from grainscope.report.figures import Figures
from grainscope.report.panels import CLOSE_UP, panel
from grainscope.report.topics import Topic
from grainscope.report.typesetting import Content

TITLE = "Generator pattern in the whole picture"
_METHOD = (
    "An image generator builds its picture up from a coarse grid, and leaves a faint pattern that repeats every 8 "
    "pixels. The test averages the finest detail of thousands of 8 × 8 blocks. JPEG encoders, screens and lettering "
    "can repeat at that period too, but with one or two shapes that all colours share, and with the edges of their "
    "blocks showing; a generator leaves a separate shape in each of three colours. The test measures the weakest of "
    "the three. It does not read the file's metadata. Compression and resizing erase the pattern, and some generators "
    "leave none, so its absence never shows that a picture was not generated."
)
_SPARKLE = (
    "Gemini's visible watermark",
    "Gemini lays a half-transparent white star on the bottom right corner of its pictures. The test looks there, at "
    "many sizes, for that outline with the picture inside it lightened as such a star would lighten it.",
)
_OPEN_WATERMARK = (
    "Invisible watermark",
    "The published programs of Stable Diffusion and Flux hide a fixed message in the colours, one bit in each 8 × 8 "
    "block, many times over. The test reads the bits and compares them with those messages.",
)


class GeneratorTopic(Topic):
    @cached_property
    def _watermarks(self) -> dict[tuple[str, str], str]:
        """For each kind that was seen, by its title and method: one of its keys."""
        keys = (each.watermark[1] for each in self.known.standings.values() if each.watermark)
        return {_SPARKLE if key == SPARKLE else _OPEN_WATERMARK: key for key in keys}

    @cached_property
    def _tested(self) -> dict[int, bool]:
        found = self.known.standings.items()
        return {exhibit: each.generator_pattern for exhibit, each in found if each.generator_pattern is not None}

    def deciding(self, exhibit: int, figures: Figures) -> list[Block]:
        standing = self.known.standings.get(exhibit)
        if standing and standing.watermark:
            analysis = self.case.runs.analysis(self.case.runs.get(standing.watermark[0]), maps=False)
            if box := analysis.whole_picture.watermark_box:
                panels = figures.draw((SPARKLE, *box), partial(_corner, box), exhibit)
                return [figure(panels, "Look at the pale four-pointed star near the bottom right corner.", 3)]

        def paint(canvas: Canvas) -> list[Content]:
            view = View(canvas.whole, CLOSE_UP)
            tile = cv2.resize(
                np.tile(_mean_block(canvas.pixels), (3, 3, 1)), None, fx=8, fy=8, interpolation=cv2.INTER_NEAREST
            )
            return [
                panel(canvas, view, compressed(canvas.photo(view)), "The picture"),
                panel(canvas, View((0, 0, 1, 1), 1), lossless(tile), "Its pattern, greatly strengthened"),
            ]

        caption = (
            "Look at the coloured pattern: it is the fine detail that recurs every 8 pixels throughout the picture, "
            "shown 3 × 3 times. It is far too faint to see in the picture itself. Compression leaves patterns too, so "
            "the answer rests on a measurement and not on this look."
        )
        return [figure(figures.draw("generator", paint, exhibit), caption, 3)] if self._tested.get(exhibit) else []

    def exhibit(self, exhibit: int, figures: Figures) -> list[Block]:
        """From the latest run that agrees with the summary."""
        runs = (run for run in reversed(self.case.runs.of(exhibit)) if run.has_result)
        results = (self.case.runs.analysis(run, maps=False).whole_picture for run in runs)
        whole = next((each for each in results if each.generator_pattern == self._tested.get(exhibit)), None)
        if whole is None or not whole.generator_pattern:
            return [paragraph(whole.reason, "Generator pattern.")] if whole else []
        strength = f" It is {whole.statistic:.1f} times as strong as the threshold." if whole.statistic else ""
        return [
            heading(TITLE),
            paragraph(f"{whole.reason}{strength}"),
            bullets("Innocent explanations", INNOCENT_CAUSES),
        ]

    def reliability(self) -> list[Block]:
        fitted = (
            "The threshold was set on real photos alone, and each was judged by one set on photos from other sources. "
            "The generators' files and a fifth of the photos were looked at while the test was designed."
        )
        blocks = [heading(TITLE), paragraph(f"{generator_rates()} {fitted}")] if self._tested else []
        for (title, _), key in self._watermarks.items():
            blocks += [heading(title), paragraph(watermark_rates(key))]
        return blocks

    def methods(self) -> list[Block]:
        methods = [(TITLE, _METHOD)] * bool(self._tested) + list(self._watermarks)
        return [block for title, method in methods for block in (heading(title), paragraph(method))]

    def glossary(self) -> dict[str, str]:
        words = "A faint, repeating pattern left by the last stage of a neural network that draws or enlarges pictures."
        return {"Generator pattern": words} if self._tested else {}


def _corner(box: list[int], canvas: Canvas) -> list[Content]:
    """The picture, and its corner from half a star's width before the star."""
    left, top = (max(start - box[2] // 2, 0) for start in box[:2])
    corner = left, top, canvas.whole[2] - left, canvas.whole[3] - top
    views = {"The picture": View(canvas.whole, CLOSE_UP), "Its corner, enlarged": View(corner, CLOSE_UP)}
    return [panel(canvas, view, compressed(canvas.photo(view)), title) for title, view in views.items()]


def _mean_block(pixels: Picture) -> Picture:
    """The finest detail of the average block of 8 by 8 pixels, stretched over all levels."""
    rows, columns = (side // 8 for side in pixels.shape[:2])
    blocks = pixels[: 8 * rows, : 8 * columns].reshape(rows, 8, columns, 8, 3).mean(axis=(0, 2), dtype=np.float64)
    detail = blocks - cv2.blur(blocks, (3, 3), borderType=cv2.BORDER_REFLECT)
    return cv2.normalize(detail, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
