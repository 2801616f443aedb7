"""How often matching and grouping were wrong, as the study `camera` measured it."""

from grainscope.decision.error_rates import Tally
from grainscope.runtime.shipped import shipped_table


def camera_rates() -> dict[str, str]:
    """Sentences, under the keys `match`, `resized` and `group`."""
    table = shipped_table("camera_rates")
    others, whole, crops = (Tally(*table[name]) for name in ("other_photos", "own_photos", "own_crops"))
    sent, others_sent = Tally(*table["own_resized"]), Tally(*table["other_resized"])
    other_crops, pairs = Tally(*table["other_crops"]), Tally(*table["grouped_pairs"]["other_model"])
    only_models = "Nearly all of those were of other models: a second device of the same model can match falsely."
    return {
        "match": (
            f"Fingerprints of {table['devices']} phones matched {others.count} of {others.of} photos of their size "
            f"from other devices ({others.interval}), and {other_crops.count} of {other_crops.of} crops. {only_models} "
            f"They matched {whole.count} of {whole.of} photos from their own phones ({whole.interval}), and "
            f"{crops.count} of {crops.of} crops of 640 x 480 pixels."
        ),
        "resized": (
            f"Of copies resized as messengers do, fingerprints of {table['devices']} phones matched "
            f"{others_sent.count} of {others_sent.of} from other devices ({others_sent.interval}), and {sent.count} of "
            f"{sent.of} from their own ({sent.interval}). The other devices were nearly all of other models."
        ),
        "group": (
            f"Grouping joined {pairs.count} of {pairs.of:,} pairs of photos that had one size and came from different "
            "models. This covers other models only."
        ),
    }
