"""Which of a photo's layers is the one to see first."""

from grainscope.model.analysis import Analysis
from grainscope.model.layer import Layer
from grainscope.model.outcome import Outcome

FAINT = 0.05
"""Of a map's scale: the eye cannot tell less from its lowest colour."""


def opening_layer(analysis: Analysis) -> str | None:
    """The key of the layer behind the strongest finding or lead; or else of the first test that applied and has
    something to show. None if there is no such layer."""
    if regions := analysis.findings + analysis.leads:
        return regions[0].layer
    applied = (result for result in analysis.detectors.values() if result.outcome is Outcome.NOTHING_FOUND)
    return next((layer.spec.key for result in applied for layer in result.layers if not is_plain(layer)), None)


def is_plain(layer: Layer) -> bool:
    """Whether a mask marks nothing, or a map stays at the low end of its scale."""
    if layer.spec.kind == "mask":
        return not layer.map.values.any()
    low, high = layer.spec.limits
    return not (layer.map.values > low + FAINT * (high - low)).any()
