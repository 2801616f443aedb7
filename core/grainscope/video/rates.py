"""How often the examination of videos was right, in words. The study `video` measures it."""

from grainscope.runtime.shipped import shipped_table


def _of(name: str) -> str:
    return "{} of {}".format(*shipped_table("video_rates")[name])


def origin_rates() -> str:
    return (
        f"Public clips were compared with signatures learnt without their own source. Of camera originals, "
        f"{_of('originals_known')} were known as such, and {_of('originals_put_down')} put down to a program. Of other "
        f"clips, {_of('others_named')} were put down to a program, {_of('others_as_labelled')} to one of the right "
        f"kind, and {_of('others_passing')} passed for an original. The clips' origins were labelled by a model, and "
        "the method was designed with them in view."
    )


def lead_rates() -> str:
    return (
        f"In real clips of up to 7 seconds that were edited by a script and encoded again, a lead lay within 3 frames "
        f"of {_of('cuts_found')} cuts of 1 to 2 seconds and {_of('freezes_found')} freezes. Of such clips without an "
        f"edit, {_of('uncut_with_lead')} had a lead; a longer video has more. The method was designed with these clips "
        "in view."
    )


def comb_rates() -> str:
    return (
        f"A comb was seen in {_of('combs_found')} reduced copies of clips with evenly spaced key frames, and in "
        f"{_of('originals_with_comb')} camera originals."
    )


def version_rates() -> str:
    return (
        f"With the source at hand, {_of('cuts_placed')} scripted cuts were placed within 3 frames, and "
        f"{_of('uncut_said_to_differ')} uncut copies were said to differ. Of pairs of different clips from one source, "
        f"{_of('strangers_linked')} were taken for versions."
    )


def still_rates() -> str:
    return (
        f"Of reduced JPEG copies of frames, {_of('stills_traced')} were traced to within 3 frames, and "
        f"{_of('stills_misplaced')} to another clip from the same source."
    )
