"""How often generators' watermarks are seen, in real photos and in pictures that bear them. Nothing is fitted."""

import numpy as np

from grainscope.evaluation.generated import untouched
from grainscope.evaluation.studies.collection import Collection
from grainscope.evaluation.studies.contract import Report, tally
from grainscope.evaluation.watermarks import with_open_watermark
from grainscope.photo import Photo, read_photo
from grainscope.render.colours import eight_bit_rgb
from grainscope.runtime.work import Progress
from grainscope.traces.generator_sparkle import LEAST_AGREEMENT, best_sparkle, sparkle_box
from grainscope.traces.generator_watermark import MESSAGES, open_watermark

PHOTOS = ("phones", "cameras", "more-cameras", "web", "routes", "screenshots", "recaptured", "text-edits/authentic")


def run(collection: Collection, progress: Progress) -> Report:
    files, agreements, decoded = collection.files(*PHOTOS), [], []
    for number, file in enumerate(files):
        progress(number / len(files))
        photo = read_photo(file.path)
        agreements.append(best_sparkle(photo)[0])
        decoded.append(open_watermark(photo))
    read, read_in_jpeg = [], []
    for number, file in enumerate(collection.files("generated")):
        key, bits = MESSAGES[number % len(MESSAGES)]
        marked = with_open_watermark(eight_bit_rgb(read_photo(file.path).pixels), bits, whole_levels=number % 2 == 0)
        read.append(open_watermark(Photo(marked)) == key)
        read_in_jpeg.append(open_watermark(untouched(marked).photo(90)) == key)
    stars = [sparkle_box(read_photo(file.path)) for file in collection.files("generated/gemini")]
    table = {
        "sparkle": {"photos": tally(np.greater(agreements, LEAST_AGREEMENT)), "marked": tally(stars)},
        "open": {"photos": tally(decoded), "marked": tally(read), "marked_as_jpeg": tally(read_in_jpeg)},
    }
    return Report(
        {"watermark_rates": table}, [f"The photos likest a star reached {np.sort(agreements)[-5:].round(2)}."]
    )
