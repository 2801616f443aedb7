"""Signs in the picture as a whole. They are no region, and never change the outcome."""

from dataclasses import dataclass

GENERATOR_THRESHOLD = 1.52
"""For `traces.generator.Pattern.score`. The study `generator` fits it on photos alone."""
SPARKLE = "gemini"
OPEN_WATERMARKS = {
    "stable_diffusion_1": "Stable Diffusion 1",
    "stable_diffusion_2": "Stable Diffusion 2",
    "stable_diffusion_xl": "Stable Diffusion XL",
    "flux": "Flux",
}


def watermark_sentence(key: str) -> str:
    """What was seen, for `SPARKLE` or a key of `OPEN_WATERMARKS`."""
    if key == SPARKLE:
        return (
            "Its bottom right corner bears a four-pointed star like the one that Google's Gemini puts on its pictures."
        )
    return f"Its pixels carry the invisible watermark of the image generator {OPEN_WATERMARKS[key]}."


@dataclass(frozen=True)
class WholePicture:
    generator_pattern: bool | None = None
    """Whether the pixels bear the pattern of a neural decoder; None if that cannot be tested."""
    reason: str = "The generator pattern was not looked for."
    statistic: float | None = None
    """The pattern's strength over its threshold."""
    watermark: str | None = None
    """The key of a generator whose watermark it bears. None says nothing: most generated pictures bear none."""
    watermark_box: list[int] | None = None
    """Left, top, width and height of a visible one, in the upright picture."""
