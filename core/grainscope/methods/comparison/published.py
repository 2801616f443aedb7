"""The paper's method, to the letter."""

from dataclasses import asdict, replace

from grainscope.detectors.contract import Detector
from grainscope.methods.comparison.marking import TOO_SMALL_OR_BLANK, marked
from grainscope.methods.paper.pipeline import run_pipeline
from grainscope.methods.paper.stages import CORRELATION, MIXTURE_SCORE
from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer
from grainscope.model.result import Result
from grainscope.model.settings import PAPER_BLOCK_SIZE, Settings
from grainscope.photo import Photo
from grainscope.runtime.work import Progress

_CORRELATION = replace(CORRELATION, key="published-correlation", title="Published method: correlation")
_SCORE = replace(MIXTURE_SCORE, key="published-score", title="Published method: score")


def run(photo: Photo, settings: Settings, progress: Progress) -> Result:
    size = settings.block_size or PAPER_BLOCK_SIZE
    steps = run_pipeline(photo, size, settings.denoiser, progress)
    if steps.mixture is None:
        return TOO_SMALL_OR_BLANK
    components = {"weak": steps.mixture.weak, "strong": steps.mixture.strong}
    return marked(
        steps.score,
        steps.mixture.threshold,
        size,
        (Layer(_CORRELATION, BlockMap(steps.correlation, size)), Layer(_SCORE, BlockMap(steps.score, size))),
        {
            "denoiser": str(steps.denoiser),
            "pattern_forms": list(steps.pattern.forms),
            **{
                f"{name}_{key}": round(value, 4)
                for name, component in components.items()
                for key, value in asdict(component).items()
            },
        },
    )


DETECTOR = Detector(
    "published",
    "Residual pattern, as published",
    "Removes the scene from the photo to leave its fine noise, and averages that noise over small squares to find the "
    "pattern that the camera repeats. Each square is compared with the pattern, and the squares are split into two "
    "groups: the group that follows the pattern less closely is marked.",
    "It always splits the photo in two, so it marks a large part of untouched photos too. It takes the stronger "
    "pattern for the original, which is wrong when a pasted part has the stronger one. Resizing and strong JPEG "
    "compression erase the pattern.",
    ("Zero-Shot Color Image Manipulation Localization via Noise Residual Artifact Pattern Analysis.",),
    run,
    calibrated=False,
)
