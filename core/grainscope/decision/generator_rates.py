"""The innocent causes of the generator pattern, and the rates from the studies `generator` and `watermarks`."""

from grainscope.decision.error_rates import Tally
from grainscope.model.whole_picture import SPARKLE
from grainscope.runtime.shipped import shipped_table

INNOCENT_CAUSES = (
    "A real photo was enlarged, sharpened or “enhanced” by a neural network, as many apps and phones offer to do.",
    "A part was filled in by a generator, or a small change was made in an editor that redraws the whole picture.",
    "It is a screenshot or a montage that shows a generated picture at its own size.",
    "A fine, regular texture in several colours, such as dithering, was laid over it.",
)


def generator_rates() -> str:
    table = shipped_table("generator_rates")
    photos, generated = Tally(*table["photos"]), Tally(*table["generated"])
    return (
        f"The generator pattern was seen in {photos.count} of {photos.of:,} real photos and screenshots saved without "
        f"loss after a scripted change of tone, size, sharpness or grain ({photos.interval}), and in {generated.count} "
        f"of {generated.of} generators' PNG files ({generated.interval}). Photos enhanced by a neural network were not "
        "measured."
    )


def watermark_rates(key: str) -> str:
    table = shipped_table("watermark_rates")["sparkle" if key == SPARKLE else "open"]
    photos, marked = Tally(*table["photos"]), Tally(*table["marked"])
    which = "of Gemini's pictures, most with a white ground" if key == SPARKLE else "pictures that a script had marked"
    return (
        f"Such a watermark was seen in {photos.count} of {photos.of:,} real photos, pages and screenshots "
        f"({photos.interval}), and in {marked.count} of {marked.of} {which} ({marked.interval})."
    )
