"""The pattern that image generators leave in a whole picture."""

from functools import cached_property

from grainscope.case.runs.current_results import standings
from grainscope.decision.generator_rates import INNOCENT_CAUSES, generator_rates
from grainscope.report.blocks import Block, bullets, heading, paragraph
from grainscope.report.figures import Figures
from grainscope.report.topics import Topic

TITLE = "Generator pattern in the whole picture"
_METHOD = (
    "An image generator builds its picture up from a coarse grid, and leaves a faint pattern that repeats every 8 "
    "pixels. The test averages the finest detail of thousands of 8 × 8 blocks. JPEG encoders, screens and lettering "
    "can repeat at that period too, but with one or two shapes that all colours share, and with the edges of their "
    "blocks showing; a generator leaves a separate shape in each of three colours. The test measures the weakest of "
    "the three. It does not read the file's metadata. Compression and resizing erase the pattern, and some generators "
    "leave none, so its absence never shows that a picture was not generated."
)


class GeneratorTopic(Topic):
    order = 10

    @cached_property
    def _tested(self) -> dict[int, bool]:
        found = standings(self.case.ledger).items()
        return {exhibit: each.generator_pattern for exhibit, each in found if each.generator_pattern is not None}

    def exhibit(self, exhibit: int, figures: Figures) -> list[Block]:
        """From the latest run that agrees with the summary."""
        runs = (run for run in reversed(self.case.runs.of(exhibit)) if run.has_result)
        results = (self.case.runs.analysis(run, maps=False).whole_picture for run in runs)
        whole = next((each for each in results if each.generator_pattern == self._tested.get(exhibit)), None)
        if whole is None:
            return []
        if not whole.generator_pattern:
            return [paragraph(whole.reason, "Generator pattern.")]
        strength = f" It is {whole.statistic:.1f} times as strong as the threshold." if whole.statistic else ""
        return [
            heading(TITLE),
            paragraph(f"{whole.reason}{strength} {generator_rates()}"),
            bullets("Innocent explanations", INNOCENT_CAUSES),
        ]

    def reliability(self) -> list[Block]:
        fitted = (
            "The threshold was set on real photos alone, and each was judged by one set on photos from other sources. "
            "The generators' files and a fifth of the photos were looked at while the test was designed."
        )
        return [heading(TITLE), paragraph(f"{generator_rates()} {fitted}")] if self._tested else []

    def methods(self) -> list[Block]:
        return [heading(TITLE), paragraph(_METHOD)] if self._tested else []

    def glossary(self) -> dict[str, str]:
        words = "A faint, repeating pattern left by the last stage of a neural network that draws or enlarges pictures."
        return {"Generator pattern": words} if self._tested else {}
