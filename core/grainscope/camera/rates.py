"""How often matching and grouping were wrong, as the study `camera` measured it."""

from grainscope.decision.error_rates import Tally
from grainscope.runtime.shipped import shipped_table


def camera_rates() -> dict[str, str]:
    """Sentences, under the keys `match` and `group`."""
    table = shipped_table("camera_rates")
    others, whole = Tally(*table["other_photos"]), Tally(*table["own_photos"]["full size"])
    small, pairs = Tally(*table["own_crops"]["640 x 480"]), Tally(*table["grouped_pairs"]["other_model"])
    return {
        "match": (
            f"Fingerprints of {table['devices']} devices, from 640 x 480 pixels to full size, matched {others.count} "
            f"of {others.of} photos from {table['other_models']} other models ({others.interval}). This rate covers "
            "other models only: it says nothing about a second device of the same model, which can match falsely. The "
            f"same fingerprints matched {whole.count} of {whole.of} whole photos from their own devices "
            f"({whole.interval}), and {small.count} of {small.of} crops of 640 x 480 pixels."
        ),
        "group": (
            f"Grouping joined {pairs.count} of {pairs.of:,} pairs of photos that had one size and came from different "
            "models. This too covers other models only."
        ),
    }
