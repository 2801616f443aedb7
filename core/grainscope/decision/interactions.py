"""Products and ratios of a candidate's statistics, which a sum of curves could not form. `terms` explains each."""

from collections.abc import Mapping


def derived(known: Mapping[str, float]) -> dict[str, float]:
    found = {}
    if "vivid" in known:
        found["tinted"] = max(min(known["vivid"] / 0.02, 1), known["colourless"])
        found["elongation"] = known["size"] / known["width"]
    if "excused" in known:
        found["vivid_clipping"] = known["excused"] * min(known["vivid"], 1)
        found["grey_object"] = known["colourless"] * min(known["colour_shift"] / 0.1, 1)
        found["around_middle"] = known["spared_middle"] * min(3 * (1 - known["enclosed"]), 1)
    if "own_pattern" in known:
        found["in_step"] = max(known["own_pattern"], 0) / max(known["out_of_step"], 1) ** 3
        found["vivid_in_step"] = known["vivid"] * min(found["in_step"] / 0.3, 1)
    if "texture" in known:
        found["irregular"] = known["texture"] * known["texture_share"]
    if "noise_around" in known:
        there = max(known["noise_around"], 0) + 0.3
        found["step_of_noise"], found["unlike_of_noise"] = known["step"] / there, known["unlike"] / there
        found["noise_inside"] = known["noise_around"] - known["step"]
    return found
