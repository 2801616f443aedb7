"""What the two ends of a colour bar mean. A stored layer keeps only its unit, so these words are found when shown."""

from grainscope.model.layer import LayerSpec

_BY_KEY = {
    "score": ("no sign", "strong sign"),
    "paper-correlation": ("unlike the pattern", "like it"),
    "paper-mixture": ("stronger group", "weaker group"),
    "noise-level": ("smooth", "grainy"),
    "generator-region": ("absent", "clear"),
    "cfa-strength": ("absent or shifted", "as usual"),
    "cfa-source": ("main source", "second source"),
    "clone-match": ("not repeated", "repeated"),
    "text-words": ("like its neighbours", "unlike them"),
    "view-ghost": ("changes least", "changes most"),
    "sensor-absent": ("fingerprint there", "missing"),
    "sensor-fine": ("fingerprint there", "missing"),
    "camera-missing": ("fingerprint there", "missing"),
}
_BY_UNIT = {"evidence a block": ("fits the rest", "does not fit"), "score": ("no sign", "strong sign")}


def ends(spec: LayerSpec, figures: bool = True) -> tuple[str, str]:
    """The words at the lower and the upper end: each limit with its meaning, or else the limits and their unit.

    Without `figures`, for a narrow legend, a meaning stands alone.
    """
    low, high = (f"{limit:.3g}".replace("-", "−") for limit in spec.limits)
    if meanings := _BY_KEY.get(spec.key) or _BY_UNIT.get(spec.unit):
        return (f"{meanings[0]} ({low})", f"{meanings[1]} ({high})") if figures else meanings
    return low, f"{high} {spec.unit.removeprefix('8-bit ')}".strip()
